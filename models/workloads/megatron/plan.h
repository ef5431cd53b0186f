/* How a transformer is trained: its parallelism, its batches and its schedule. */
#pragma once

#include "models/collectives/collectives.h"
#include "models/workloads/megatron/transformer.h"

enum {
    MEGATRON_MAX_GPUS = 1 << 18,
    MEGATRON_MAX_BLOCK_PASSES = 20000000,
    MEGATRON_MAX_EXPERTS_HELD = 1000000
};

typedef enum { SHARDING_NONE, SHARDING_OPTIMIZER, SHARDING_FULL } sharding_kind;
typedef enum { SCHEDULE_1F1B, SCHEDULE_DUALPIPE } schedule_kind;
typedef enum { RECOMPUTE_NONE, RECOMPUTE_SELECTIVE, RECOMPUTE_FULL } recompute_kind;
typedef enum { DISPATCHER_ALL_TO_ALL, DISPATCHER_ALL_GATHER, DISPATCHER_DEEPEP } dispatcher_kind;
typedef enum { CONTEXT_RING, CONTEXT_ALL_GATHER, CONTEXT_ALL_TO_ALL } context_exchange;

/* What may run while the GPUs compute. */
typedef enum {
    OVERLAP_GRADIENTS,
    OVERLAP_WEIGHTS,
    OVERLAP_TENSOR,
    OVERLAP_EXPERTS,
    OVERLAP_KINDS
} overlap_kind;

typedef struct {
    transformer shape;
    int tensor, context, data, pipeline; /* from the nearest ranks to the farthest */
    bool is_data_outermost;              /* and so farther than the pipeline */
    int expert, expert_tensor;           /* which divide a stage's ranks anew, for the experts */
    int interleave;                      /* chunks of the model on each GPU */
    int shard;                           /* of the context and data ranks, those that share one copy */
    int sequence, micro_batch, global_batch;
    double gpu_flops;
    sharding_kind sharding;
    schedule_kind schedule;
    recompute_kind recompute;
    context_exchange exchange;
    bool is_sequence_parallel;
    bool overlaps[OVERLAP_KINDS];
    int gradient_bytes, dispatch_bytes; /* of one value */

    dispatcher_kind dispatcher;
    int expert_servers; /* the most that one token goes to, or 0 */
    double expert_skew; /* the standard deviation of the log of each expert's load */
    placement placed;
} megatron_plan;

static inline int megatron_micro_batches(const megatron_plan *plan)
{
    return plan->global_batch / plan->data / plan->micro_batch;
}

static inline int megatron_stage_ranks(const megatron_plan *plan)
{
    return plan->tensor * plan->context * plan->data;
}
