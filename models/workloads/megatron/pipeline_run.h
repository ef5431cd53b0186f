/* The state machine of a pipeline. An iteration runs from one optimiser step to the next. That step waits for
 * every stage's gradients, so the fabric is empty at both ends. The first iteration has its weights already.
 */
#pragma once

#include "models/workloads/megatron/pipeline.h"

/* The job's description is a pipeline. */
extern const sim_workload pipeline_workload;
