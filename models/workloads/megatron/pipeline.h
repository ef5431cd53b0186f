/* Private: what a plan is compiled to. The model is cut into chunks. Each stage holds some, and runs forward
 * and backward passes of them in a fixed order. A pass is a list of actions. */
#pragma once

#include "models/workloads/megatron/plan.h"

enum { WEIGHT_BYTES = 2, ACTIVATION_BYTES = 2 };

typedef enum { FORWARD, BACKWARD, DIRECTIONS } direction;

/* Experts' parameters are averaged over other groups than the rest, so they have buckets of their own. */
typedef enum { DENSE, EXPERT, PARAMETER_KINDS } parameter_kind;

typedef enum {
    ACTION_COMPUTE,
    ACTION_EXCHANGE,        /* a collective that the pass waits for */
    ACTION_ALONGSIDE,       /* one that only has to end with the next compute */
    ACTION_BEHIND,          /* one that only the pass's result waits for, while the next pass computes */
    ACTION_AWAIT_WEIGHTS,   /* of a block */
    ACTION_YIELD_GRADIENTS, /* likewise */
} action_kind;

typedef struct {
    action_kind kind;
    int block; /* half a layer, or an end of the model; numbered forward within the chunk */
    double seconds, bytes;
    const collective *traffic;
} action;

/* One GPU's part of a weight matrix. */
typedef struct {
    parameter_kind kind;
    double parameters;
    int block;
    int first_block, last_block; /* of its layer, which FSDP gathers as one */
    bool goes_alone;             /* in a bucket of its own */
} weight_tensor;

typedef struct {
    LIST_OF(action) actions;
    const collective *send; /* of its result, or NULL at an end of the model */
    int receiver;           /* a chunk */
    bool has_input;
} chunk_pass;

typedef struct {
    int stage;
    int micro_batches;
    bool is_bucketed;
    chunk_pass passes[DIRECTIONS];
    LIST_OF(weight_tensor) tensors; /* in forward order */
} model_chunk;

typedef struct {
    int chunk;
    direction way;
} scheduled_pass;

typedef struct {
    LIST_OF(scheduled_pass) order;
    collective tensor, context, expert_tensor, dispatch, combine, to_next, to_previous;
    collective shards[PARAMETER_KINDS];   /* gathers weights, and scatters gradients */
    collective replicas[PARAMETER_KINDS]; /* reduces each shard of a gradient */
} pipeline_stage;

/* Stage s holds the chunks s, s + stages, and so on. */
typedef struct {
    megatron_plan plan;
    pipeline_stage *stages; /* [plan.pipeline] */
    model_chunk *chunks;
    int chunk_count;
    double heaviest_load; /* of any expert rank, over the mean */
} pipeline;

/* Without a pipeline, FSDP frees a layer's weights after each pass, and reduces each micro-batch's gradients.
 */
static inline bool pipeline_reshards(const pipeline *model)
{
    return model->plan.sharding == SHARDING_FULL && model->plan.pipeline == 1;
}

/* By one GPU, from a chunk to the next. */
static inline double pipeline_sent_bytes(const pipeline *model)
{
    const megatron_plan *plan = &model->plan;
    return (double)ACTIVATION_BYTES * plan->micro_batch * plan->sequence * plan->shape.hidden /
           plan->context / (plan->is_sequence_parallel ? plan->tensor : 1);
}
