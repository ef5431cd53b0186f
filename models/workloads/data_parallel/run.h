/* Private: what is fixed throughout one run of a training job, and the news that its parts hear.
 *
 * Workers compute and offer tensors (workers.h, tensors.h). Those go in pieces, which are gathered, averaged
 * and handed back (pieces.h), by a ring or by parameter servers (servers.h). Each part keeps its own state.
 *
 * A *round* is one gradient's life: the forward and backward pass that make it, and its averaging. */
#pragma once

#include "models/workloads/data_parallel/plan.h"

typedef struct {
    const training *model;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    server_order order;
    int worker_count; /* 1 for a ring of healthy workers, which all do the same */
} training_run;

typedef enum {
    LAYER_COMPUTED,
    PIECE_PREPARED,
    PIECE_RELAYED,
    PIECE_PUSHED,
    PIECE_PULLED,
    PIECE_REDUCED,
    PIECE_FORWARDED
} happening;

typedef struct {
    happening what;
    int worker, piece;
} news;

enum { HAPPENING_BITS = 3, WORKER_BITS = 20 };

static inline int64_t news_tag(news told)
{
    return ((int64_t)told.piece << WORKER_BITS | told.worker) << HAPPENING_BITS | told.what;
}

static inline news news_of(int64_t tag)
{
    return (news){(happening)(tag % (1 << HAPPENING_BITS)),
                  (int)((tag >> HAPPENING_BITS) % (1 << WORKER_BITS)),
                  (int)(tag >> (HAPPENING_BITS + WORKER_BITS))};
}

static inline const worker_role *role_of(const training_run *run, int worker_number)
{
    static const worker_role healthy = {.batch_factor = 1};
    return run->model->sync.roles ? &run->model->sync.roles[worker_number] : &healthy;
}

/* Withheld rounds are spread evenly, and the first is never one. */
static inline bool is_withheld(const training_run *run, int round)
{
    const double share = run->model->plan.withheld_share + 1e-9;
    return (int)((round + 1) * share) > (int)(round * share);
}

static inline bool takes_part(const training_run *run, int worker_number, int round)
{
    return !role_of(run, worker_number)->withholds || !is_withheld(run, round);
}
