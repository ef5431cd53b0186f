/* One sample, taken in memory and stored nowhere. */
#pragma once

#include "tuner/library/rocetune.h"
#include "tuner/runs/sample.h"
#include "tuner/runs/worker_pool.h"

typedef struct {
    const scenario *model;
    rocetune_options options;
    const worker_pool *workers; /* or NULL for options.thread_count threads */
    const atomic_bool *cancel;
    unsigned absent; /* as in run_options */
} measurement_plan;

/* A zeroed one is empty: it has no runs. */
typedef struct {
    sample taken;
    arena memory;
} measurement;

run_options measurement_run_options(const measurement_plan *plan);

/* Replaces what `made` held. A stall is noted in the sample; a failure leaves it empty. */
status measurement_take(const measurement_plan *plan, const settings *values, job_span jobs,
                        measurement *made, message *why);

void measurement_release(measurement *made);
