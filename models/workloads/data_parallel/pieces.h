/* A piece's way. It starts when there is credit; each worker prepares its part and gives it, itself or
 * through a helper; the parts are averaged; and the result goes to each worker that has a part in the next
 * round. */
#pragma once

#include "models/workloads/data_parallel/workers.h"

typedef struct piece_flow piece_flow;

/* NULL when memory runs out. */
piece_flow *pieces_open(const training_run *run, const gradient_cut *cut, worker_passes *passes);

void pieces_offer(piece_flow *flow, tensor_offer offer);

/* Any news but LAYER_COMPUTED. */
void pieces_hear(piece_flow *flow, news heard);

/* Starts what the credit allows. Call it after either of those. */
void pieces_start(piece_flow *flow);
