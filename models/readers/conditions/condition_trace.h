/* Changing conditions as CSV: iterations, and any of bandwidth, compute_speed, workers and noise. An empty
 * cell or a missing column keeps what held before, which at first is the scenario's own, without noise. */
#pragma once

#include "models/job/conditions.h"
#include "models/readers/reading.h"

typedef struct {
    int iterations;
    conditions under;
    double noise; /* in what the job reports: the standard deviation of each logarithm */
} condition_phase;

typedef LIST_OF(condition_phase) condition_trace;

/* The trace may ask for no more than the job's own link speed and workers. */
status condition_trace_read(const text_file *file, double link_bps, int workers, arena *memory,
                            warnings *noticed, condition_trace *trace, message *why);

extern const file_format condition_trace_format;
