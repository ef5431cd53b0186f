#include "models/workloads/data_parallel/pieces.h"

#include "models/collectives/operations.h"
#include "models/workloads/data_parallel/servers.h"
#include "simcore/agenda.h"

/* Piece 0 is unused, so that 0 ends a chain. */
typedef struct {
    int tensor, round, server, next;
    int gifts_left, deliveries_left;
    int *parts_left; /* [workers] with remedies: its own gradient and those that are relayed through it */
} piece;

/* Of one tensor, in its latest round. */
typedef struct {
    int round, offer_count, pieces_started;
    int first_started, last_started; /* a chain of the pieces that wait for late workers' offers */
} tensor_progress;

struct piece_flow {
    const training_run *run;
    const gradient_cut *cut;
    worker_passes *passes;
    server_queues *servers;

    tensor_progress *progress; /* [tensors] */
    sim_agenda ready;          /* tensors with pieces to start, by priority */
    double credit_bytes;       /* that is left */
    LIST_OF(piece) pieces;
    int free_piece;
    sim_ps *host_free_ps; /* [workers] each prepares one piece at a time */
    sim_agenda for_ring;  /* which takes one piece at a time */
    bool is_ring_busy;
};

piece_flow *pieces_open(const training_run *run, const gradient_cut *cut, worker_passes *passes)
{
    piece_flow *flow = ARENA_NEW(run->memory, piece_flow, 1);
    if (!flow)
        return NULL;
    *flow = (piece_flow){.run = run, .cut = cut, .passes = passes, .credit_bytes = cut->credit_bytes};
    flow->servers = servers_open(run);
    flow->progress = ARENA_NEW(run->memory, tensor_progress, cut->tensors.count);
    flow->host_free_ps = ARENA_NEW(run->memory, sim_ps, run->worker_count);
    if (run->memory->exhausted || !LIST_PUSH(run->memory, &flow->pieces, (piece){0}))
        return NULL;
    for (int t = 0; t < cut->tensors.count; t++)
        flow->progress[t].round = -1;
    return flow;
}

static piece *piece_at(const piece_flow *flow, int number)
{
    return &flow->pieces.items[number];
}

static const tensor *tensor_of(const piece_flow *flow, int piece_number)
{
    return &flow->cut->tensors.items[piece_at(flow, piece_number)->tensor];
}

static int urgency_of(const piece_flow *flow, int piece_number)
{
    return tensor_of(flow, piece_number)->needed_by * SIM_URGENCIES / flow->run->model->plan.layers.count;
}

/* Posts the piece on the pattern, to be heard of as `done`. */
static void post(const piece_flow *flow, const sim_pattern *pattern, news done)
{
    const training_run *run = flow->run;
    sim_post(run->runtime,
             (sim_operation){.pattern = pattern,
                             .bytes = tensor_of(flow, done.piece)->piece_bytes,
                             .window_bytes = run->told->work->window_bytes,
                             .urgency = urgency_of(flow, done.piece)},
             news_tag(done));
}

static int count_taking_part(const training_run *run, int round)
{
    int count = run->worker_count;
    for (int w = 0; run->model->sync.roles && w < run->worker_count; w++)
        count -= !takes_part(run, w, round);
    return count;
}

/* Whether the worker gets this round's result from its helper. One that sits a round out is not in
 * its ring. */
static bool is_served_by_helper(const training_run *run, int number, int round)
{
    return role_of(run, number)->is_relayed ||
           (run->model->sync.kind == SYNC_RING && !takes_part(run, number, round));
}

/* ---- Starting ---- */

static void prepare(const piece_flow *flow, int number, int piece_number)
{
    const training_run *run = flow->run;
    sim_ps *free_ps = &flow->host_free_ps[number];
    *free_ps = sim_later(*free_ps, sim_now_ps(run->runtime)) + job_overhead_ps(run->told);
    if (!run->told->instant_nvlink)
        *free_ps +=
            (sim_ps)(tensor_of(flow, piece_number)->piece_bytes * run->model->sync.nvlink_ps_per_byte);
    sim_set_alarm(run->runtime, *free_ps, news_tag((news){PIECE_PREPARED, number, piece_number}));
}

/* ByteScheduler holds a piece back until every worker has it, which would undo staggered turns. */
static int offers_to_start(const training_run *run, int round)
{
    const bool has_barrier =
        run->told->work->uses == FRAMEWORK_BYTESCHEDULER && run->order != ORDER_STAGGERED;
    return has_barrier ? count_taking_part(run, round) : 1;
}

void pieces_offer(piece_flow *flow, tensor_offer offer)
{
    const training_run *run = flow->run;
    tensor_progress *offered = &flow->progress[offer.tensor];
    if (offered->round != offer.round) {
        offered->round = offer.round;
        offered->offer_count = offered->pieces_started = offered->first_started = 0;
    }
    for (int started = offered->first_started; started; started = piece_at(flow, started)->next)
        prepare(flow, offer.worker, started);
    if (++offered->offer_count == offers_to_start(run, offer.round))
        sim_agenda_add(&flow->ready, run->memory, flow->cut->tensors.items[offer.tensor].needed_by, 0,
                       offer.tensor);
}

/* Its number, or 0 when memory runs out. */
static int take_piece(piece_flow *flow)
{
    const training_run *run = flow->run;
    const int number = flow->free_piece;
    if (number) {
        flow->free_piece = piece_at(flow, number)->next;
        return number;
    }
    const piece added = {.parts_left =
                             run->model->sync.roles ? ARENA_NEW(run->memory, int, run->worker_count) : NULL};
    return !run->memory->exhausted && LIST_PUSH(run->memory, &flow->pieces, added) ? flow->pieces.count - 1
                                                                                   : 0;
}

static void count_parts(const training_run *run, piece *started)
{
    started->gifts_left = count_taking_part(run, started->round);
    started->deliveries_left = count_taking_part(run, started->round + 1);
    for (int w = 0; started->parts_left && w < run->worker_count; w++)
        if (takes_part(run, w, started->round)) {
            const worker_role *role = role_of(run, w);
            started->parts_left[role->is_relayed ? role->helper : w]++;
            started->gifts_left -= role->is_relayed;
        }
}

static void start_piece(piece_flow *flow, int tensor_number, int number)
{
    const training_run *run = flow->run;
    tensor_progress *whole = &flow->progress[tensor_number];
    const int first_server = flow->cut->tensors.items[tensor_number].first_server;
    piece *started = piece_at(flow, number);
    const int server_count = run->model->sync.parameter_server_count;
    *started = (piece){.tensor = tensor_number,
                       .round = whole->round,
                       .parts_left = started->parts_left,
                       .server = server_count > 0
                                     ? (first_server + whole->pieces_started % server_count) % server_count
                                     : 0};
    whole->pieces_started++;
    count_parts(run, started);
    if (whole->offer_count < count_taking_part(run, whole->round)) {
        *(whole->first_started ? &piece_at(flow, whole->last_started)->next : &whole->first_started) = number;
        whole->last_started = number;
    }
    for (int w = 0; w < run->worker_count; w++)
        if (workers_have_offered(flow->passes, (tensor_offer){w, tensor_number, whole->round}))
            prepare(flow, w, number);
}

/* The best ready piece starts whenever any credit is left, even if it is larger than that. */
void pieces_start(piece_flow *flow)
{
    for (int number; flow->credit_bytes > 0 && flow->ready.heap.count > 0 && !flow->run->memory->exhausted &&
                     (number = take_piece(flow)) != 0;) {
        const int tensor_number = (int)flow->ready.heap.items[0].subject;
        const tensor *chosen = &flow->cut->tensors.items[tensor_number];
        start_piece(flow, tensor_number, number);
        flow->credit_bytes -= chosen->piece_bytes;
        if (flow->progress[tensor_number].pieces_started == chosen->piece_count)
            (void)sim_agenda_take(&flow->ready);
    }
}

/* ---- Averaging ---- */

static void post_transfer(const piece_flow *flow, news transfer)
{
    const training_run *run = flow->run;
    const synchronisation *sync = &run->model->sync;
    const sim_pattern *patterns = transfer.what == PIECE_PUSHED ? sync->pushes : sync->pulls;
    post(flow, &patterns[piece_at(flow, transfer.piece)->server * run->worker_count + transfer.worker],
         transfer);
}

static void request(const piece_flow *flow, news transfer)
{
    if (flow->run->order == ORDER_ALL_AT_ONCE)
        post_transfer(flow, transfer);
    else
        servers_request(flow->servers, piece_at(flow, transfer.piece)->server,
                        tensor_of(flow, transfer.piece)->layer, transfer);
}

static void serve(const piece_flow *flow, int server)
{
    news transfer;
    if (servers_take(flow->servers, server, PIECE_PUSHED, &transfer))
        post_transfer(flow, transfer);
    if (servers_take(flow->servers, server, PIECE_PULLED, &transfer))
        post_transfer(flow, transfer);
}

static void feed_ring(piece_flow *flow)
{
    const training_run *run = flow->run;
    if (flow->is_ring_busy || flow->for_ring.heap.count == 0)
        return;
    const int number = (int)sim_agenda_take(&flow->for_ring).subject;
    const synchronisation *sync = &run->model->sync;
    const collective *ring =
        sync->roles && is_withheld(run, piece_at(flow, number)->round) ? &sync->lean_ring : &sync->ring;
    sim_operation reduce = collective_operation(ring, tensor_of(flow, number)->piece_bytes, run->told);
    reduce.repeats = run->worker_count == 1;
    reduce.urgency = urgency_of(flow, number);
    flow->is_ring_busy = true;
    sim_post(run->runtime, reduce, news_tag((news){PIECE_REDUCED, 0, number}));
}

static void add_part(piece_flow *flow, int number, int piece_number)
{
    const training_run *run = flow->run;
    piece *whole = piece_at(flow, piece_number);
    if (whole->parts_left && --whole->parts_left[number] > 0)
        return;
    if (run->model->sync.kind == SYNC_PARAMETER_SERVER) {
        request(flow, (news){PIECE_PUSHED, number, piece_number});
        serve(flow, whole->server);
    } else if (--whole->gifts_left == 0) {
        sim_agenda_add(&flow->for_ring, run->memory, 0, 0, piece_number);
        feed_ring(flow);
    }
}

/* ---- Handing back ---- */

static void deliver(piece_flow *flow, int number, int piece_number)
{
    const training_run *run = flow->run;
    piece *whole = piece_at(flow, piece_number);
    for (int w = 0; role_of(run, number)->ward_count > 0 && w < run->worker_count; w++)
        if (is_served_by_helper(run, w, whole->round) && role_of(run, w)->helper == number &&
            takes_part(run, w, whole->round + 1))
            post(flow, &role_of(run, w)->from_helper, (news){PIECE_FORWARDED, w, piece_number});
    workers_deliver(flow->passes, number, tensor_of(flow, piece_number)->needed_by);
    if (--whole->deliveries_left > 0)
        return;
    flow->credit_bytes += tensor_of(flow, piece_number)->piece_bytes;
    whole->next = flow->free_piece;
    flow->free_piece = piece_number;
}

/* Each parameter server starts with another worker, so that they do not all send to the same. */
static void hand_back(piece_flow *flow, int piece_number)
{
    const training_run *run = flow->run;
    const piece whole = *piece_at(flow, piece_number);
    for (int i = 0; i < run->worker_count; i++) {
        const int w = (whole.server + i) % run->worker_count;
        if (!takes_part(run, w, whole.round + 1) || is_served_by_helper(run, w, whole.round))
            continue;
        if (run->model->sync.kind == SYNC_RING)
            deliver(flow, w, piece_number);
        else
            request(flow, (news){PIECE_PULLED, w, piece_number});
    }
}

void pieces_hear(piece_flow *flow, news heard)
{
    const worker_role *role = role_of(flow->run, heard.worker);
    const int server = piece_at(flow, heard.piece)->server;
    switch (heard.what) {
    case PIECE_PREPARED:
        if (role->is_relayed)
            post(flow, &role->to_helper, (news){PIECE_RELAYED, heard.worker, heard.piece});
        else
            add_part(flow, heard.worker, heard.piece);
        break;
    case PIECE_RELAYED:
        add_part(flow, role->helper, heard.piece);
        break;
    case PIECE_PUSHED:
        servers_release(flow->servers, server, heard.what);
        if (--piece_at(flow, heard.piece)->gifts_left == 0)
            hand_back(flow, heard.piece);
        serve(flow, server);
        break;
    case PIECE_PULLED:
        servers_release(flow->servers, server, heard.what);
        serve(flow, server);
        deliver(flow, heard.worker, heard.piece);
        break;
    case PIECE_REDUCED:
        flow->is_ring_busy = false;
        hand_back(flow, heard.piece);
        feed_ring(flow);
        break;
    default:
        deliver(flow, heard.worker, heard.piece);
    }
}
