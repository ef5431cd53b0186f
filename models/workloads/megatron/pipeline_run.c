#include "models/workloads/megatron/pipeline_run.h"

#include "models/collectives/operations.h"
#include "models/workloads/megatron/buckets.h"

/* With its experts' traffic behind it, a stage computes at most so many passes whose results are not sent. */
enum { MOST_PASSES_OPEN = 2 };

typedef struct {
    const collective *traffic; /* NULL for the end of a pass */
    double bytes;
    int gathering_chunk; /* or -1 */
    scheduled_pass ended;
} task;

/* Collectives that run one at a time, beside the compute. */
typedef struct {
    LIST_OF(task) tasks;
    int next;
    bool is_busy;
} stream;

typedef struct {
    bucket_list buckets;
    int inputs[DIRECTIONS]; /* that have arrived, and wait for a pass */
    int backward_count;
    int gathers_asked, gathered, gathers_needed, scatters_asked; /* buckets, in the order of the pass */
} chunk_run;

typedef struct {
    int number;
    int pass, action; /* the next of each */
    bool is_in_pass, is_waiting;
    int awaited;     /* its compute, and the collectives that must end before it goes on */
    int passes_open; /* that have begun, and whose results are not sent */
    stream data, experts;
} stage_run;

typedef struct {
    const pipeline *model;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    stage_run *stages;
    chunk_run *chunks;
    int iteration, stages_left;
} pipeline_run;

/* A tag is a stage, or for the last two a chunk, times HAPPENINGS plus one of these. */
typedef enum {
    PART_DONE,
    BUCKET_PREPARED,
    BUCKET_DONE,
    EXPERTS_DONE,
    ACTIVATIONS_ARRIVED,
    GRADIENTS_ARRIVED,
    HAPPENINGS
} happening;

static int64_t tag_for(int subject, happening what)
{
    return (int64_t)subject * HAPPENINGS + what;
}

static void post(const pipeline_run *run, const collective *chosen, double bytes, int subject, happening what)
{
    sim_operation operation = collective_operation(chosen, bytes, run->told);
    operation.urgency = what == BUCKET_DONE ? SIM_URGENCIES - 1 : 0; /* compute waits for all the others */
    sim_post(run->runtime, operation, tag_for(subject, what));
}

/* ---- Streams ---- */

static void stream_add(const pipeline_run *run, stream *own, task added)
{
    if (!own->is_busy && own->next == own->tasks.count)
        own->next = own->tasks.count = 0;
    (void)LIST_PUSH(run->memory, &own->tasks, added);
}

static bool stream_can_start(const stream *own)
{
    return !own->is_busy && own->next < own->tasks.count;
}

static void run_data_stream(const pipeline_run *run, stage_run *own)
{
    if (!stream_can_start(&own->data))
        return;
    own->data.is_busy = true;
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + job_overhead_ps(run->told),
                  tag_for(own->number, BUCKET_PREPARED));
}

static void run_expert_stream(const pipeline_run *run, stage_run *own)
{
    while (stream_can_start(&own->experts)) {
        const task next = own->experts.tasks.items[own->experts.next++];
        own->experts.is_busy = next.traffic != NULL;
        own->passes_open -= next.traffic == NULL;
        const chunk_pass *ended = &run->model->chunks[next.ended.chunk].passes[next.ended.way];
        if (next.traffic)
            post(run, next.traffic, next.bytes, own->number, EXPERTS_DONE);
        else if (ended->send)
            post(run, ended->send, pipeline_sent_bytes(run->model), ended->receiver,
                 next.ended.way == FORWARD ? ACTIVATIONS_ARRIVED : GRADIENTS_ARRIVED);
    }
}

/* ---- Weights and gradients ---- */

static bool is_sharded(const pipeline *model)
{
    return collective_has_peers(&model->stages->shards[DENSE]) ||
           collective_has_peers(&model->stages->shards[EXPERT]);
}

static const bucket *bucket_at(const chunk_run *own, direction way, int position)
{
    return &own->buckets.items[way == BACKWARD ? position : own->buckets.count - 1 - position];
}

static void ask_for_weights(const pipeline_run *run, int chunk, direction way, int count)
{
    chunk_run *own = &run->chunks[chunk];
    const int stage = run->model->chunks[chunk].stage;
    for (; own->gathers_asked < count && own->gathers_asked < own->buckets.count; own->gathers_asked++) {
        const bucket *next = bucket_at(own, way, own->gathers_asked);
        const collective *shards = &run->model->stages[stage].shards[next->kind];
        stream_add(run, &run->stages[stage].data,
                   (task){shards, next->parameters * WEIGHT_BYTES, .gathering_chunk = chunk});
    }
}

/* The buckets that a pass needs up to this block. */
static int buckets_needed(const chunk_run *own, direction way, int block, int at_least)
{
    while (at_least < own->buckets.count &&
           (way == FORWARD ? bucket_at(own, way, at_least)->first_block <= block
                           : bucket_at(own, way, at_least)->last_block >= block))
        at_least++;
    return at_least;
}

/* When a pass comes to a bucket, the next is asked for, be it the first of the stage's next chunk. */
static bool has_weights(const pipeline_run *run, scheduled_pass pass, int block)
{
    chunk_run *own = &run->chunks[pass.chunk];
    const int next_chunk = pass.chunk + run->model->plan.pipeline;
    own->gathers_needed = buckets_needed(own, pass.way, block, own->gathers_needed);
    if (own->gathers_needed == own->buckets.count) {
        ask_for_weights(run, pass.chunk, pass.way, own->buckets.count);
        if (next_chunk < run->model->chunk_count)
            ask_for_weights(run, next_chunk, FORWARD, 1);
    } else {
        const int next_block = bucket_at(own, pass.way, own->gathers_needed)->first_block;
        ask_for_weights(run, pass.chunk, pass.way,
                        buckets_needed(own, pass.way, next_block, own->gathers_needed));
    }
    return own->gathered >= own->gathers_needed;
}

static void yield_gradients(const pipeline_run *run, int chunk, int block)
{
    chunk_run *own = &run->chunks[chunk];
    const int number = run->model->chunks[chunk].stage;
    const pipeline_stage *stage = &run->model->stages[number];
    for (; own->scatters_asked < own->buckets.count &&
           own->buckets.items[own->scatters_asked].first_block >= block;
         own->scatters_asked++) {
        const bucket *next = &own->buckets.items[own->scatters_asked];
        const collective *shards = &stage->shards[next->kind], *replicas = &stage->replicas[next->kind];
        const double bytes = next->parameters * run->model->plan.gradient_bytes;
        if (collective_has_peers(shards))
            stream_add(run, &run->stages[number].data, (task){shards, bytes, .gathering_chunk = -1});
        if (collective_has_peers(replicas))
            stream_add(run, &run->stages[number].data,
                       (task){replicas, bytes / shards->shape.ranks, .gathering_chunk = -1});
    }
}

/* ---- Passes ---- */

static bool begin_pass(const pipeline_run *run, stage_run *own, scheduled_pass pass)
{
    chunk_run *chunk = &run->chunks[pass.chunk];
    const bool has_input = run->model->chunks[pass.chunk].passes[pass.way].has_input;
    const bool awaits_all_weights = own->pass == 0 && !run->model->plan.overlaps[OVERLAP_WEIGHTS] &&
                                    (own->data.is_busy || stream_can_start(&own->data));
    if ((has_input && chunk->inputs[pass.way] == 0) || own->passes_open == MOST_PASSES_OPEN ||
        awaits_all_weights)
        return false;
    chunk->inputs[pass.way] -= has_input;
    chunk->backward_count += pass.way == BACKWARD;
    if (pipeline_reshards(run->model) && is_sharded(run->model))
        chunk->gathers_asked = chunk->gathered = chunk->gathers_needed = 0;
    if (pass.way == BACKWARD)
        chunk->scatters_asked = 0;
    own->passes_open++;
    own->action = 0;
    return true;
}

/* False if it has to wait, and be tried again. */
static bool act(const pipeline_run *run, stage_run *own, scheduled_pass pass, const action *next)
{
    const bool is_last_pass =
        run->chunks[pass.chunk].backward_count == run->model->chunks[pass.chunk].micro_batches;
    switch (next->kind) {
    case ACTION_AWAIT_WEIGHTS:
        return has_weights(run, pass, next->block);
    case ACTION_YIELD_GRADIENTS:
        if (pipeline_reshards(run->model) || (is_last_pass && run->model->plan.overlaps[OVERLAP_GRADIENTS]))
            yield_gradients(run, pass.chunk, next->block);
        return true;
    case ACTION_BEHIND:
        stream_add(run, &own->experts, (task){.traffic = next->traffic, .bytes = next->bytes});
        return true;
    case ACTION_COMPUTE:
        sim_compute(run->runtime,
                    (sim_work){pass.way == BACKWARD ? "backward" : "forward", own->number,
                               sim_from_seconds(next->seconds)},
                    tag_for(own->number, PART_DONE));
        break;
    default:
        post(run, next->traffic, next->bytes, own->number, PART_DONE);
    }
    own->awaited++;
    own->is_waiting = next->kind != ACTION_ALONGSIDE;
    return true;
}

/* Without overlap, gradients are reduced after the stage's last pass. */
static void end_pass(const pipeline_run *run, stage_run *own, scheduled_pass pass)
{
    const pipeline *model = run->model;
    own->is_in_pass = false;
    stream_add(run, &own->experts, (task){.ended = pass});
    run_expert_stream(run, own);
    if (++own->pass == model->stages[own->number].order.count)
        for (int chunk = own->number; chunk < model->chunk_count; chunk += model->plan.pipeline)
            yield_gradients(run, chunk, 0);
}

static void go_on(const pipeline_run *run, stage_run *own)
{
    const pipeline_stage *stage = &run->model->stages[own->number];
    run_expert_stream(run, own);
    while (!own->is_waiting && own->pass < stage->order.count) {
        const scheduled_pass pass = stage->order.items[own->pass];
        const chunk_pass *program = &run->model->chunks[pass.chunk].passes[pass.way];
        if (!own->is_in_pass && !(own->is_in_pass = begin_pass(run, own, pass)))
            break;
        if (own->action == program->actions.count)
            end_pass(run, own, pass);
        else if (act(run, own, pass, &program->actions.items[own->action]))
            own->action++;
        else
            break;
    }
    run_expert_stream(run, own);
    run_data_stream(run, own);
}

/* ---- Iterations ---- */

static void begin_iteration(pipeline_run *run)
{
    const pipeline *model = run->model;
    const bool gathers = run->iteration > 0 && !pipeline_reshards(model) && is_sharded(model);
    for (int c = 0; c < model->chunk_count; c++) {
        chunk_run *own = &run->chunks[c];
        const int at_hand = gathers ? 0 : own->buckets.count;
        *own = (chunk_run){own->buckets, .gathers_asked = at_hand, .gathered = at_hand};
        ask_for_weights(run, c, FORWARD,
                        !model->plan.overlaps[OVERLAP_WEIGHTS] ? own->buckets.count
                                                               : c < model->plan.pipeline);
    }
    run->stages_left = model->plan.pipeline;
    for (int s = 0; s < model->plan.pipeline; s++) {
        run->stages[s] =
            (stage_run){.number = s, .data = run->stages[s].data, .experts = run->stages[s].experts};
        go_on(run, &run->stages[s]);
    }
}

static void hear(void *state, int64_t tag)
{
    pipeline_run *run = state;
    const happening what = (happening)(tag % HAPPENINGS);
    const int subject = (int)(tag / HAPPENINGS);
    stage_run *own = &run->stages[subject % run->model->plan.pipeline];
    if (what == PART_DONE) {
        own->is_waiting &= --own->awaited > 0;
    } else if (what == BUCKET_PREPARED) {
        const task *next = &own->data.tasks.items[own->data.next];
        post(run, next->traffic, next->bytes, own->number, BUCKET_DONE);
    } else if (what == BUCKET_DONE) {
        const int chunk = own->data.tasks.items[own->data.next++].gathering_chunk;
        own->data.is_busy = false;
        if (chunk >= 0)
            run->chunks[chunk].gathered++;
    } else if (what == EXPERTS_DONE) {
        own->experts.is_busy = false;
    } else {
        run->chunks[subject].inputs[what - ACTIVATIONS_ARRIVED]++;
    }
    go_on(run, own);
    const bool is_done = own->pass == run->model->stages[own->number].order.count && own->passes_open == 0 &&
                         !own->data.is_busy;
    if (is_done && --run->stages_left == 0 && job_end_iteration(run->told, run->runtime, ++run->iteration))
        begin_iteration(run);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job_run *told = plan;
    const pipeline *model = told->work->description;
    const double bucket_bytes = settings_for_job(told->values, SETTING_BUCKET, told->work->name);
    pipeline_run *run = ARENA_NEW(memory, pipeline_run, 1);
    stage_run *stages = ARENA_NEW(memory, stage_run, model->plan.pipeline);
    chunk_run *chunks = ARENA_NEW(memory, chunk_run, model->chunk_count);
    for (int c = 0; chunks && c < model->chunk_count; c++)
        buckets_cut(model, &model->chunks[c], bucket_bytes, memory, &chunks[c].buckets);
    if (!run || !stages || !chunks || memory->exhausted)
        return NULL;
    *run = (pipeline_run){model, told, runtime, memory, stages, chunks, 0, 0};
    begin_iteration(run);
    return run;
}

const sim_workload pipeline_workload = {begin, hear, NULL};
