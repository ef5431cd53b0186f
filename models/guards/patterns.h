/* Small flow lists that stand for whatever else will run on a fabric. They are sized by its buffers, so that
 * they last long enough to fill them. */
#pragma once

#include "models/job/job.h"

enum { MAX_PATTERN_JOBS = 4 };

typedef enum { PATTERN_INCAST, PATTERN_ALL_TO_ALL, PATTERN_SHORT_MESSAGES, PATTERN_COUNT } pattern_kind;

/* Writes up to MAX_PATTERN_JOBS jobs, and none if too few hosts can reach each other. Their routes are
 * prepared. */
status pattern_compile(pattern_kind kind, fabric *net, arena *memory, job *jobs, int *count, message *why);
