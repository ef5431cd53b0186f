/* Finding a training job's slow workers in a run, and the remedies for them. The threshold and the three
 * remedies are those of STRET (Tairin, Zhang and Shen, 2025); how each works here is our own design. */
#pragma once

#include "models/workloads/data_parallel/plan.h"

#define STRAGGLER_RATIO 1.5

/* A worker's times over the fastest worker's. */
typedef struct {
    int worker;
    double compute_ratio, communication_ratio;
    bool is_slow_to_compute, is_slow_to_communicate;
} worker_pace;

static inline bool is_straggler(const worker_pace *pace)
{
    return pace->is_slow_to_compute || pace->is_slow_to_communicate;
}

/* One for each worker, from a run of the job without remedies; NULL when memory runs out. */
const worker_pace *stragglers_diagnose(const job *work, uint64_t seed, const sim_result *result,
                                       arena *memory);
