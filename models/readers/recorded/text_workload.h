/* A SimAI, AICB or ASTRA-sim 1.0 workload, which becomes a script.
 *
 *     POLICY [key: value]...
 *     ROWS
 *     name -1  time OP bytes  time OP bytes  time OP bytes  update_time [POLICY]
 *
 * The triples are the forward pass, the input gradient and the weight gradient. Times are in nanoseconds. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/script.h"

extern const file_format text_workload_format;

/* With a NULL frame it only describes the file. */
status text_workload_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                          message *why);
