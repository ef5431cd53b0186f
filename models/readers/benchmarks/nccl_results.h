/* What runs of nccl-tests or rccl-tests measured. */
#pragma once

#include "models/nccl/nccl.h"

/* Out of place, if the run has such times. */
typedef struct {
    double bytes, time_us, busbw;
} nccl_row;

typedef struct {
    LIST_OF(nccl_row) rows;
    unsigned kinds;        /* a bit for each collective_kind that it could be */
    interval gpus;         /* likewise, of all groups; people trim the lines that list them */
    int gpus_per_server;   /* or 0 if the log does not say */
    bool is_on_one_server; /* for sure */
    int groups;            /* of equal size, which ran at the same time */
    const int *members;    /* [gpus] their GPUs, group by group and counted server by server; NULL for one */
} nccl_log;

typedef LIST_OF(nccl_log) nccl_runs;

enum { NCCL_MAX_RUNS = 64, NCCL_MAX_ROWS = 100000 };
