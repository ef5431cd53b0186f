#include "tuner/study/crew.h"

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

status shift_run(shift *on, int index, message *why)
{
    const errand task = on->errands->describe(on->errands->context, index);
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
