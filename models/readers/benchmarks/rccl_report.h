/* The report that rccl-tests writes with --output_file: a record for each size and placement, as CSV, as
 * lines of JSON or as a list of them. */
#pragma once

#include "models/readers/benchmarks/nccl_run.h"

bool rccl_json_recognises(const text_file *file);

/* The caller ends the last run. */
status rccl_json_read(run_reader *reader, message *why);

bool rccl_csv_recognises(const text_file *file);

/* The caller ends the last run. */
status rccl_csv_read(run_reader *reader, message *why);
