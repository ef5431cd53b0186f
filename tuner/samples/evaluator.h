/* Takes samples. With a database, each simulation is stored when it ends and is never run twice, which is
 * all that resuming needs: a study simply starts again, and passes quickly over what it has done. */
#pragma once

#include "db/trials.h"
#include "tuner/runs/worker_pool.h"
#include "tuner/samples/comparison.h"

/* How a sample is taken: `options.seed` is the first of its seeds. */
typedef struct {
    run_options options;
    int seed_count;
    job_span only; /* these jobs, such as guards', in place of all the scenario's own; or none */
} assay;

/* Simulations on one engine, for the time left. */
typedef struct {
    double expected, done;
    double timed, seconds; /* those that were not found stored, and the wall time that they took */
    double guessed_s;      /* the wall time of each, by how far one has come, until one has been timed */
    double under_way;      /* so much of those that are running is done */
} evaluator_tally;

typedef struct evaluator evaluator;
struct evaluator {
    const scenario *model;
    const worker_pool *workers;
    const atomic_bool *cancel;
    database *db; /* or NULL */
    int64_t study;

    void (*on_progress)(const evaluator *self); /* or NULL */
    char activity[48];
    evaluator_tally fluid, packet;
    bool is_probing;      /* runs on packets only probe a fluid run, and so cost less */
    double last_result_s; /* on the monotonic clock */
};

/* Told of each sample as it becomes complete, one call at a time. */
typedef struct {
    status (*call)(void *context, int index, message *why);
    void *context;
} sample_listener;

/* The caller has set each sample's values; the runs are put in `memory`. The listener may be NULL. */
status evaluator_measure(evaluator *bench, const assay *how, sample *samples, int count,
                         const sample_listener *listener, arena *memory, message *why);

static inline evaluator_tally *evaluator_tally_for(evaluator *bench, const sim_engine *engine)
{
    return engine == &sim_packet_engine ? &bench->packet : &bench->fluid;
}

/* NaN until a simulation has ended, or a long one has come some way. */
double evaluator_seconds_left(const evaluator *bench);
