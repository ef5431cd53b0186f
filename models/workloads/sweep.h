/* A bare collective, run back to back as nccl-tests does. Each size of a sweep is a job of its own. */
#pragma once

#include "models/nccl/collectives.h"

/* The caller has set the job's overhead and iterations. The job is not complete until it has a size. */
status sweep_compile(collective_kind kind, int ranks, placement placed, const fabric *net, arena *memory,
                     job *work, message *why);

/* One rank's whole buffer, as in nccl-tests' size column. */
void sweep_set_size(job *work, double bytes);
