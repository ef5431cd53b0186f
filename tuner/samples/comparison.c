#include "tuner/samples/comparison.h"

#include <math.h>

/* The excess of a sample with no limits, and the least of one that overflows or stalls. */
static const double UNLIMITED_EXCESS = -1, LOSS_EXCESS = 1;

enum { WHOLE = -1 };

static double measured(const sample *taken, int job_index, int seed_index, metric_id id)
{
    return sample_run(taken, job_index, seed_index)->measured.of[id];
}

static void take_excess(comparison *result, double excess, double error, tightest_limit tested)
{
    const double cautious = greater(result->score.excess + result->excess_error, excess + error);
    if (excess > result->score.excess) {
        result->score.excess = excess;
        result->tightest = tested;
    }
    result->excess_error = cautious - result->score.excess;
}

/* log((value + s) / (limit + s)). The softening s keeps it finite, and smooth enough to model, at zero. */
static void weigh_limit(const sample *reference, const sample *other, tightest_limit tested,
                        const metrics *current, comparison *result)
{
    const double softening = tested.limit > 0 ? tested.limit / 2 : 1e-3 * current->of[METRIC_ITERATION_TIME];
    if (!isfinite(tested.limit + tested.value) ||
        tested.value == 0) /* which is as far inside a limit as can be, even one of 0 */
        return;
    const bool limit_is_measured = tested.limit == current->of[tested.metric];
    double gaps[MAX_SEEDS];
    for (int s = 0; s < other->seed_count; s++)
        gaps[s] = measured(other, tested.job, s, tested.metric) -
                  (limit_is_measured ? measured(reference, tested.job, s, tested.metric) : 0);
    const double error = other->seed_count < 2 ? 0 : search_estimate_mean(gaps, other->seed_count).error;
    take_excess(result, log((tested.value + softening) / (tested.limit + softening)),
                error / (tested.value + softening), tested);
}

/* Of a member of jobs together, or of the whole job for WHOLE. */
static double time_us_of(const sample *taken, int job_index, int member, int seed_index)
{
    const evaluation *run = sample_run(taken, job_index, seed_index);
    return (member == WHOLE ? &run->measured : &run->members[member].measured)->of[METRIC_ITERATION_TIME];
}

static double mean_time_us_of(const sample *taken, int job_index, int member)
{
    double total_us = 0;
    for (int s = 0; s < taken->seed_count; s++)
        total_us += time_us_of(taken, job_index, member, s);
    return total_us / taken->seed_count;
}

/* Adds each seed's part in the gain, by the delta method for a ratio of two means. */
static void add_own_gains(const sample *reference, const sample *other, int job_index, int member,
                          double weight, double *gains)
{
    const double current_us = mean_time_us_of(reference, job_index, member),
                 ratio = mean_time_us_of(other, job_index, member) / current_us;
    for (int s = 0; s < other->seed_count; s++) {
        const double residual_us =
            ratio * time_us_of(reference, job_index, member, s) - time_us_of(other, job_index, member, s);
        gains[s] += weight * (1 - ratio + residual_us / current_us);
    }
}

static void add_gains(const scenario *model, const sample *reference, const sample *other, int job_index,
                      double weight, double *gains)
{
    const together *jobs = together_of(&model->jobs[job_index]);
    for (int m = 0; jobs && m < jobs->count; m++)
        add_own_gains(reference, other, job_index, m, weight * jobs->members[m].weight, gains);
    if (!jobs)
        add_own_gains(reference, other, job_index, WHOLE, weight, gains);
}

/* Time is scaled so that today's is about as far inside its limit as no pause is. */
static void weigh_time(search_estimate gain, double most_share, tightest_limit tested, comparison *result)
{
    const double over = -gain.mean / most_share - 1,
                 error = isfinite(gain.error) ? gain.error / most_share : 0;
    tested.metric = METRIC_ITERATION_TIME;
    tested.value = -gain.mean;
    tested.limit = most_share;
    take_excess(result, asinh(over), asinh(over + error) - asinh(over), tested);
}

/* No job may get much slower for the others' sake. */
static void weigh_harm(const scenario *model, const sample *reference, const sample *other, int job_index,
                       comparison *result)
{
    const together *jobs = together_of(&model->jobs[job_index]);
    for (int m = 0; jobs && jobs->count > 1 && m < jobs->count && isfinite(model->tuning.harm); m++) {
        double gains[MAX_SEEDS] = {0};
        add_own_gains(reference, other, job_index, m, 1, gains);
        weigh_time(search_estimate_mean(gains, other->seed_count), model->tuning.harm,
                   (tightest_limit){.job = job_index, .harmed = jobs->members[m].name}, result);
    }
}

/* A guard may overflow as much as it does today. */
static void weigh_limits(const scenario *model, const sample *reference, const sample *other, int job_index,
                         comparison *result)
{
    static const metric_id limited[] = {METRIC_PAUSE_TIME, METRIC_PEAK_QUEUE_DELAY, METRIC_SHORT_FLOW_TAIL};
    const metrics current = sample_mean(reference, job_index), mean = sample_mean(other, job_index);
    const bool is_guard = job_index >= model->job_count;
    for (const metric_id *id = limited; id < limited + COUNT_OF(limited); id++) {
        const double most = is_guard ? guard_limit_on(model, &model->jobs[job_index], *id, &current)
                                     : limit_on(model, *id, &current);
        weigh_limit(reference, other, (tightest_limit){*id, job_index, mean.of[*id], most, NULL}, &current,
                    result);
    }
    const tightest_limit overflow = {METRIC_OVERFLOW, job_index, mean.of[METRIC_OVERFLOW],
                                     is_guard ? current.of[METRIC_OVERFLOW] : 0, NULL};
    if (overflow.value > overflow.limit)
        take_excess(result, LOSS_EXCESS, 0, overflow);
}

comparison sample_compare(const scenario *model, const sample *reference, const sample *other)
{
    if (reference->stall || other->stall)
        return (comparison){
            .score = {NAN, LOSS_EXCESS}, .gain = {NAN, NAN, NAN, NAN}, .own_excess = LOSS_EXCESS};

    comparison result = {.score = {.excess = UNLIMITED_EXCESS}};
    double gains[MAX_SEEDS] = {0};
    for (int j = 0; j < model->job_count; j++) {
        add_gains(model, reference, other, j, model->jobs[j].weight, gains);
        weigh_harm(model, reference, other, j, &result);
        weigh_limits(model, reference, other, j, &result);
    }
    result.gain = search_estimate_mean(gains, other->seed_count);
    result.gain.high = lesser(result.gain.high, 1);
    result.score.objective = log1p(-result.gain.mean) + 0.0;
    result.own_excess = result.score.excess;
    result.own_excess_error = result.excess_error;
    return result;
}

comparison sample_guard(const scenario *model, const sample *reference, const sample *other, int job_index,
                        bool is_time_limited)
{
    comparison result = {.score = {.excess = UNLIMITED_EXCESS}};
    if (reference->stall || settings_equal(&reference->values, &other->values))
        return result;
    if (other->stall) {
        take_excess(&result, LOSS_EXCESS, 0, (tightest_limit){.metric = METRIC_COUNT, .job = job_index});
        return result;
    }
    double gains[MAX_SEEDS] = {0};
    add_gains(model, reference, other, job_index, 1, gains);
    result.gain = search_estimate_mean(gains, other->seed_count);
    weigh_limits(model, reference, other, job_index, &result);
    if (is_time_limited)
        weigh_time(result.gain, GUARD_TIME_SHARE, (tightest_limit){.job = job_index}, &result);
    if (model->jobs[job_index].assumed)
        result.excess_error = 0; /* its limit has the noise in it already */
    return result;
}

void comparison_add_guard(comparison *result, const comparison *guarded, int guard_number)
{
    take_excess(result, guarded->score.excess, guarded->excess_error, guarded->tightest);
    result->broken_guards |= (unsigned)!is_safe(guarded) << guard_number;
}

void comparison_steer(comparison *result, double excess, double error)
{
    take_excess(result, excess, error, result->tightest);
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
                                   limit_us, NULL};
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
    result.own_excess = result.score.excess;
    result.own_excess_error = result.excess_error;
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
