/* One job, one set of settings, one seed: the call that everything above is made of. Safe on any thread. */
#pragma once

#include "models/metrics.h"
#include "models/scenario/scenario.h"
#include "models/training/stragglers.h"
#include "models/workloads/background.h"

/* Raise it with any change that alters results. Stored results of different versions are never mixed. */
enum { MODEL_VERSION = 6 };

typedef struct {
    const sim_engine *engine;
    double packet_share; /* with the packet engine: under 1, it only probes a fluid run with so much */
    uint64_t seed;       /* varies hashing, marking and random stragglers */
    double tolerance; /* the error allowed in the iteration time, as a share of it; 0 simulates everything */
    double window_effort; /* this and the next two are as in sim_setup, and only tests set them */
    bool plain_steps, no_avx2;
    unsigned without;             /* causes of delay, as in relief.h; no stored run has any */
    unsigned absent;              /* members of jobs together that are left out; likewise */
    conditions under;             /* zero for those of the scenario */
    const settings *halfway_from; /* that about half of the switches and NICs still have; or NULL */
    const atomic_bool *cancel;
    sim_listener listener;
} run_options;

enum { HOT_LINK_COUNT = 3, NAMED_STRAGGLERS = 8 };

typedef struct {
    int port;
    double utilisation, mean_queue_bytes, peak_queue_bytes, pause_time_us;
} hot_link;

/* Background flows of one size. */
typedef struct {
    double flow_count, median_slowdown, tail_slowdown;
} size_class_outcome;

typedef struct {
    metrics measured;
    size_class_outcome by_size[SIZE_CLASSES];
} member_outcome;

typedef struct {
    metrics measured;
    int member_count; /* of jobs together */
    member_outcome members[MAX_MEMBERS];
    int hot_link_count;
    hot_link hot_links[HOT_LINK_COUNT];       /* longest mean queue first; among empty ones, the busiest */
    int straggler_count;                      /* before any remedy; it may be more than are named */
    worker_pace stragglers[NAMED_STRAGGLERS]; /* the slowest first */
    unsigned remedies;                        /* that were applied, by REMEDY_BIT */
    int64_t work_count;
    sim_ps span_ps; /* that the ports' counters cover */
} evaluation;

status evaluate_job(const scenario *model, const job *work, const settings *values,
                    const run_options *options, evaluation *outcome, message *why);

/* The same, and puts each port's counters in `memory`. */
status evaluate_ports(const scenario *model, const job *work, const settings *values,
                      const run_options *options, arena *memory, evaluation *outcome,
                      const sim_port_counters **counters, message *why);

/* The first measured iteration, on one engine throughout. The caller sets the timeline's arena, and may name
 * its first port. */
status evaluate_timeline(const scenario *model, const job *work, const settings *values,
                         const run_options *options, sim_timeline *timeline, message *why);
