/* The file that nccl-tests writes with -J. */
#pragma once

#include "models/readers/benchmarks/nccl_run.h"

bool nccl_json_recognises(const text_file *file);

/* The caller ends the last run. */
status nccl_json_read(run_reader *reader, message *why);
