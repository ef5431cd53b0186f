#include "common/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    loop_body body;
    void *context;
    int count;
    atomic_int next;
} loop;

typedef struct {
    loop *shared;
    pthread_t thread;
    int index; /* the last that it took */
    status code;
    message why;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    loop *shared = self->shared;
    while (self->code == STATUS_OK && (self->index = atomic_fetch_add(&shared->next, 1)) < shared->count)
        self->code = shared->body(shared->context, self->index, &self->why);
    atomic_store(&shared->next, shared->count);
    return NULL;
}

status threads_for_each(int thread_count, int count, loop_body body, void *context, message *why)
{
    const int wanted = thread_count < count ? thread_count : count;
    if (wanted < 1)
        return STATUS_OK;
    loop shared = {body, context, count, 0};
    worker *workers = calloc((size_t)wanted, sizeof *workers);
    if (!workers)
        return OUT_OF_MEMORY(why);
    for (int w = 0; w < wanted; w++)
        workers[w].shared = &shared;

    int started = 1; /* if the system refuses a thread, those that exist do the work */
    while (started < wanted && pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    (void)work(&workers[0]);
    const worker *first = &workers[0];
    for (const worker *each = workers + 1; each < workers + started; each++) {
        (void)pthread_join(each->thread, NULL); /* it fails only for a thread that cannot be joined */
        if (each->code != STATUS_OK && (first->code == STATUS_OK || each->index < first->index))
            first = each;
    }
    const status code = first->code;
    if (code != STATUS_OK)
        *why = first->why;
    free(workers);
    return code;
}

int threads_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
