/* The output of nccl-tests and rccl-tests, old and new, among whatever else the launcher printed. */
#pragma once

#include "models/formats/format.h"
#include "models/nccl/collectives.h"

/* Out of place. */
typedef struct {
    double bytes, time_us, busbw;
} nccl_row;

typedef struct {
    LIST_OF(nccl_row) rows;
    unsigned kinds;        /* a bit for each collective_kind that it could be */
    interval gpus;         /* likewise; people trim the lines that list them */
    int gpus_per_server;   /* or 0 if the log does not say */
    bool is_on_one_server; /* for sure */
} nccl_log;

status nccl_log_read(const text_file *file, reading *found, nccl_log *log, message *why);

/* "all-gather or all-to-all". */
message nccl_kinds_text(unsigned kinds);
