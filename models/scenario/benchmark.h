/* A scenario's fabric and settings under a bare collective, as nccl-tests would run it. */
#pragma once

#include "models/collectives/collectives.h"
#include "models/scenario/scenario.h"

typedef struct {
    collective_kind kind;
    int gpus, gpus_per_server;
    int groups;         /* of equal size, which run at the same time */
    const int *members; /* [gpus] their GPUs, group by group; NULL for one group */
    double network_latency_s, efficiency, channel_efficiency, nvlink_bps;
} benchmark;

/* The variant has a job for each of up to MAX_JOBS sizes, and must not outlive the model. Call
 * scenario_release on it whether or not this succeeds. */
status scenario_of_benchmark(const scenario *model, const benchmark *run, const double *sizes_bytes,
                             int size_count, scenario *variant, message *why);
