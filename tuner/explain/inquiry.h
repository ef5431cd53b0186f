/* What is asked about a job, and a cause that is found. */
#pragma once

#include "tuner/explain/evidence.h"
#include "tuner/explain/progress.h"
#include "tuner/result/cause.h"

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
    progress_meter *meter; /* or NULL */
} inquiry;

/* Jobs together get a simulation without each, one without pause, and one as they are. */
static inline int interference_simulation_count(const job *work)
{
    return together_of(work) && together_of(work)->count > 1 ? 2 + together_of(work)->count : 0;
}

/* Tells the meter that so many cases are next, each on every seed, and after them those of interference. */
static inline void expect_cases(const inquiry *asked, const char *activity, int case_count)
{
    meter_expect(asked->meter, activity,
                 (double)asked->seed_count *
                     (case_count + interference_simulation_count(&asked->model->jobs[asked->job])));
}

typedef struct {
    cause_kind kind;
    evidence seen;
    double time_us;
    int remedy_count;
    tried_remedy remedies[MAX_REMEDIES];
} cause;
