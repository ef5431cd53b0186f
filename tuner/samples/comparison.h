/* How two samples compare: the gain, and the limits. */
#pragma once

#include "search/estimate.h"
#include "search/search.h"
#include "tuner/runs/sample.h"

/* The metric that comes nearest its limit, or goes furthest beyond it. */
typedef struct {
    metric_id metric;
    int job;
    double value, limit; /* of the iteration time: the shares by which it grows, and may */
    const char *harmed;  /* the member whose time that is, or NULL */
} tightest_limit;

typedef struct {
    /* The objective is the log of the weighted mean of the jobs' times over the reference's. The excess is
     * roughly the log of the tightest metric over its limit. */
    search_score score;
    search_estimate gain; /* the share of the reference's time saved, paired by seed */
    double excess_error;  /* what a standard error more on every limit would add to the excess */
    tightest_limit tightest;
    double own_excess, own_excess_error; /* of the scenario's own jobs; the score also takes in any guards */
    unsigned broken_guards;              /* a bit for each */
} comparison;

/* Both were taken on the same seeds. Limits that say `current` come from the reference. If either stalled,
 * the objective and the gain are NaN. */
comparison sample_compare(const scenario *model, const sample *reference, const sample *other);

/* The same, for a verdict. Sampling and probing err in ways that more seeds do not mend, so the gain's
 * interval also covers their errors, and the pause limit must hold by its error. */
comparison sample_judge(const scenario *model, const sample *reference, const sample *other);

/* One job of a guard. Its limit on pause is never under today's. One that is unchanged, or that stalls today,
 * limits nothing. A stall shows as the metric METRIC_COUNT. */
comparison sample_guard(const scenario *model, const sample *reference, const sample *other, int job_index,
                        bool is_time_limited);

void comparison_add_guard(comparison *result, const comparison *guarded, int guard_number);

/* Raises the score's excess to this, for a fault that is no limit or guard. */
void comparison_steer(comparison *result, double excess, double error);

/* The share of the time that probes on packets have added, over the seeds. */
search_estimate sample_engine_gap(const scenario *model, const sample *taken);

static inline bool keeps_limits(const comparison *result)
{
    return result->own_excess <= 0;
}

/* It keeps the guards too. */
static inline bool is_safe(const comparison *result)
{
    return result->score.excess <= 0;
}

/* The score, with the excess raised by so many standard errors. */
static inline search_score cautious_score(const comparison *result, double errors)
{
    return (search_score){result->score.objective, result->score.excess + errors * result->excess_error};
}
