/* The recorded workloads that become scripts. With a NULL frame they only describe the file. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/script.h"

/* SimAI, AICB and ASTRA-sim 1.0 text. */
status text_workload_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                          message *why);

/* One rank's PyTorch profiler trace. */
status profiler_trace_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                           message *why);
