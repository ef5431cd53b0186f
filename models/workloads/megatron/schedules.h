/* The order of each stage's passes, and who sends to whom. */
#pragma once

#include "models/workloads/megatron/pipeline.h"

/* The arena tells if memory ran out. */
void schedules_build(pipeline *model, arena *memory);
