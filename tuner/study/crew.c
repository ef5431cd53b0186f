#include "tuner/study/crew.h"

#include "tuner/clock.h"
#include "tuner/threads.h"

status shift_hand_in(shift *on, int index, status code, const evaluation *outcome, message *why)
{
    if (code != STATUS_OK && code != STATUS_STALLED)
        return code;
    const message stall = code == STATUS_STALLED ? *why : (message){0};
    (void)pthread_mutex_lock(&on->receiving); /* a default mutex reports no errors */
    code = on->errands->receive(on->errands->context, index, outcome,
                                code == STATUS_STALLED ? stall.text : NULL, why);
    (void)pthread_mutex_unlock(&on->receiving);
    return code;
}

typedef struct {
    shift *on;
    double run_bytes, done_bytes;
    double from_s, told_s; /* when the pass began, and when it was last heard of */
} pass_clock;

static void tell_of_pass(void *context, double done_bytes)
{
    pass_clock *pass = context;
    const errand_list *errands = pass->on->errands;
    if (done_bytes < pass->done_bytes)
        pass->from_s = pass->told_s;
    pass->done_bytes = done_bytes;
    pass->told_s = clock_seconds();
    (void)pthread_mutex_lock(&pass->on->receiving);
    errands->advance(errands->context, lesser(done_bytes / pass->run_bytes, 1), pass->told_s - pass->from_s);
    (void)pthread_mutex_unlock(&pass->on->receiving);
}

status shift_run(shift *on, int index, message *why)
{
    errand task = on->errands->describe(on->errands->context, index);
    pass_clock pass = {on, on->model->jobs[task.job].run_bytes, .from_s = clock_seconds()};
    if (on->errands->advance)
        task.options.listener = (sim_listener){tell_of_pass, &pass};
    if (task.options.cancel && atomic_load(task.options.cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    evaluation outcome;
    const status code =
        on->simulate(on->model, &on->model->jobs[task.job], task.values, &task.options, &outcome, why);
    return shift_hand_in(on, index, code, &outcome, why);
}

static status run_errand(void *on, int index, message *why)
{
    return shift_run(on, index, why);
}

static status run_on_threads(const crew *self, const scenario *model, const errand_list *errands,
                             message *why)
{
    shift on = {self->simulate, model, errands, PTHREAD_MUTEX_INITIALIZER};
    return threads_for_each(self->size, errands->count, run_errand, &on, why);
}

crew crew_of_threads(int thread_count)
{
    return (crew){.run = run_on_threads, .simulate = evaluate_job, .size = thread_count};
}
