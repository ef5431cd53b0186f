/* A piece's way. It starts when there is credit; each worker prepares its part and gives it, itself or
 * through a helper; the parts are averaged; and the result goes to each worker that has a part in the next
 * round. */
#include "models/workloads/data_parallel/run.h"

static piece *piece_at(const training_run *run, int number)
{
    return &run->pieces.items[number];
}

static tensor *tensor_of(const training_run *run, int piece_number)
{
    return &run->tensors.items[piece_at(run, piece_number)->tensor];
}

static int urgency_of(const training_run *run, int piece_number)
{
    return tensor_of(run, piece_number)->needed_by * SIM_URGENCIES / run->model->plan.layers.count;
}

void pieces_post(const training_run *run, const sim_pattern *pattern, news done)
{
    sim_post(run->runtime,
             (sim_operation){.pattern = pattern,
                             .bytes = tensor_of(run, done.piece)->piece_bytes,
                             .window_bytes = run->told->work->window_bytes,
                             .urgency = urgency_of(run, done.piece)},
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

static void prepare(const training_run *run, int number, int piece_number)
{
    worker_state *own = &run->workers[number];
    own->host_free_ps = sim_later(own->host_free_ps, sim_now_ps(run->runtime)) + job_overhead_ps(run->told);
    if (!run->told->instant_nvlink)
        own->host_free_ps +=
            (sim_ps)(tensor_of(run, piece_number)->piece_bytes * run->model->sync.nvlink_ps_per_byte);
    sim_set_alarm(run->runtime, own->host_free_ps, news_tag((news){PIECE_PREPARED, number, piece_number}));
}

/* ByteScheduler holds a piece back until every worker has it, which would undo staggered turns. */
static int offers_to_start(const training_run *run, int round)
{
    const bool has_barrier =
        run->told->work->uses == FRAMEWORK_BYTESCHEDULER && run->order != ORDER_STAGGERED;
    return has_barrier ? count_taking_part(run, round) : 1;
}

void pieces_offer(training_run *run, int number, int tensor_number)
{
    tensor *offered = &run->tensors.items[tensor_number];
    const int round = run->workers[number].round;
    if (offered->round != round) {
        offered->round = round;
        offered->offer_count = offered->pieces_started = offered->first_started = 0;
    }
    for (int started = offered->first_started; started; started = piece_at(run, started)->next)
        prepare(run, number, started);
    if (++offered->offer_count == offers_to_start(run, round))
        sim_agenda_add(&run->ready, run->memory, offered->needed_by, 0, tensor_number);
}

/* Its number, or 0 when memory runs out. */
static int take_piece(training_run *run)
{
    const int number = run->free_piece;
    if (number) {
        run->free_piece = piece_at(run, number)->next;
        return number;
    }
    const piece added = {.parts_left =
                             run->model->sync.roles ? ARENA_NEW(run->memory, int, run->worker_count) : NULL};
    return !run->memory->exhausted && LIST_PUSH(run->memory, &run->pieces, added) ? run->pieces.count - 1 : 0;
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

static void start_piece(training_run *run, int tensor_number, int number)
{
    tensor *whole = &run->tensors.items[tensor_number];
    piece *started = piece_at(run, number);
    const int server_count = run->model->sync.parameter_server_count;
    *started =
        (piece){.tensor = tensor_number,
                .round = whole->round,
                .parts_left = started->parts_left,
                .server = server_count > 0
                              ? (whole->first_server + whole->pieces_started % server_count) % server_count
                              : 0};
    whole->pieces_started++;
    count_parts(run, started);
    if (whole->offer_count < count_taking_part(run, whole->round)) {
        *(whole->first_started ? &piece_at(run, whole->last_started)->next : &whole->first_started) = number;
        whole->last_started = number;
    }
    for (int w = 0; w < run->worker_count; w++)
        if (run->workers[w].offered_round == whole->round && run->workers[w].offered_count > tensor_number)
            prepare(run, w, number);
}

/* The best ready piece starts whenever any credit is left, even if it is larger than that. */
void pieces_start(training_run *run)
{
    for (int number; run->credit_bytes > 0 && run->ready.heap.count > 0 && !run->memory->exhausted &&
                     (number = take_piece(run)) != 0;) {
        const int tensor_number = (int)run->ready.heap.items[0].subject;
        const tensor *chosen = &run->tensors.items[tensor_number];
        start_piece(run, tensor_number, number);
        run->credit_bytes -= chosen->piece_bytes;
        if (chosen->pieces_started == chosen->piece_count)
            (void)sim_agenda_take(&run->ready);
    }
}

/* ---- Averaging ---- */

static void feed_ring(training_run *run)
{
    if (run->ring.is_busy || run->ring.waiting.heap.count == 0)
        return;
    const int number = (int)sim_agenda_take(&run->ring.waiting).subject;
    const synchronisation *sync = &run->model->sync;
    const collective *ring =
        sync->roles && is_withheld(run, piece_at(run, number)->round) ? &sync->lean_ring : &sync->ring;
    sim_operation reduce = collective_operation(ring, tensor_of(run, number)->piece_bytes, run->told);
    reduce.repeats = run->worker_count == 1;
    reduce.urgency = urgency_of(run, number);
    run->ring.is_busy = true;
    sim_post(run->runtime, reduce, news_tag((news){PIECE_REDUCED, 0, number}));
}

static void add_part(training_run *run, int number, int piece_number)
{
    piece *whole = piece_at(run, piece_number);
    if (whole->parts_left && --whole->parts_left[number] > 0)
        return;
    if (run->model->sync.kind == SYNC_PARAMETER_SERVER) {
        servers_request(run, (news){PIECE_PUSHED, number, piece_number});
        servers_serve(run, whole->server);
    } else if (--whole->gifts_left == 0) {
        sim_agenda_add(&run->ring.waiting, run->memory, 0, 0, piece_number);
        feed_ring(run);
    }
}

/* ---- Handing back ---- */

static void deliver(training_run *run, int number, int piece_number)
{
    piece *whole = piece_at(run, piece_number);
    for (int w = 0; role_of(run, number)->ward_count > 0 && w < run->worker_count; w++)
        if (is_served_by_helper(run, w, whole->round) && role_of(run, w)->helper == number &&
            takes_part(run, w, whole->round + 1))
            pieces_post(run, &role_of(run, w)->from_helper, (news){PIECE_FORWARDED, w, piece_number});
    workers_deliver(run, number, tensor_of(run, piece_number)->needed_by);
    if (--whole->deliveries_left > 0)
        return;
    run->credit_bytes += tensor_of(run, piece_number)->piece_bytes;
    whole->next = run->free_piece;
    run->free_piece = piece_number;
}

/* Each parameter server starts with another worker, so that they do not all send to the same. */
static void hand_back(training_run *run, int piece_number)
{
    const piece whole = *piece_at(run, piece_number);
    for (int i = 0; i < run->worker_count; i++) {
        const int w = (whole.server + i) % run->worker_count;
        if (!takes_part(run, w, whole.round + 1) || is_served_by_helper(run, w, whole.round))
            continue;
        if (run->model->sync.kind == SYNC_RING)
            deliver(run, w, piece_number);
        else
            servers_request(run, (news){PIECE_PULLED, w, piece_number});
    }
}

void pieces_hear(training_run *run, news heard)
{
    const worker_role *role = role_of(run, heard.worker);
    const int server = piece_at(run, heard.piece)->server;
    switch (heard.what) {
    case PIECE_PREPARED:
        if (role->is_relayed)
            pieces_post(run, &role->to_helper, (news){PIECE_RELAYED, heard.worker, heard.piece});
        else
            add_part(run, heard.worker, heard.piece);
        break;
    case PIECE_RELAYED:
        add_part(run, role->helper, heard.piece);
        break;
    case PIECE_PUSHED:
        servers_release(run, heard);
        if (--piece_at(run, heard.piece)->gifts_left == 0)
            hand_back(run, heard.piece);
        servers_serve(run, server);
        break;
    case PIECE_PULLED:
        servers_release(run, heard);
        servers_serve(run, server);
        deliver(run, heard.worker, heard.piece);
        break;
    case PIECE_REDUCED:
        run->ring.is_busy = false;
        hand_back(run, heard.piece);
        feed_ring(run);
        break;
    default:
        deliver(run, heard.worker, heard.piece);
    }
}
