/* Who runs simulations. An outcome depends on its errand alone, so it does not matter which crew ran it. */
#pragma once

#include "models/evaluate.h"

#include <pthread.h>

typedef struct {
    const settings *values;
    int job;
    run_options options;
} errand;

typedef struct {
    int count;
    errand (*describe)(void *context, int index);
    /* Called once for each errand that ends, one call at a time, in any order. `stall` is NULL unless it
     * stalled. After a failure no more errands are started. */
    status (*receive)(void *context, int index, const evaluation *outcome, const char *stall, message *why);
    /* Told now and then, likewise one call at a time, how far the pass of a long errand in this process has
     * come in so many seconds. */
    void (*advance)(void *context, double share_done, double seconds);
    void *context;
} errand_list;

typedef status (*simulator)(const scenario *model, const job *work, const settings *values,
                            const run_options *options, evaluation *outcome, message *why);

typedef struct crew crew;
struct crew {
    status (*run)(const crew *self, const scenario *model, const errand_list *errands, message *why);
    simulator simulate;
    int size;    /* simulations at a time */
    void *state; /* for a crew that needs any */
};

/* Threads of this process, running evaluate_job. */
crew crew_of_threads(int thread_count);

/* For crews: one run of a list. */
typedef struct {
    simulator simulate;
    const scenario *model;
    const errand_list *errands;
    pthread_mutex_t receiving;
} shift;

/* Runs an errand on this thread, and hands it in. */
status shift_run(shift *on, int index, message *why);

/* Hands in what a simulation returned; `why` holds its message. */
status shift_hand_in(shift *on, int index, status code, const evaluation *outcome, message *why);
