#include "models/workloads/megatron/chunks.h"

typedef enum { BLOCK_EMBEDDING, BLOCK_ATTENTION, BLOCK_MLP, BLOCK_EXPERTS, BLOCK_HEAD } block_kind;

/* Parameters are the whole model's, and FLOPs are those of one token's forward pass. */
typedef struct {
    block_kind kind;
    double parameters, flops;
} model_block;

typedef struct {
    const pipeline *model;
    const megatron_plan *plan;
    const pipeline_stage *stage;
    model_chunk *chunk;
    arena *memory;
    LIST_OF(model_block) blocks;
    double tokens; /* of a micro-batch, on one context rank */
    chunk_pass *pass;
} builder;

/* ---- Blocks ---- */

static void add_block(builder *with, block_kind kind, double parameters, double flops)
{
    (void)LIST_PUSH(with->memory, &with->blocks, (model_block){kind, parameters, flops});
}

static void add_layer(builder *with, int number)
{
    const transformer *shape = &with->plan->shape;
    const double routed = shape->expert * shape->experts_per_token * with->model->heaviest_load;
    add_block(with, BLOCK_ATTENTION, shape->attention,
              2 * shape->attention + transformer_score_flops(shape, with->plan->sequence));
    if (transformer_is_dense(shape, number))
        add_block(with, BLOCK_MLP, shape->dense_mlp, 2 * shape->dense_mlp);
    else
        add_block(with, shape->experts > 0 ? BLOCK_EXPERTS : BLOCK_MLP, shape->mlp,
                  2 * (shape->mlp + routed));
}

/* The embedding and the head each count as a layer if that makes the parts equal. Otherwise the last parts
 * get the fewer layers. A head that is tied to the embedding needs a copy only in another part. */
static void add_blocks(builder *with, int part, int part_count)
{
    const transformer *shape = &with->plan->shape;
    const int ends = shape->layers % part_count != 0 && (shape->layers + 2) % part_count == 0;
    const int each = (shape->layers + 2 * ends) / part_count, more = (shape->layers + 2 * ends) % part_count;
    const int first = part * each + (part < more ? part : more) - ends;
    if (part == 0)
        add_block(with, BLOCK_EMBEDDING, shape->embedding, 0);
    for (int layer = first; layer < first + each + (part < more); layer++)
        if (layer >= 0 && layer < shape->layers)
            add_layer(with, layer);
    if (part + 1 == part_count)
        add_block(with, BLOCK_HEAD, (shape->is_tied && part_count == 1 ? 0 : shape->head) + shape->last_norm,
                  2 * shape->head);
}

/* ---- Tensors ---- */

static void add_tensors(builder *with, int number, parameter_kind kind, double parameters, int count)
{
    const block_kind own = with->blocks.items[number].kind;
    const weight_tensor tensor = {
        .kind = kind,
        .parameters = parameters / (kind == DENSE ? with->plan->tensor : with->plan->expert_tensor),
        .block = number,
        .first_block = number - (own == BLOCK_MLP || own == BLOCK_EXPERTS),
        .last_block = number + (own == BLOCK_ATTENTION),
        .goes_alone = own == BLOCK_EMBEDDING && with->plan->shape.is_tied};
    for (int i = 0; i < count; i++)
        (void)LIST_PUSH(with->memory, &with->chunk->tensors, tensor);
}

/* A half layer has two matrices, of which the second leads back to the hidden width. */
static void add_weights(builder *with, int number)
{
    const transformer *shape = &with->plan->shape;
    const model_block *block = &with->blocks.items[number];
    const double second = block->kind == BLOCK_ATTENTION
                              ? lesser(shape->score_width * shape->hidden, block->parameters / 2)
                          : block->kind == BLOCK_MLP || block->kind == BLOCK_EXPERTS ? block->parameters / 3
                                                                                     : 0;
    add_tensors(with, number, DENSE, block->parameters - second, 1);
    add_tensors(with, number, DENSE, second, second > 0);
    for (int thirds = 2; thirds > 0 && block->kind == BLOCK_EXPERTS; thirds--)
        add_tensors(with, number, EXPERT, shape->expert * thirds / 3, shape->experts / with->plan->expert);
}

/* ---- Actions ---- */

static void add_action(builder *with, action added)
{
    (void)LIST_PUSH(with->memory, &with->pass->actions, added);
}

static void exchange(builder *with, action_kind kind, const collective *traffic, double bytes)
{
    if (collective_has_peers(traffic))
        add_action(with, (action){.kind = kind, .traffic = traffic, .bytes = bytes});
}

static void compute(builder *with, double flops)
{
    add_action(with, (action){.kind = ACTION_COMPUTE,
                              .seconds = flops * with->tokens / with->plan->tensor / with->plan->gpu_flops});
}

/* Each context rank needs the keys and values of all. Backward, their gradients travel as well. */
static void attend(builder *with, double flops, direction way)
{
    const megatron_plan *plan = with->plan;
    const collective *group = &with->stage->context;
    const double per_width = ACTIVATION_BYTES * with->tokens / plan->tensor;
    const double key_bytes = per_width * plan->shape.key_value_width,
                 query_bytes = per_width * plan->shape.score_width;
    if (plan->exchange == CONTEXT_ALL_TO_ALL)
        exchange(with, ACTION_EXCHANGE, group, query_bytes + (way == FORWARD ? key_bytes : 0));
    else if (plan->exchange == CONTEXT_RING)
        exchange(with, ACTION_ALONGSIDE, group, key_bytes * plan->context * (way == FORWARD ? 1 : 2));
    else
        exchange(with, ACTION_EXCHANGE, group, key_bytes * plan->context);
    compute(with, flops);
    if (plan->exchange == CONTEXT_ALL_TO_ALL)
        exchange(with, ACTION_EXCHANGE, group, query_bytes + (way == BACKWARD ? key_bytes : 0));
    else if (plan->exchange == CONTEXT_ALL_GATHER && way == BACKWARD)
        exchange(with, ACTION_EXCHANGE, group, key_bytes * plan->context);
}

/* Tokens go to their experts and come back, and so do their gradients. */
static void consult_experts(builder *with, double flops)
{
    const megatron_plan *plan = with->plan;
    const action_kind kind = plan->overlaps[OVERLAP_EXPERTS] ? ACTION_BEHIND : ACTION_EXCHANGE;
    const bool is_gathered = plan->dispatcher == DISPATCHER_ALL_GATHER;
    const double values = with->tokens / plan->tensor * plan->shape.hidden *
                          (is_gathered ? plan->expert * plan->expert_tensor : plan->shape.experts_per_token);
    const double shared_bytes = ACTIVATION_BYTES * values * plan->expert_tensor;
    exchange(with, kind, &with->stage->dispatch, plan->dispatch_bytes * values);
    exchange(with, kind, &with->stage->expert_tensor, shared_bytes);
    compute(with, flops);
    exchange(with, kind, &with->stage->expert_tensor, shared_bytes);
    exchange(with, kind, is_gathered ? &with->stage->dispatch : &with->stage->combine,
             ACTIVATION_BYTES * values);
}

/* The tensor ranks all-reduce a half layer's result. With sequence parallelism they gather its input and
 * scatter the result instead. */
static void run_block(builder *with, const model_block *block, double flops, direction way)
{
    const megatron_plan *plan = with->plan;
    const collective *group = &with->stage->tensor;
    const double bytes = ACTIVATION_BYTES * with->tokens * plan->shape.hidden;
    const bool is_split = block->kind == BLOCK_ATTENTION || block->kind == BLOCK_MLP;
    const bool overlaps = plan->is_sequence_parallel && plan->overlaps[OVERLAP_TENSOR];
    if (is_split && plan->is_sequence_parallel)
        exchange(with, overlaps ? ACTION_ALONGSIDE : ACTION_EXCHANGE, group, overlaps ? 2 * bytes : bytes);
    if (block->kind == BLOCK_ATTENTION)
        attend(with, flops, way);
    else if (block->kind == BLOCK_EXPERTS)
        consult_experts(with, flops);
    else
        compute(with, flops);
    if (is_split && !overlaps)
        exchange(with, ACTION_EXCHANGE, group, bytes);
}

static void add_backward(builder *with, const model_block *block)
{
    const megatron_plan *plan = with->plan;
    const bool redoes_scores = plan->recompute == RECOMPUTE_SELECTIVE && block->kind == BLOCK_ATTENTION;
    if (plan->recompute == RECOMPUTE_FULL && block->kind != BLOCK_EMBEDDING && block->kind != BLOCK_HEAD)
        run_block(with, block, block->flops, FORWARD);
    run_block(with, block,
              2 * block->flops + redoes_scores * transformer_score_flops(&plan->shape, plan->sequence),
              BACKWARD);
}

static void build_chunk(builder *with)
{
    with->pass = &with->chunk->passes[FORWARD];
    for (int b = 0; b < with->blocks.count; b++) {
        add_weights(with, b);
        add_action(with, (action){.kind = ACTION_AWAIT_WEIGHTS, .block = b});
        run_block(with, &with->blocks.items[b], with->blocks.items[b].flops, FORWARD);
    }
    with->pass = &with->chunk->passes[BACKWARD];
    for (int b = with->blocks.count - 1; b >= 0; b--) {
        add_action(with, (action){.kind = ACTION_AWAIT_WEIGHTS, .block = b});
        add_backward(with, &with->blocks.items[b]);
        add_action(with, (action){.kind = ACTION_YIELD_GRADIENTS, .block = b});
    }
}

/* Under DualPipe a stage's second chunk is a copy of the opposite stage's first. */
void chunks_build(pipeline *model, arena *memory)
{
    const megatron_plan *plan = &model->plan;
    const bool is_dual = plan->schedule == SCHEDULE_DUALPIPE;
    const int part_count = plan->pipeline * plan->interleave;
    for (int c = 0; c < model->chunk_count; c++) {
        const int part = c < part_count ? c : model->chunk_count - 1 - c;
        model_chunk *chunk = &model->chunks[c];
        *chunk = (model_chunk){.stage = c % plan->pipeline,
                               .micro_batches = megatron_micro_batches(plan) / (1 + is_dual),
                               .is_bucketed = part == 0 && plan->overlaps[OVERLAP_GRADIENTS]};
        builder with = {model, plan,   &model->stages[chunk->stage],
                        chunk, memory, .tokens = (double)plan->micro_batch * plan->sequence / plan->context};
        add_blocks(&with, part, part_count);
        build_chunk(&with);
    }
}
