/* Why a job is slow. docs/methods/causes.md has the method. */
#pragma once

#include "tuner/explain/inquiry.h"

typedef struct {
    observed_run today; /* on the first seed */
    double time_us;     /* over all seeds */
    int simulation_count;
    int cause_count;
    cause causes[CAUSE_COUNT]; /* the largest first */
} explanation;

/* What it points at is in `memory`. */
status explain(const inquiry *asked, arena *memory, explanation *found, message *why);

/* The heaviest workload, or the largest size of a sweep. */
int explain_default_job(const scenario *model);
