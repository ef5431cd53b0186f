/* Settings with their simulations over several seeds, and the limits that today's sample sets. */
#pragma once

#include "models/evaluation/evaluate.h"

typedef struct {
    settings values;
    const settings *halfway_from; /* as in run_options */
    job_span jobs;
    int seed_count;
    evaluation *runs;  /* [jobs.count][seed_count] */
    const char *stall; /* why one of the runs stalled, or NULL */
} sample;

static inline const evaluation *sample_run(const sample *taken, int job_index, int seed_index)
{
    return &taken->runs[(job_index - taken->jobs.first) * taken->seed_count + seed_index];
}

/* Means over the seeds: of one job, of all by their weights, and of one of jobs together. The sample must not
 * have stalled. */
metrics sample_mean(const sample *taken, int job_index);
metrics sample_overall(const scenario *model, const sample *taken);
metrics sample_member_metrics(const sample *taken, int job_index, int member);

/* The limit on a metric for a job whose current settings give `current`; infinity if there is none. */
double limit_on(const scenario *model, metric_id id, const metrics *current);

#define GUARD_TIME_SHARE 0.05 /* by which a guard may be slower than today */

/* The same for a job of a guard. */
double guard_limit_on(const scenario *model, const job *work, metric_id id, const metrics *current);
