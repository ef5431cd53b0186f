/* What each chunk of the model holds, and what its passes compute and send. */
#pragma once

#include "models/workloads/megatron/pipeline.h"

/* The arena tells if memory ran out. */
void chunks_build(pipeline *model, arena *memory);
