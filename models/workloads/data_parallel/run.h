/* Private: the state machine of a training job. Workers compute and offer tensors (workers.c); tensors go in
 * pieces (tensors.c), which are gathered, averaged and handed back (pieces.c), by a ring or by parameter
 * servers (servers.c).
 *
 * A *round* is one gradient's life: the forward and backward pass that make it, and its averaging. */
#pragma once

#include "models/workloads/data_parallel/training.h"
#include "simcore/agenda.h"

/* What is scheduled as one: a layer's tensor in near-equal pieces, or a bucket of layers in one piece. */
typedef struct {
    double piece_bytes;
    int piece_count;
    int layer;        /* whose backward pass completes it; the lowest is the most urgent */
    int needed_by;    /* the layer whose forward pass waits for it */
    int first_server; /* its pieces go to the parameter servers in turn from here */
    int round, offer_count, pieces_started;
    int first_started, last_started; /* a chain of the pieces that wait for late workers' offers */
} tensor;

/* Piece 0 is unused, so that 0 ends a chain. */
typedef struct {
    int tensor, round, server, next;
    int gifts_left, deliveries_left;
    int *parts_left; /* [workers] with remedies: its own gradient and those that are relayed through it */
} piece;

typedef struct {
    int round, layer;
    bool is_forward, is_computing;
    int offered_round, offered_count; /* tensors, in the order of the backward pass */
    int *delivered;                   /* [layers] pieces that its forward pass has not used yet */
    int turn;                         /* when staggered */
    double compute_scale;             /* in this round */
    sim_ps host_free_ps;
} worker_state;

/* A ring, or one direction of a parameter server: what waits to be served, one at a time. */
typedef struct {
    sim_agenda waiting;
    bool is_busy;
} service;

typedef struct {
    const training *model;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    server_order order;
    int iteration;

    LIST_OF(tensor) tensors; /* in the order of the backward pass */
    int *needed;             /* [layers] pieces before this layer's forward pass */
    int worker_count;        /* 1 for a ring of healthy workers, which all do the same */
    worker_state *workers;

    sim_agenda ready; /* tensors with pieces to start, by priority */
    double credit_bytes;
    LIST_OF(piece) pieces;
    int free_piece;
    service ring, *inbound, *outbound; /* the last two [parameter servers] */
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

/* tensors.c; false when memory runs out. */
bool tensors_cut(training_run *run);

/* turns.c */
void turns_deal(training_run *run);

/* workers.c */
extern const sim_workload training_workload;
void workers_deliver(training_run *run, int worker_number, int layer);

/* pieces.c */
void pieces_offer(training_run *run, int worker_number, int tensor_number);
void pieces_hear(training_run *run, news heard);
void pieces_start(training_run *run);
/* Posts the piece on the pattern, with its urgency, to be heard of as `done`. */
void pieces_post(const training_run *run, const sim_pattern *pattern, news done);

/* servers.c: a transfer is named by the news of its end, PIECE_PUSHED or PIECE_PULLED. */
void servers_request(training_run *run, news transfer);
void servers_serve(training_run *run, int server);
void servers_release(training_run *run, news transfer);
