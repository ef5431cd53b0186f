/* A simulator's life: load, simulate, free. */
#include "tuner/library/simulator.h"

#include "models/scenario/changes.h"
#include "models/settings/knobs.h"
#include "tuner/library/call.h"

#include <stdlib.h>

enum { MOST_SEEDS = 100000, MOST_THREADS = 4096 };

const char *rocetune_version(void)
{
    return ROCETUNE_VERSION;
}

static status load(rocetune_simulator *self, const char *path, const char *const *changes, message *why)
{
    text_list kept = {0};
    for (const char *const *change = changes; change && *change; change++) {
        if (!is_scenario_change(*change))
            return BAD_INPUT(why, "expected a change such as fabric.spines=8, found '%.80s'", *change);
        (void)LIST_PUSH(&self->memory, &kept, arena_format(&self->memory, "%s", *change));
    }
    const char *kept_path = arena_format(&self->memory, "%s", path);
    if (self->memory.exhausted)
        return OUT_OF_MEMORY(why);
    TRY(scenario_load_changed(&self->files, kept_path, kept, &self->model, why));
    self->plan = (measurement_plan){.model = &self->model, .cancel = &self->is_interrupted};
    self->values = self->model.current;
    return STATUS_OK;
}

rocetune_status rocetune_load(const char *path, const char *const *changes, rocetune_simulator **loaded,
                              rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    *loaded = calloc(1, sizeof **loaded);
    if (code == STATUS_OK)
        code = !*loaded ? OUT_OF_MEMORY(&call.why)
               : !path  ? BAD_INPUT(&call.why, "expected a scenario's path")
                        : load(*loaded, path, changes, &call.why);
    if (code != STATUS_OK) {
        rocetune_free(*loaded);
        *loaded = NULL;
    }
    return call_end(&call, code, why);
}

void rocetune_free(rocetune_simulator *self)
{
    if (!self)
        return;
    measurement_release(&self->today);
    measurement_release(&self->last);
    scenario_release(&self->model);
    files_release(&self->files);
    arena_release(&self->memory);
    free(self);
}

const char *rocetune_warning(const rocetune_simulator *self, int index)
{
    const warnings *noticed = &self->model.noticed;
    if (index >= 0 && index < noticed->notes.count)
        return noticed->notes.items[index].text;
    return index == noticed->notes.count && *self->doubt.text ? self->doubt.text : NULL;
}

void rocetune_default_options(const rocetune_simulator *self, rocetune_options *options)
{
    *options = (rocetune_options){.engine = ROCETUNE_FLUID,
                                  .seed = 1,
                                  .seed_count = 1,
                                  .tolerance = self->model.tuning.tolerance,
                                  .thread_count = 1};
}

static status check_options(const rocetune_options *options, message *why)
{
    if (options->engine != ROCETUNE_FLUID && options->engine != ROCETUNE_PACKET)
        return BAD_INPUT(why, "engine: expected ROCETUNE_FLUID or ROCETUNE_PACKET");
    if (options->seed_count < 1 || options->seed_count > MOST_SEEDS)
        return BAD_INPUT(why, "seed_count: expected 1 to %d, found %d", MOST_SEEDS, options->seed_count);
    if (!(options->tolerance >= 0 && options->tolerance <= MAX_TOLERANCE))
        return BAD_INPUT(why, "tolerance: expected 0 to %g, found %g", MAX_TOLERANCE, options->tolerance);
    if (options->thread_count < 1 || options->thread_count > MOST_THREADS)
        return BAD_INPUT(why, "thread_count: expected 1 to %d, found %d", MOST_THREADS,
                         options->thread_count);
    return STATUS_OK;
}

static bool give_same_numbers(const rocetune_options *a, const rocetune_options *b)
{
    return a->engine == b->engine && a->seed == b->seed && a->seed_count == b->seed_count &&
           a->tolerance == b->tolerance;
}

static status simulate(rocetune_simulator *self, const rocetune_options *options, message *why)
{
    TRY(check_options(options, why));
    TRY(knobs_check_marking(&self->values, &self->model.net, why));
    if (!give_same_numbers(options, &self->plan.options))
        measurement_release(&self->today);
    self->plan.options = *options;
    atomic_store(&self->is_interrupted, false);
    TRY(measurement_take(&self->plan, &self->values, (job_span){0, self->model.job_count}, &self->last, why));
    return self->last.taken.stall ? FAIL(STATUS_STALLED, why, "%s", self->last.taken.stall) : STATUS_OK;
}

rocetune_status rocetune_simulate(rocetune_simulator *self, const rocetune_options *options,
                                  rocetune_outcome *outcome, rocetune_message *why)
{
    rocetune_options defaults;
    rocetune_default_options(self, &defaults);
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = simulate(self, options ? options : &defaults, &call.why);
    *outcome = code == STATUS_STALLED ? ROCETUNE_STALLED : ROCETUNE_FINISHED;
    return call_end(&call, code, why);
}

void rocetune_interrupt(rocetune_simulator *self)
{
    atomic_store(&self->is_interrupted, true);
}

status simulator_slowdown(const rocetune_simulator *self, int job_index, int member, double *ratio,
                          message *why)
{
    *ratio = 1;
    if (together_of(&self->model.jobs[job_index])->count == 1)
        return STATUS_OK;
    measurement_plan plan = self->plan;
    plan.absent = ~(1U << member);
    measurement alone = {0};
    TRY(measurement_take(&plan, &self->last.taken.values, (job_span){job_index, 1}, &alone, why));
    const status code = alone.taken.stall ? FAIL(STATUS_STALLED, why, "%s", alone.taken.stall) : STATUS_OK;
    if (code == STATUS_OK)
        *ratio = sample_member_metrics(&self->last.taken, job_index, member).of[METRIC_ITERATION_TIME] /
                 sample_member_metrics(&alone.taken, job_index, member).of[METRIC_ITERATION_TIME];
    measurement_release(&alone);
    return code;
}
