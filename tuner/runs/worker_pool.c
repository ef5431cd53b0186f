#include "tuner/runs/worker_pool.h"

#include "common/clock.h"
#include "common/threads.h"

status dispatch_hand_in(dispatcher *on, int index, status code, const evaluation *outcome, message *why)
{
    if (code != STATUS_OK && code != STATUS_STALLED)
        return code;
    const message stall = code == STATUS_STALLED ? *why : (message){0};
    (void)pthread_mutex_lock(&on->receiving); /* a default mutex reports no errors */
    code = on->requests->receive(on->requests->context, index, outcome,
                                 code == STATUS_STALLED ? stall.text : NULL, why);
    (void)pthread_mutex_unlock(&on->receiving);
    return code;
}

typedef struct {
    dispatcher *on;
    double run_bytes, done_bytes;
    double from_s, told_s; /* when the pass began, and when it was last heard of */
} pass_clock;

static void tell_of_pass(void *context, double done_bytes)
{
    pass_clock *pass = context;
    const request_list *requests = pass->on->requests;
    if (done_bytes < pass->done_bytes)
        pass->from_s = pass->told_s;
    pass->done_bytes = done_bytes;
    pass->told_s = clock_seconds();
    (void)pthread_mutex_lock(&pass->on->receiving);
    requests->advance(requests->context, lesser(done_bytes / pass->run_bytes, 1),
                      pass->told_s - pass->from_s);
    (void)pthread_mutex_unlock(&pass->on->receiving);
}

status dispatch_run(dispatcher *on, int index, message *why)
{
    run_request task = on->requests->describe(on->requests->context, index);
    pass_clock pass = {on, on->model->jobs[task.job].run_bytes, .from_s = clock_seconds()};
    task.options.thread_count = on->threads_each;
    if (on->requests->advance)
        task.options.listener = (sim_listener){tell_of_pass, &pass};
    if (task.options.cancel && atomic_load(task.options.cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    evaluation outcome;
    const status code =
        on->simulate(on->model, &on->model->jobs[task.job], task.values, &task.options, &outcome, why);
    return dispatch_hand_in(on, index, code, &outcome, why);
}

static status run_one(void *on, int index, message *why)
{
    return dispatch_run(on, index, why);
}

static status run_on_threads(const worker_pool *self, const scenario *model, const request_list *requests,
                             message *why)
{
    dispatcher on = {self->simulate, model, requests, PTHREAD_MUTEX_INITIALIZER,
                     .threads_each =
                         (int)(lesser(self->size, threads_core_count()) / greater(requests->count, 1))};
    return threads_for_each(self->size, requests->count, run_one, &on, why);
}

worker_pool pool_of_threads(int thread_count)
{
    return (worker_pool){.run = run_on_threads, .simulate = evaluate_job, .size = thread_count};
}
