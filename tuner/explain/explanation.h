/* Why a job is slow. docs/explaining.md has the method. */
#pragma once

#include "tuner/explain/evidence.h"
#include "tuner/json/json.h"

/* An amplifier adds to other causes, so its time can overlap theirs. */
static inline bool is_amplifier(cause_kind kind)
{
    return kind > CAUSE_HOST_OVERHEAD;
}

enum { MAX_REMEDIES = 3 };

typedef struct {
    const scenario *model;
    int job;
    settings values;
    run_options options; /* with the first seed */
    int seed_count, thread_count;
    bool wants_remedies;
} inquiry;

typedef struct {
    const char *advice;
    const char *changes; /* as `compare` takes them; or NULL if that cannot say it */
    double gain;
} tried_remedy;

typedef struct {
    cause_kind kind;
    evidence seen;
    double time_us;
    int remedy_count;
    tried_remedy remedies[MAX_REMEDIES];
} cause;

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
