#include "tuner/study/sample.h"

#include <math.h>

/* The excess of a sample with no limits, and the least of one that overflows or stalls. */
static const double UNLIMITED_EXCESS = -1, LOSS_EXCESS = 1;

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

double limit_on(const scenario *model, metric_id id, const metrics *current)
{
    const limit *bound = id == METRIC_PAUSE_TIME ? &model->tuning.pause_time : &model->tuning.queue_delay;
    if (bound->kind != LIMIT_CURRENT)
        return bound->kind == LIMIT_FIXED ? bound->fixed_us : INFINITY;
    return greater(current->of[id],
                   id == METRIC_PAUSE_TIME ? SIM_NOISE_PAUSE_SHARE * current->of[METRIC_ITERATION_TIME] : 0);
}

static double measured(const sample *taken, int job_index, int seed_index, metric_id id)
{
    return sample_run(taken, job_index, seed_index)->measured.of[id];
}

/* log((value + s) / (limit + s)). The softening s keeps it finite, and smooth enough to model, at zero. */
static void weigh_limit(const sample *reference, const sample *other, tightest_limit tested,
                        const metrics *current, comparison *result)
{
    const double softening = tested.limit > 0 ? tested.limit / 2 : 1e-3 * current->of[METRIC_ITERATION_TIME];
    const bool is_clean = tested.value == 0 && tested.limit == 0; /* as far inside the limit as can be */
    const double excess =
        is_clean ? UNLIMITED_EXCESS : log((tested.value + softening) / (tested.limit + softening));
    if (isinf(tested.limit) || excess <= result->score.excess)
        return;
    const bool limit_is_measured = tested.limit == current->of[tested.metric];
    double gaps[MAX_SEEDS];
    for (int s = 0; s < other->seed_count; s++)
        gaps[s] = measured(other, tested.job, s, tested.metric) -
                  (limit_is_measured ? measured(reference, tested.job, s, tested.metric) : 0);
    result->score.excess = excess;
    result->excess_error = other->seed_count < 2 ? 0
                                                 : search_estimate_mean(gaps, other->seed_count).error /
                                                       (tested.value + softening);
    result->tightest = tested;
}

comparison sample_compare(const scenario *model, const sample *reference, const sample *other)
{
    static const metric_id limited[] = {METRIC_PAUSE_TIME, METRIC_PEAK_QUEUE_DELAY};
    if (reference->stall || other->stall)
        return (comparison){.score = {NAN, LOSS_EXCESS}, .gain = {NAN, NAN, NAN, NAN}};

    comparison result = {.score = {.excess = UNLIMITED_EXCESS}};
    double gains[MAX_SEEDS] = {0};
    for (int j = 0; j < model->job_count; j++) {
        const metrics current = sample_mean(reference, j), mean = sample_mean(other, j);
        const double current_us = current.of[METRIC_ITERATION_TIME],
                     ratio = mean.of[METRIC_ITERATION_TIME] / current_us;
        for (int s = 0; s < other->seed_count; s++) { /* the delta method, for a ratio of two means */
            const double residual_us = ratio * measured(reference, j, s, METRIC_ITERATION_TIME) -
                                       measured(other, j, s, METRIC_ITERATION_TIME);
            gains[s] += model->jobs[j].weight * (1 - ratio + residual_us / current_us);
        }
        for (int i = 0; i < COUNT_OF(limited); i++) {
            const tightest_limit tested = {limited[i], j, mean.of[limited[i]],
                                           limit_on(model, limited[i], &current)};
            weigh_limit(reference, other, tested, &current, &result);
        }
        if (mean.of[METRIC_OVERFLOW] > 0 && result.score.excess < LOSS_EXCESS) {
            result.score.excess = LOSS_EXCESS;
            result.tightest = (tightest_limit){METRIC_OVERFLOW, j, mean.of[METRIC_OVERFLOW], 0};
        }
    }
    result.gain = search_estimate_mean(gains, other->seed_count);
    result.gain.high = lesser(result.gain.high, 1);
    result.score.objective = log1p(-result.gain.mean) + 0.0;
    return result;
}

/* Each seed's error in pause is mostly chance, so that of their mean is smaller. */
static void weigh_pause_error(const scenario *model, const sample *reference, const sample *other,
                              int job_index, comparison *result)
{
    const metrics current = sample_mean(reference, job_index), mean = sample_mean(other, job_index);
    const double limit_us = limit_on(model, METRIC_PAUSE_TIME, &current);
    const double limit_error_us =
        limit_us == current.of[METRIC_PAUSE_TIME] ? current.of[METRIC_PAUSE_ERROR] : 0;
    const double error_us = hypot(mean.of[METRIC_PAUSE_ERROR], limit_error_us) / sqrt(other->seed_count);
    const tightest_limit tested = {METRIC_PAUSE_TIME, job_index, mean.of[METRIC_PAUSE_TIME] + error_us,
                                   limit_us};
    weigh_limit(reference, other, tested, &current, result);
}

comparison sample_judge(const scenario *model, const sample *reference, const sample *other)
{
    comparison result = sample_compare(model, reference, other);
    if (reference->stall || other->stall)
        return result;
    double reach = 0;
    for (int j = 0; j < model->job_count; j++) {
        const metrics current = sample_mean(reference, j), mean = sample_mean(other, j);
        reach += model->jobs[j].weight * mean.of[METRIC_ITERATION_TIME] / current.of[METRIC_ITERATION_TIME] *
                 (hypot(current.of[METRIC_TIME_ERROR], mean.of[METRIC_TIME_ERROR]) +
                  fabs(current.of[METRIC_ENGINE_GAP] - mean.of[METRIC_ENGINE_GAP]));
        weigh_pause_error(model, reference, other, j, &result);
    }
    result.gain.low -= reach;
    result.gain.high = lesser(result.gain.high + reach, 1);
    return result;
}

search_estimate sample_engine_gap(const scenario *model, const sample *taken)
{
    double gaps[MAX_SEEDS] = {0};
    for (int j = 0; j < model->job_count; j++)
        for (int s = 0; s < taken->seed_count; s++)
            gaps[s] += model->jobs[j].weight * measured(taken, j, s, METRIC_ENGINE_GAP);
    return search_estimate_mean(gaps, taken->seed_count);
}
