#include "tuner/library/measurement.h"

#include "common/clock.h"
#include "tuner/library/call.h"

typedef struct {
    const measurement_plan *plan;
    sample *taken;
    int run_count, done_count, at_once;
    double started_s;
    int stalled_run; /* the first that did, so that the reason does not depend on timing; or run_count */
    message stall;
} batch;

run_options measurement_run_options(const measurement_plan *plan)
{
    return (run_options){.engine =
                             plan->options.engine == ROCETUNE_PACKET ? &sim_packet_engine : &sim_fluid_engine,
                         .seed = plan->options.seed,
                         .tolerance = plan->options.tolerance,
                         .absent = plan->absent,
                         .cancel = plan->cancel};
}

static run_request describe(void *context, int index)
{
    const batch *all = context;
    run_request task = {&all->taken->values, all->taken->jobs.first + index / all->taken->seed_count,
                        measurement_run_options(all->plan)};
    task.options.seed += (uint64_t)(index % all->taken->seed_count);
    return task;
}

/* The host's code runs in the host's locale. */
static void tell_time_left(const batch *all, double each_s, double under_way)
{
    const rocetune_options *options = &all->plan->options;
    if (!options->on_progress)
        return;
    const locale_t own = uselocale(LC_GLOBAL_LOCALE);
    options->on_progress(options->context, each_s * greater(all->run_count - all->done_count - under_way, 0));
    (void)uselocale(own);
}

static double seconds_each(const batch *all)
{
    return (clock_seconds() - all->started_s) / all->done_count;
}

static status receive(void *context, int index, const evaluation *outcome, const char *stall, message *why)
{
    batch *all = context;
    (void)why;
    if (!stall) {
        all->taken->runs[index] = *outcome;
    } else if (index < all->stalled_run) {
        all->stalled_run = index;
        message_set(&all->stall, "%s", stall);
    }
    all->done_count++;
    tell_time_left(all, seconds_each(all), 0);
    return STATUS_OK;
}

static void advance(void *context, double share_done, double seconds)
{
    const batch *all = context;
    if (share_done > 0)
        tell_time_left(all, all->done_count > 0 ? seconds_each(all) : seconds / share_done / all->at_once,
                       share_done * all->at_once);
}

/* A new thread starts in the host's locale. */
static status evaluate_in_c_locale(const scenario *model, const job *work, const settings *values,
                                   const run_options *options, evaluation *outcome, message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = evaluate_job(model, work, values, options, outcome, &call.why);
    if (code != STATUS_OK)
        *why = call.why;
    (void)call_end(&call, code, NULL);
    return code;
}

static status run_batch(const measurement_plan *plan, measurement *made, message *why)
{
    worker_pool threads = pool_of_threads(plan->options.thread_count);
    threads.simulate = evaluate_in_c_locale;
    const worker_pool *workers = plan->workers ? plan->workers : &threads;

    const int run_count = made->taken.jobs.count * made->taken.seed_count;
    made->taken.runs = ARENA_NEW(&made->memory, evaluation, run_count);
    if (!made->taken.runs)
        return OUT_OF_MEMORY(why);
    batch all = {.plan = plan,
                 .taken = &made->taken,
                 .run_count = run_count,
                 .at_once = workers->size < run_count ? workers->size : run_count,
                 .started_s = clock_seconds(),
                 .stalled_run = run_count};
    TRY(workers->run(workers, plan->model, &(request_list){run_count, describe, receive, advance, &all},
                     why));
    if (all.stalled_run < run_count)
        made->taken.stall = arena_format(&made->memory, "%s", all.stall.text);
    return made->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status measurement_take(const measurement_plan *plan, const settings *values, job_span jobs,
                        measurement *made, message *why)
{
    measurement_release(made);
    made->taken = (sample){.values = *values, .jobs = jobs, .seed_count = plan->options.seed_count};
    const status code = run_batch(plan, made, why);
    if (code != STATUS_OK)
        measurement_release(made);
    return code;
}

void measurement_release(measurement *made)
{
    arena_release(&made->memory);
    *made = (measurement){0};
}
