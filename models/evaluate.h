/* One job, one set of settings, one seed: the call that everything above is made of. Safe on any thread. */
#pragma once

#include "models/metrics.h"
#include "models/scenario/scenario.h"
#include "models/training/stragglers.h"

/* Raise it with any change that alters results. Stored results of different versions are never mixed. */
enum { MODEL_VERSION = 3 };

typedef struct {
    const sim_engine *engine;
    double packet_share; /* with the packet engine: under 1, only the most congested phases run on it */
    uint64_t seed;       /* varies hashing, marking and random stragglers */
    int skip_factor;     /* 0 to choose it by the job's size */
    bool is_careful;     /* then choose a quarter of that */
    bool no_skip, no_avx2;
    conditions under; /* zero for those of the scenario */
    const atomic_bool *cancel;
} run_options;

enum { HOT_LINK_COUNT = 3, NAMED_STRAGGLERS = 8 };

typedef struct {
    int port;
    double utilisation, mean_queue_bytes, peak_queue_bytes, pause_time_us;
} hot_link;

typedef struct {
    metrics measured;
    int hot_link_count;
    hot_link hot_links[HOT_LINK_COUNT];       /* longest mean queue first; among empty ones, the busiest */
    int straggler_count;                      /* before any remedy; it may be more than are named */
    worker_pace stragglers[NAMED_STRAGGLERS]; /* the slowest first */
    unsigned remedies;                        /* that were applied, by REMEDY_BIT */
    int64_t work_count;
} evaluation;

enum { MAX_SKIP_FACTOR = 100000 };

/* The one that the job's size calls for; 1 if it is simulated whole. */
int evaluate_skip_factor(const job *work, const settings *values);

status evaluate_job(const scenario *model, const job *work, const settings *values,
                    const run_options *options, evaluation *outcome, message *why);

/* The first measured iteration, on one engine throughout. The caller sets the timeline's arena, and may name
 * its first port. */
status evaluate_timeline(const scenario *model, const job *work, const settings *values,
                         const run_options *options, sim_timeline *timeline, message *why);
