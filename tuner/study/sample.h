/* Settings with their simulations over several seeds, and how two such samples compare. */
#pragma once

#include "models/evaluate.h"
#include "search/search.h"

typedef struct {
    settings values;
    int seed_count;
    evaluation *runs;  /* [job_count][seed_count] */
    const char *stall; /* why one of the runs stalled, or NULL */
} sample;

static inline const evaluation *sample_run(const sample *taken, int job_index, int seed_index)
{
    return &taken->runs[job_index * taken->seed_count + seed_index];
}

/* Means over the seeds: of one job, and of all by their weights. The sample must not have stalled. */
metrics sample_mean(const sample *taken, int job_index);
metrics sample_overall(const scenario *model, const sample *taken);

/* The limit on a metric for a job whose current settings give `current`; infinity if there is none. */
double limit_on(const scenario *model, metric_id id, const metrics *current);

/* The metric that comes nearest its limit, or goes furthest beyond it. */
typedef struct {
    metric_id metric;
    int job;
    double value, limit;
} tightest_limit;

typedef struct {
    /* The objective is the log of the weighted mean of the jobs' times over the reference's. The excess is
     * roughly the log of the tightest metric over its limit. */
    search_score score;
    search_estimate gain; /* the share of the reference's time saved, paired by seed */
    double excess_error;  /* the standard error of the excess */
    tightest_limit tightest;
} comparison;

/* Both were taken on the same seeds. Limits that say `current` come from the reference. If either stalled,
 * the objective and the gain are NaN. */
comparison sample_compare(const scenario *model, const sample *reference, const sample *other);

/* The same, for a verdict. Sampling and probing err in ways that more seeds do not mend, so the gain's
 * interval also covers their errors, and the pause limit must hold by its error. */
comparison sample_judge(const scenario *model, const sample *reference, const sample *other);

/* The share of the time that probes on packets have added, over the seeds. */
search_estimate sample_engine_gap(const scenario *model, const sample *taken);

static inline bool keeps_limits(const comparison *result)
{
    return result->score.excess <= 0;
}
