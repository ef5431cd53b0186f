/* The output of nccl-tests and rccl-tests, old and new: the table among whatever else the launcher printed,
 * or the files that they write. */
#pragma once

#include "models/readers/benchmarks/nccl_results.h"
#include "models/readers/reading.h"

/* A file may hold several runs, one after another. Each has a row with a size and a time. */
status nccl_log_read(const text_file *file, reading *found, nccl_runs *runs, message *why);

/* "all-gather or all-to-all". */
message nccl_kinds_text(unsigned kinds);

extern const file_format nccl_log_format;
