/* Who runs simulations. An outcome depends on its request alone, so it does not matter which pool ran it.
 */
#pragma once

#include "models/evaluation/evaluate.h"

#include <pthread.h>

typedef struct {
    const settings *values;
    int job;
    run_options options;
} run_request;

typedef struct {
    int count;
    run_request (*describe)(void *context, int index);
    /* Called once for each request that ends, one call at a time, in any order. `stall` is NULL unless it
     * stalled. After a failure no more requests are started. */
    status (*receive)(void *context, int index, const evaluation *outcome, const char *stall, message *why);
    /* Told now and then, likewise one call at a time, how far the pass of a long request in this process has
     * come in so many seconds. */
    void (*advance)(void *context, double share_done, double seconds);
    void *context;
} request_list;

typedef status (*simulator)(const scenario *model, const job *work, const settings *values,
                            const run_options *options, evaluation *outcome, message *why);

typedef struct worker_pool worker_pool;
struct worker_pool {
    status (*run)(const worker_pool *self, const scenario *model, const request_list *requests, message *why);
    simulator simulate;
    int size;    /* simulations at a time */
    void *state; /* for a pool that needs any */
};

/* Threads of this process, running evaluate_job. */
worker_pool pool_of_threads(int thread_count);

/* For pools: one run of a list. */
typedef struct {
    simulator simulate;
    const scenario *model;
    const request_list *requests;
    pthread_mutex_t receiving;
    int threads_each; /* where requests are fewer than cores; 0 means one */
} dispatcher;

/* Runs a request on this thread, and hands it in. */
status dispatch_run(dispatcher *on, int index, message *why);

/* Hands in what a simulation returned; `why` holds its message. */
status dispatch_hand_in(dispatcher *on, int index, status code, const evaluation *outcome, message *why);
