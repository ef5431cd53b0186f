#include "models/workloads/megatron/buckets.h"

static void close_bucket(bucket *open, arena *memory, bucket_list *buckets)
{
    if (open->parameters == 0 || !LIST_PUSH(memory, buckets, *open))
        return;
    for (bucket *added = LIST_END(buckets) - 1;
         added > buckets->items && added[-1].first_block < open->first_block; added--) {
        added[0] = added[-1];
        added[-1] = *open;
    }
    open->parameters = 0;
}

void buckets_cut(const pipeline *model, const model_chunk *chunk, double bucket_bytes, arena *memory,
                 bucket_list *buckets)
{
    const bool is_by_layer = model->plan.sharding == SHARDING_FULL;
    const pipeline_stage *stage = &model->stages[chunk->stage];
    bucket open[PARAMETER_KINDS] = {{.kind = DENSE}, {.kind = EXPERT}};
    for (int t = chunk->tensors.count - 1; t >= 0; t--) {
        const weight_tensor *tensor = &chunk->tensors.items[t];
        bucket *own = &open[tensor->kind];
        if (!collective_has_peers(&stage->shards[own->kind]) &&
            !collective_has_peers(&stage->replicas[own->kind]))
            continue;
        if (is_by_layer
                ? tensor->first_block != own->first_block
                : chunk->is_bucketed &&
                      (tensor->goes_alone || own->parameters * model->plan.gradient_bytes >= bucket_bytes))
            close_bucket(own, memory, buckets);
        own->last_block = own->parameters > 0 ? own->last_block : tensor->last_block;
        own->first_block = is_by_layer ? tensor->first_block : tensor->block;
        own->parameters += tensor->parameters;
    }
    for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
        close_bucket(&open[kind], memory, buckets);
}
