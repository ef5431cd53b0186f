/* What a data-parallel job is made of, and how its workers fare. */
#pragma once

#include "models/workloads/data_parallel/synchronisation.h"

#define LAYER_MAX_S 100.0
#define LAYER_MAX_BYTES 1e12

enum { BYTES_PER_PARAMETER = 4, MAX_LAYERS = 100000 };

typedef struct {
    double gradient_bytes, forward_s, backward_s;
} layer;

typedef LIST_OF(layer) layer_list;

/* What ails one worker, in each iteration with this chance. */
typedef struct {
    int worker;
    double compute_factor; /* multiplies its times */
    double link_bps;       /* 0 if its links are well */
    double chance;
} slowdown;

typedef struct {
    layer_list layers; /* in forward order */
    sync_plan sync;
    double compute_scale;
    LIST_OF(slowdown) slowdowns;
    /* The remedies that change the training itself; 0 unless the scenario allows them. */
    double withheld_share; /* of the iterations */
    int batch;             /* each worker's, today */
} training_plan;

/* A training job's description. */
typedef struct {
    training_plan plan;
    synchronisation sync;
    double compute_s; /* of a healthy worker's iteration */
} training;

/* NULL for a job of another kind. */
static inline const training *training_of(const job *work)
{
    return work->uses == FRAMEWORK_DDP || work->uses == FRAMEWORK_BYTESCHEDULER ? work->description : NULL;
}

static inline bool training_allows(const training_plan *plan, remedy wanted)
{
    return wanted == REMEDY_WITHHOLD ? plan->withheld_share > 0
                                     : wanted != REMEDY_REBALANCE || plan->batch > 0;
}

/* How a worker fares in one iteration of the run with this seed, counted from 0 with the warm-up. */
typedef struct {
    double compute_factor, link_bps;
} worker_health;

worker_health training_health(const training_plan *plan, uint64_t seed, int worker, int iteration);
