/* An iteration runs from one optimiser step to the next. That step waits for every stage's gradients, so the
 * fabric is empty at both ends. The first iteration has its weights already. */
#include "models/workloads/pipeline.h"

#include "simcore/agenda.h"

#include <math.h>

enum { PREFETCHED_BLOCKS = 2 };

typedef enum { BEFORE_BLOCK, DISPATCHING, COMPUTING, COMBINING, REDUCING } block_part;

/* Buckets of one kind of parameter. They are equal, and are counted in the order of the pass. */
typedef struct {
    int64_t count;
    int64_t gathers_asked, gathered, scatters_asked;
} bucket_set;

typedef struct {
    const pipeline_stage *stage;
    int number;
    int passes_done[2], inputs_arrived[2]; /* forward, backward */
    bool is_in_pass, is_backward, is_busy;
    int block; /* in the order of the pass */
    block_part part;

    bucket_set buckets[PARAMETER_KINDS];
    sim_agenda queue; /* runs of buckets: a stage runs one of these collectives at a time */
    int bucket_task;  /* under way, or -1 */
} stage_run;

typedef struct {
    const pipeline *model;
    const job_run *told;
    sim_driver *driver;
    arena *memory;
    stage_run *stages;
    int iteration, stages_left;
} pipeline_run;

typedef enum {
    PART_DONE,
    BUCKET_PREPARED,
    BUCKET_DONE,
    ACTIVATIONS_ARRIVED,
    GRADIENTS_ARRIVED,
    HAPPENINGS
} happening;

/* A bucket's task is its kind of parameter, plus this if it is a gather. */
enum { GATHER = PARAMETER_KINDS };

static int64_t tag_for(int stage, happening what)
{
    return (int64_t)stage * HAPPENINGS + what;
}

static void post(const pipeline_run *run, const collective *chosen, double bytes, int stage, happening what)
{
    sim_operation operation = collective_operation(chosen, bytes, run->told);
    operation.urgency = what == BUCKET_DONE ? SIM_URGENCIES - 1 : 0; /* compute waits for all the others */
    sim_post(run->driver, operation, tag_for(stage, what));
}

/* ---- Buckets ---- */

static const model_block *block_at(const stage_run *own, int position)
{
    return &own->stage->blocks.items[own->is_backward ? own->stage->blocks.count - 1 - position : position];
}

/* How many buckets the pass has covered at the end of this block. */
static double buckets_through(const stage_run *own, int position, parameter_kind kind)
{
    const double total = own->stage->parameters[kind];
    const model_block *block = block_at(own, position);
    const double covered =
        own->is_backward ? total - block->parameters_before[kind] : block->parameters_through[kind];
    return total > 0 ? covered / total * (double)own->buckets[kind].count : 0;
}

static void ask_up_to(const pipeline_run *run, stage_run *own, int task, int64_t *asked, double wanted)
{
    if ((int64_t)wanted > *asked)
        sim_agenda_add(&own->queue, run->memory, 0, task, (int64_t)wanted - *asked);
    *asked = (int64_t)greater((double)*asked, wanted);
}

static void ask_for_weights(const pipeline_run *run, stage_run *own, int first, int last)
{
    for (int position = first; position <= last && position < own->stage->blocks.count; position++)
        for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
            ask_up_to(run, own, (int)kind + GATHER, &own->buckets[kind].gathers_asked,
                      ceil(buckets_through(own, position, kind)));
}

static bool has_weights(const stage_run *own)
{
    for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++) {
        const bucket_set *buckets = &own->buckets[kind];
        if (buckets->gathered < buckets->gathers_asked &&
            (double)buckets->gathered < buckets_through(own, own->block, kind))
            return false;
    }
    return true;
}

static void offer_gradients(const pipeline_run *run, stage_run *own)
{
    if (run->model->is_fully_sharded || own->passes_done[true] + 1 == run->model->micro_batches)
        for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
            ask_up_to(run, own, (int)kind, &own->buckets[kind].scatters_asked,
                      floor(buckets_through(own, own->block, kind)));
}

static void prepare_bucket(const pipeline_run *run, stage_run *own)
{
    if (own->bucket_task >= 0 || own->queue.heap.count == 0)
        return;
    sim_event *front = &own->queue.heap.items[0];
    own->bucket_task = front->kind;
    if (--front->subject == 0)
        (void)sim_agenda_take(&own->queue);
    sim_set_alarm(run->driver, sim_now_ps(run->driver) + job_overhead_ps(run->told),
                  tag_for(own->number, BUCKET_PREPARED));
}

static void post_bucket(const pipeline_run *run, const stage_run *own)
{
    const parameter_kind kind = (parameter_kind)(own->bucket_task % GATHER);
    const double parameters = own->stage->parameters[kind] / (double)own->buckets[kind].count;
    post(run, &own->stage->data_rings[kind],
         parameters * (own->bucket_task & GATHER ? WEIGHT_BYTES : GRADIENT_BYTES), own->number, BUCKET_DONE);
}

/* ---- Passes ---- */

/* 1F1B: a stage keeps one micro-batch in flight for each stage from itself to the last. */
static bool begin_pass(const pipeline_run *run, stage_run *own)
{
    const pipeline *model = run->model;
    const int forwards = own->passes_done[false], backwards = own->passes_done[true];
    own->is_backward =
        forwards == model->micro_batches || forwards - backwards == model->stage_count - own->number;
    const bool has_no_source = own->number == (own->is_backward ? model->stage_count - 1 : 0);
    if (backwards == model->micro_batches ||
        (!has_no_source && own->inputs_arrived[own->is_backward] == own->passes_done[own->is_backward]))
        return false;
    own->block = 0;
    for (bucket_set *each = own->buckets; each < own->buckets + PARAMETER_KINDS; each++)
        if (own->is_backward || (model->is_fully_sharded && forwards > 0))
            *each = (bucket_set){.count = each->count};
    return true;
}

static void end_pass(const pipeline_run *run, stage_run *own)
{
    own->is_in_pass = false;
    own->passes_done[own->is_backward]++;
    if (!own->is_backward && own->number + 1 < run->model->stage_count)
        post(run, &own->stage->to_next, run->model->sent_bytes, own->number + 1, ACTIVATIONS_ARRIVED);
    if (own->is_backward && own->number > 0)
        post(run, &own->stage->to_previous, run->model->sent_bytes, own->number - 1, GRADIENTS_ARRIVED);
}

/* Moves on to the block's next part. Returns whether that takes time. */
static bool begin_part(const pipeline_run *run, stage_run *own)
{
    const model_block *block = block_at(own, own->block);
    own->part = own->part == REDUCING ? BEFORE_BLOCK : own->part + 1;
    switch (own->part) {
    case COMPUTING:
        sim_compute(run->driver,
                    (sim_work){own->is_backward ? "backward" : "forward", own->number,
                               sim_from_seconds((1 + own->is_backward) * block->forward_s)},
                    tag_for(own->number, PART_DONE));
        return true;
    case DISPATCHING:
    case COMBINING:
        if (own->part == COMBINING && own->is_backward)
            offer_gradients(run, own);
        if (block->has_experts)
            post(run, own->part == DISPATCHING ? &own->stage->dispatch : &own->stage->combine,
                 run->model->routed_bytes, own->number, PART_DONE);
        return block->has_experts;
    case REDUCING:
        if (block->is_reduced)
            post(run, &own->stage->tensor_ring, run->model->activation_bytes, own->number, PART_DONE);
        return block->is_reduced;
    default:
        if (++own->block == own->stage->blocks.count)
            end_pass(run, own);
        return false;
    }
}

static void go_on(const pipeline_run *run, stage_run *own)
{
    while (!own->is_busy && (own->is_in_pass || (own->is_in_pass = begin_pass(run, own)))) {
        if (own->part == BEFORE_BLOCK && run->model->is_fully_sharded)
            ask_for_weights(run, own, own->block, own->block + PREFETCHED_BLOCKS);
        if (own->part == BEFORE_BLOCK && !has_weights(own))
            break;
        own->is_busy = begin_part(run, own);
    }
    prepare_bucket(run, own);
}

/* ---- Iterations ---- */

static void begin_iteration(pipeline_run *run)
{
    const double bucket_bytes = settings_for_job(run->told->values, SETTING_BUCKET, run->told->work->name);
    run->stages_left = run->model->stage_count;
    for (int s = 0; s < run->model->stage_count; s++) {
        stage_run *own = &run->stages[s];
        *own =
            (stage_run){.stage = &run->model->stages[s], .number = s, .queue = own->queue, .bucket_task = -1};
        for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
            if (own->stage->data_rings[kind].pattern.leg_count > 0 ||
                own->stage->data_rings[kind].nvlink_ps_per_byte > 0)
                own->buckets[kind].count =
                    (int64_t)ceil(own->stage->parameters[kind] * GRADIENT_BYTES / bucket_bytes);
        if (run->iteration > 0 && !run->model->is_fully_sharded)
            ask_for_weights(run, own, 0, own->stage->blocks.count);
        go_on(run, own);
    }
}

static void hear(void *state, int64_t tag)
{
    pipeline_run *run = state;
    stage_run *own = &run->stages[tag / HAPPENINGS];
    const happening what = (happening)(tag % HAPPENINGS);
    if (what == BUCKET_PREPARED) {
        post_bucket(run, own);
    } else if (what == BUCKET_DONE) {
        own->buckets[own->bucket_task % GATHER].gathered += own->bucket_task >= GATHER;
        own->bucket_task = -1;
    } else if (what == PART_DONE) {
        own->is_busy = false;
    } else {
        own->inputs_arrived[what == GRADIENTS_ARRIVED]++;
    }
    go_on(run, own);
    const bool is_done = own->passes_done[true] == run->model->micro_batches && own->bucket_task < 0;
    if (is_done && --run->stages_left == 0 && job_end_iteration(run->told, run->driver, ++run->iteration))
        begin_iteration(run);
}

static void *begin(const void *plan, sim_driver *driver, arena *memory)
{
    const job_run *told = plan;
    const pipeline *model = told->work->description;
    pipeline_run *run = ARENA_NEW(memory, pipeline_run, 1);
    stage_run *stages = ARENA_NEW(memory, stage_run, model->stage_count);
    if (!run || !stages)
        return NULL;
    *run = (pipeline_run){.model = model, .told = told, .driver = driver, .memory = memory, .stages = stages};
    begin_iteration(run);
    return run;
}

const sim_workload pipeline_workload = {begin, hear};
