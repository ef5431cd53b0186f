/* A transformer under tensor, context, expert, data and pipeline parallelism, as Megatron-LM or FSDP runs it.
 * All the GPUs of a pipeline stage keep in step: each operation is one for the whole stage. */
#pragma once

#include "models/workloads/megatron/plan.h"

/* The caller has set the job's overhead and iterations. */
status megatron_compile(const megatron_plan *plan, const fabric *net, arena *memory, job *work, message *why);
