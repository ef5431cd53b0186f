/* After a sampled pass: the critical path, the errors of the jumps on it, and the totals. */
#pragma once

#include "simcore/operation.h"

typedef struct sampler sampler;

/* What a tenant had last heard of when its laps began, and when the latest ended. */
typedef struct {
    int first_cause, last_cause;
} lap_causes;

/* Completes the result with what was projected, and with its error. `tenants` is [SIM_MAX_TENANTS], or NULL
 * for a workload alone, whose critical path ends with `last_cause`. */
void review_pass(sampler *self, const lap_causes *tenants, int last_cause);
