#include "tuner/study/crew.h"

#include "tuner/threads.h"

#include <pthread.h>

typedef struct {
    simulator simulate;
    const scenario *model;
    const errand_list *errands;
    pthread_mutex_t receiving;
} shift;

static status run_errand(void *context, int index, message *why)
{
    shift *on = context;
    const errand task = on->errands->describe(on->errands->context, index);
    if (task.options.cancel && atomic_load(task.options.cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    evaluation outcome;
    status code =
        on->simulate(on->model, &on->model->jobs[task.job], task.values, &task.options, &outcome, why);
    if (code != STATUS_OK && code != STATUS_STALLED)
        return code;

    const message stall = code == STATUS_STALLED ? *why : (message){0};
    (void)pthread_mutex_lock(&on->receiving); /* a default mutex reports no errors */
    code = on->errands->receive(on->errands->context, index, &outcome,
                                code == STATUS_STALLED ? stall.text : NULL, why);
    (void)pthread_mutex_unlock(&on->receiving);
    return code;
}

static status run_on_threads(const crew *self, const scenario *model, const errand_list *errands,
                             message *why)
{
    shift on = {self->simulate, model, errands, PTHREAD_MUTEX_INITIALIZER};
    return threads_for_each(self->thread_count, errands->count, run_errand, &on, why);
}

crew crew_of_threads(int thread_count)
{
    return (crew){run_on_threads, evaluate_job, thread_count};
}
