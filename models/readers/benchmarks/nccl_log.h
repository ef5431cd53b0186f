/* The output of nccl-tests and rccl-tests, old and new: the table among whatever else the launcher printed,
 * or the files that they write. */
#pragma once

#include "models/collectives/collectives.h"
#include "models/readers/reading.h"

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

/* A file may hold several runs, one after another. Each has a row with a size and a time. */
status nccl_log_read(const text_file *file, reading *found, nccl_runs *runs, message *why);

/* "all-gather or all-to-all". */
message nccl_kinds_text(unsigned kinds);

extern const file_format nccl_log_format;
