/* A transformer under tensor, pipeline, data and expert parallelism, as Megatron-LM runs it. Ranks are
 * ordered tensor, then data, then pipeline. All the GPUs of a pipeline stage keep in step: each operation is
 * one for the whole stage. */
#pragma once

#include "models/workloads/collectives.h"
#include "models/workloads/transformer.h"

enum { MEGATRON_MAX_GPUS = 1 << 18, MEGATRON_MAX_BLOCK_PASSES = 20000000 };

typedef struct {
    transformer shape;
    int tensor, pipeline, data, expert;
    int sequence, micro_batch, global_batch;
    double gpu_flops;
    double expert_skew;    /* the standard deviation of the log of each expert's load */
    bool is_fully_sharded; /* weights are gathered for every pass, and gradients scattered after each */
    placement placed;
} megatron_plan;

/* The caller has set the job's overhead and iterations. */
status megatron_compile(const megatron_plan *plan, const fabric *net, arena *memory, job *work, message *why);
