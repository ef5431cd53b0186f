#include "models/workloads/training.h"

#include "common/units.h"
#include "simcore/agenda.h"

#include <math.h>

/* The fluid engine counts a queue pair's bytes exactly up to 2^44, and one may carry a gradient twice. */
static const double MAX_RUN_GRADIENT_BYTES = 5e12;

typedef struct {
    training_plan plan;
    synchronisation sync;
} training;

/* What is scheduled as one: a layer's tensor in near-equal pieces, or a bucket of layers in one piece. */
typedef struct {
    double piece_bytes;
    int piece_count, pieces_started;
    int first_piece; /* its number among all pieces, which picks the parameter server */
    int needed_by;   /* the layer whose forward pass waits for it */
    int priority;    /* lowest first */
} tensor;

typedef struct {
    const training *model;
    const job_run *told;
    sim_driver *driver;
    arena *memory;

    LIST_OF(tensor) tensors;
    int *tensor_after;   /* [layers] the tensor that this layer's backward pass completes, or -1 */
    int *pieces_awaited; /* [layers] before this layer's forward pass */

    int layer, iteration;
    bool is_forward, is_computing;

    sim_agenda ready; /* tensors with pieces to start, by priority */
    double credit_bytes;
    sim_ps host_free_ps;
    sim_agenda ring_queue; /* pieces: a ring runs one collective at a time */
    bool ring_is_busy;
} training_run;

typedef enum { LAYER_COMPUTED, PIECE_PREPARED, PIECE_PUSHED, PIECE_AVERAGED } happening;

/* A tag holds a happening in 2 bits, a tensor in 30 and the piece of it above those. */
static int64_t piece_tag(int tensor_index, int piece)
{
    return (int64_t)piece << 32 | (int64_t)tensor_index << 2;
}

static tensor *tensor_of(const training_run *run, int64_t piece)
{
    return &run->tensors.items[(piece & UINT32_MAX) >> 2];
}

/* ---- Frameworks ---- */

static bool add_tensor(training_run *run, int completed_by, tensor added)
{
    const tensor *last = run->tensors.count ? &run->tensors.items[run->tensors.count - 1] : NULL;
    added.first_piece = last ? (last->first_piece + last->piece_count) % (1 << 30) : 0;
    run->tensor_after[completed_by] = run->tensors.count;
    return LIST_PUSH(run->memory, &run->tensors, added);
}

/* ByteScheduler: the layer nearest the input goes first, and each layer waits only for its own tensor. */
static bool partition_tensors(training_run *run)
{
    const layer_list *layers = &run->model->plan.layers;
    const double partition = settings_for_job(run->told->values, SETTING_PARTITION, run->told->work->name);
    run->credit_bytes = settings_for_job(run->told->values, SETTING_CREDIT, run->told->work->name);
    for (int l = 0; l < layers->count; l++) {
        const double bytes = layers->items[l].gradient_bytes, pieces = ceil(bytes / partition);
        if (bytes > 0 && !add_tensor(run, l,
                                     (tensor){.piece_bytes = ceil(bytes / pieces),
                                              .piece_count = (int)pieces,
                                              .needed_by = l,
                                              .priority = l}))
            return false;
    }
    return true;
}

/* DDP: gradients fill buckets as they appear, buckets go in that order, and the next pass waits for all. */
static bool fill_buckets(training_run *run)
{
    const layer_list *layers = &run->model->plan.layers;
    const double bucket = settings_for_job(run->told->values, SETTING_BUCKET, run->told->work->name);
    int first_with_weights = 0;
    while (layers->items[first_with_weights].gradient_bytes == 0)
        first_with_weights++;
    run->credit_bytes = INFINITY;
    double bytes = 0;
    for (int l = layers->count - 1; l >= first_with_weights; l--) {
        bytes += layers->items[l].gradient_bytes;
        if (bytes < bucket && l > first_with_weights)
            continue;
        if (!add_tensor(run, l,
                        (tensor){.piece_bytes = bytes, .piece_count = 1, .priority = run->tensors.count}))
            return false;
        bytes = 0;
    }
    return true;
}

/* ---- Communication ---- */

/* The best ready piece starts whenever any credit is left, even if it is larger than that. */
static void start_pieces(training_run *run)
{
    while (run->credit_bytes > 0 && run->ready.heap.count > 0 && !run->memory->exhausted) {
        const int index = (int)run->ready.heap.items[0].subject;
        tensor *chosen = &run->tensors.items[index];
        const int piece = chosen->pieces_started++;
        if (chosen->pieces_started == chosen->piece_count)
            (void)sim_agenda_take(&run->ready);
        run->credit_bytes -= chosen->piece_bytes;

        run->host_free_ps =
            sim_later(run->host_free_ps, sim_now_ps(run->driver)) + job_overhead_ps(run->told);
        if (!run->told->instant_nvlink)
            run->host_free_ps += (sim_ps)(chosen->piece_bytes * run->model->sync.nvlink_ps_per_byte);
        sim_set_alarm(run->driver, run->host_free_ps, piece_tag(index, piece) | PIECE_PREPARED);
    }
}

static void feed_ring(training_run *run)
{
    if (run->ring_is_busy || run->ring_queue.heap.count == 0)
        return;
    const int64_t piece = sim_agenda_take(&run->ring_queue).subject;
    const double bytes = tensor_of(run, piece)->piece_bytes;
    run->ring_is_busy = true;
    sim_post(run->driver, collective_operation(&run->model->sync.ring, bytes, run->told),
             piece | PIECE_AVERAGED);
}

/* Pieces are dealt out to the parameter servers in turn. */
static void exchange(training_run *run, const sim_pattern *patterns, int64_t piece, happening next)
{
    const tensor *whole = tensor_of(run, piece);
    const int64_t server = (whole->first_piece + (piece >> 32)) % run->model->sync.parameter_server_count;
    sim_post(run->driver, (sim_operation){.pattern = &patterns[server], .bytes = whole->piece_bytes},
             piece | next);
}

/* ---- Computation ---- */

static void compute_if_ready(training_run *run)
{
    if (run->is_computing || (run->is_forward && run->pieces_awaited[run->layer] > 0))
        return;
    const layer *current = &run->model->plan.layers.items[run->layer];
    const double seconds =
        (run->is_forward ? current->forward_s : current->backward_s) * run->model->plan.compute_scale;
    run->is_computing = true;
    sim_set_alarm(run->driver, sim_now_ps(run->driver) + sim_from_seconds(seconds), LAYER_COMPUTED);
}

static void end_backward_layer(training_run *run)
{
    const int index = run->tensor_after[run->layer];
    if (index >= 0) {
        tensor *gradient = &run->tensors.items[index];
        gradient->pieces_started = 0;
        run->pieces_awaited[gradient->needed_by] += gradient->piece_count;
        sim_agenda_add(&run->ready, run->memory, gradient->priority, 0, index);
    }
    run->is_forward = run->layer == 0;
    run->layer -= !run->is_forward;
}

static void end_forward_layer(training_run *run)
{
    run->is_forward = run->layer + 1 < run->model->plan.layers.count;
    run->layer += run->is_forward;
    if (run->is_forward)
        return;
    (void)job_end_iteration(run->told, run->driver, ++run->iteration);
}

static void hear(void *state, int64_t tag)
{
    training_run *run = state;
    const synchronisation *sync = &run->model->sync;
    const int64_t piece = tag & ~(int64_t)3;
    switch ((happening)(tag & 3)) {
    case LAYER_COMPUTED:
        run->is_computing = false;
        (run->is_forward ? end_forward_layer : end_backward_layer)(run);
        break;
    case PIECE_PREPARED:
        if (sync->kind == SYNC_RING)
            sim_agenda_add(&run->ring_queue, run->memory, 0, 0, piece);
        else
            exchange(run, sync->pushes, piece, PIECE_PUSHED);
        break;
    case PIECE_PUSHED:
        exchange(run, sync->pulls, piece, PIECE_AVERAGED);
        break;
    case PIECE_AVERAGED:
        run->ring_is_busy = false;
        run->credit_bytes += tensor_of(run, piece)->piece_bytes;
        run->pieces_awaited[tensor_of(run, piece)->needed_by]--;
        break;
    }
    start_pieces(run);
    feed_ring(run);
    compute_if_ready(run);
}

static void *begin(const void *plan, sim_driver *driver, arena *memory)
{
    const job_run *told = plan;
    const training *model = told->work->description;
    const int layer_count = model->plan.layers.count;
    training_run *run = ARENA_NEW(memory, training_run, 1);
    if (!run)
        return NULL;
    *run = (training_run){.model = model,
                          .told = told,
                          .driver = driver,
                          .memory = memory,
                          .tensor_after = ARENA_NEW(memory, int, layer_count),
                          .pieces_awaited = ARENA_NEW(memory, int, layer_count),
                          .layer = layer_count - 1};
    if (!run->tensor_after || !run->pieces_awaited)
        return NULL;
    for (int l = 0; l < layer_count; l++)
        run->tensor_after[l] = -1;
    if (!(told->work->uses == FRAMEWORK_DDP ? fill_buckets : partition_tensors)(run))
        return NULL;
    compute_if_ready(run);
    return run;
}

status training_compile(const training_plan *plan, fabric *net, arena *memory, job *work, message *why)
{
    static const sim_workload workload = {begin, hear};
    double compute_s = 0;
    for (const layer *each = plan->layers.items; each < plan->layers.items + plan->layers.count; each++) {
        work->gradient_bytes += each->gradient_bytes;
        work->largest_tensor_bytes = greater(work->largest_tensor_bytes, each->gradient_bytes);
        compute_s += (each->forward_s + each->backward_s) * plan->compute_scale;
    }
    const double run_gradient_bytes = work->gradient_bytes * (work->warm_up + work->iterations);
    if (work->gradient_bytes == 0)
        return BAD_INPUT(why, "no layer has parameters, so there is nothing to send");
    if (plan->layers.count > MAX_LAYERS)
        return BAD_INPUT(why, "the model has %d layers; the limit is %d", plan->layers.count, MAX_LAYERS);
    if (run_gradient_bytes > MAX_RUN_GRADIENT_BYTES)
        return BAD_INPUT(why, "the gradients of all iterations come to %s; the limit is %s",
                         units_rounded(run_gradient_bytes, UNIT_BYTES).text,
                         units_rounded(MAX_RUN_GRADIENT_BYTES, UNIT_BYTES).text);

    training *model = ARENA_NEW(memory, training, 1);
    if (!model)
        return OUT_OF_MEMORY(why);
    model->plan = *plan;
    TRY(synchronisation_build(&plan->sync, net, memory, work, &model->sync, why));
    work->workload = &workload;
    work->description = model;
    work->run_bytes = run_gradient_bytes * model->sync.fabric_bytes_per_byte;
    work->effort_bytes = plan->sync.kind == SYNC_RING ? work->run_bytes : 0;
    return work->run_bytes > 0 || compute_s > 0
               ? STATUS_OK
               : BAD_INPUT(why, "the job neither computes nor uses the fabric");
}
