/* Which gradients travel together. Megatron adds whole tensors, last first, until a bucket is full. FSDP
 * takes a layer at a time. */
#pragma once

#include "models/workloads/megatron/pipeline.h"

typedef struct {
    parameter_kind kind;
    double parameters;
    int first_block, last_block;
} bucket;

/* In the order in which a backward pass completes them. */
typedef LIST_OF(bucket) bucket_list;

void buckets_cut(const pipeline *model, const model_chunk *chunk, double bucket_bytes, arena *memory,
                 bucket_list *buckets);
