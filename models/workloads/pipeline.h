/* What megatron.c compiles, and the state machine that runs it: stages of blocks, under the 1F1B schedule. */
#pragma once

#include "models/workloads/collectives.h"

enum { GRADIENT_BYTES = 4, WEIGHT_BYTES = 2, ACTIVATION_BYTES = 2 };

/* Experts' parameters are averaged over other groups than the rest, so they have buckets of their own. */
typedef enum { DENSE, EXPERT, PARAMETER_KINDS } parameter_kind;

/* Half a layer, or an end of the model. Parameters are one GPU's. */
typedef struct {
    double forward_s;
    bool has_experts; /* an all-to-all comes before and after its compute, in both passes */
    bool is_reduced;  /* an all-reduce among the tensor ranks ends it, in both passes */
    double parameters_before[PARAMETER_KINDS],
        parameters_through[PARAMETER_KINDS]; /* in the stage, forward */
} model_block;

typedef struct {
    LIST_OF(model_block) blocks;
    double parameters[PARAMETER_KINDS];
    collective tensor_ring, data_rings[PARAMETER_KINDS], dispatch, combine, to_next, to_previous;
} pipeline_stage;

typedef struct {
    pipeline_stage *stages;
    int stage_count, micro_batches;
    bool is_fully_sharded;
    double activation_bytes;         /* of a micro-batch; each tensor rank sends its part */
    double sent_bytes, routed_bytes; /* by one GPU: to the next stage, and in an all-to-all */
} pipeline;

/* The job's description is a pipeline. */
extern const sim_workload pipeline_workload;
