/* A PyTorch profiler trace's step of median length becomes the script. Time in which the GPU stands idle
 * until a collective ends is taken out, and the script waits for that collective instead. The others run in
 * the background until the optimiser's step. All the rest of the time counts as compute. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/recorded/script.h"

extern const file_format profiler_trace_format;

/* With a NULL frame it only describes the file. */
status profiler_trace_read(const text_file *file, const script_frame *frame, reading *found, script *listed,
                           message *why);
