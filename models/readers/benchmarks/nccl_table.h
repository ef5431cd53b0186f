/* The table that nccl-tests and rccl-tests print. */
#pragma once

#include "models/readers/benchmarks/nccl_run.h"

bool nccl_table_recognises(const text_file *file);

/* The caller ends the last run. */
status nccl_table_read(run_reader *reader, message *why);
