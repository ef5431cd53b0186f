#include "tuner/runs/sample.h"

#include <math.h>

/* Where the job pauses already under an open fact, no setting does much better, and today's own pause is
 * known no closer than this share and the noise floor together. */
static const double OPEN_FACT_NOISE_SHARE = 0.1;

metrics sample_mean(const sample *taken, int job_index)
{
    metrics total = {{0}};
    for (int s = 0; s < taken->seed_count; s++)
        metrics_add(&total, &sample_run(taken, job_index, s)->measured, 1);
    for (int id = 0; id < METRIC_COUNT; id++)
        total.of[id] /= taken->seed_count;
    return total;
}

metrics sample_overall(const scenario *model, const sample *taken)
{
    metrics total = {{0}};
    for (int j = 0; j < model->job_count; j++) {
        const metrics mean = sample_mean(taken, j);
        metrics_add(&total, &mean, model->jobs[j].weight);
    }
    return total;
}

metrics sample_member_metrics(const sample *taken, int job_index, int member)
{
    metrics total = {{0}};
    for (int s = 0; s < taken->seed_count; s++)
        metrics_add(&total, &sample_run(taken, job_index, s)->members[member].measured, 1);
    for (int id = 0; id < METRIC_COUNT; id++)
        total.of[id] /= taken->seed_count;
    return total;
}

static double noise_floor(metric_id id, const metrics *current)
{
    return id == METRIC_PAUSE_TIME ? SIM_NOISE_PAUSE_SHARE * current->of[METRIC_ITERATION_TIME] : 0;
}

static double limit_from_today(metric_id id, const metrics *current)
{
    return greater(current->of[id], noise_floor(id, current));
}

double limit_on(const scenario *model, metric_id id, const metrics *current)
{
    const limit *bound = id == METRIC_PAUSE_TIME        ? &model->tuning.pause_time
                         : id == METRIC_SHORT_FLOW_TAIL ? &model->tuning.short_flow_tail
                                                        : &model->tuning.queue_delay;
    if (isnan(current->of[id]))
        return INFINITY;
    return bound->kind == LIMIT_CURRENT ? limit_from_today(id, current)
           : bound->kind == LIMIT_FIXED ? bound->fixed
                                        : INFINITY;
}

/* A time that the user gave for the scenario's jobs says nothing of other traffic. */
double guard_limit_on(const scenario *model, const job *work, metric_id id, const metrics *current)
{
    if (id == METRIC_ITERATION_TIME)
        return (1 + GUARD_TIME_SHARE) * current->of[id];
    const double own_limit = limit_on(model, id, current);
    if (!work->is_other_tenant)
        return greater(own_limit, (1 + OPEN_FACT_NOISE_SHARE) * current->of[id] + noise_floor(id, current));
    return id == METRIC_PAUSE_TIME && isfinite(own_limit) ? limit_from_today(id, current) : INFINITY;
}
