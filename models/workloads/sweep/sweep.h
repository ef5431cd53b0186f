/* A bare collective, run back to back as nccl-tests does. Each size of a sweep is a job of its own. */
#pragma once

#include "models/collectives/collectives.h"

/* The ranks, in groups of equal size that each run the collective, all at the same time. */
typedef struct {
    int ranks, groups;
    const int *gpus; /* [ranks] group by group, rising within each; NULL if rank r has GPU r */
} sweep_ranks;

/* The caller has set the job's overhead and iterations. The job is not complete until it has a size. */
status sweep_compile(collective_kind kind, sweep_ranks who, placement placed, const fabric *net,
                     arena *memory, job *work, message *why);

/* One rank's whole buffer, as in nccl-tests' size column. */
void sweep_set_size(job *work, double bytes);
