#include "tuner/tuning/prospects.h"

#include "common/threads.h"
#include "tuner/explain/causes.h"
#include "tuner/tuning/rollout.h"

#include <math.h>

/* The packet engine's queues may be longer than the fluid engine's by so much. */
static const double QUEUE_DOUBT = 1.25;

/* Causes are weighed at so many times the study's tolerance. */
static const double CAUSE_TOLERANCES = 5;

/* The most that congestion control could save, as a share of the time. Nothing, if nothing is marked or
 * paused. Else no more than the exposed fabric, nor, where paths are fixed, than the time that the busiest
 * link idles. */
static double most_gain(const metrics *run, routing_policy routing)
{
    const double *of = run->of, time_us = of[METRIC_ITERATION_TIME];
    const bool knows_busiest = (routing == ROUTING_ECMP || routing == ROUTING_SPRAY) &&
                               !(of[METRIC_BANDWIDTH_BOUND] <= of[METRIC_COMPUTE_TIME]);
    const double least_us = knows_busiest ? of[METRIC_BANDWIDTH_BOUND] + of[METRIC_COLLISION_TIME] : 0;
    if (QUEUE_DOUBT * of[METRIC_PEAK_OVER_KMIN] < 1 && of[METRIC_PAUSE_TIME] == 0)
        return 0;
    return fmin(time_us - least_us, of[METRIC_EXPOSED_FABRIC_TIME]) / time_us;
}

static bool can_congestion_control_help(const yardstick *against)
{
    const scenario *model = against->owner->model;
    const sample *current = &against->current.taken;
    const routing_policy routing = (routing_policy)settings_general(&model->current, SETTING_ROUTING);
    double gain = 0;
    for (int j = 0; j < model->job_count; j++)
        for (int s = 0; s < current->seed_count; s++)
            gain += model->jobs[j].weight * most_gain(&sample_run(current, j, s)->measured, routing) /
                    current->seed_count;
    return gain >= place_worth(model, PLACE_SWITCHES) || !keeps_limits(&against->current.versus_current) ||
           scenario_varied(model, SETTING_ROUTING);
}

static status find_causes(const yardstick *against, arena *scratch, prospects *known, message *why)
{
    stage_context *self = against->owner;
    inquiry asked = {self->model,
                     explain_default_job(self->model),
                     self->model->current,
                     against->how.options,
                     .seed_count = self->plan.is_job_large ? 1 : plan_few_seeds(against->how.seed_count),
                     .thread_count = (int)lesser(self->bench.workers->size, threads_core_count())};
    explanation *found = ARENA_NEW(scratch, explanation, 1);
    if (!found)
        return OUT_OF_MEMORY(why);
    asked.options.cancel = self->bench.cancel;
    asked.options.tolerance = lesser(CAUSE_TOLERANCES * self->plan.tolerance, asked.options.tolerance);
    progress_meter meter = {self->on_time_left, asked.thread_count, .lock = PTHREAD_MUTEX_INITIALIZER};
    asked.meter = meter.tell ? &meter : NULL;
    TRY(explain(&asked, scratch, found, why));
    known->causes = summarise_causes(found, self->memory);
    return self->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status prospects_review(const yardstick *against, prospects *known, message *why)
{
    arena scratch = {0};
    *known = (prospects){.can_fleet_help = can_congestion_control_help(against)};
    const status code = find_causes(against, &scratch, known, why);
    arena_release(&scratch);
    return code;
}
