/* Each worker's passes. It starts with a backward pass, and waits only for the pieces of the layer ahead. */
#pragma once

#include "models/workloads/data_parallel/tensors.h"

typedef struct worker_passes worker_passes;

/* Every worker begins to compute. NULL when memory runs out. */
worker_passes *workers_start(const training_run *run, const gradient_cut *cut);

/* A gradient that a worker has computed. The tensor is -1 for none. */
typedef struct {
    int worker, tensor, round;
} tensor_offer;

/* Moves the worker on to its next layer, which workers_compute_if_ready then begins. */
tensor_offer workers_end_layer(worker_passes *passes, int number);
void workers_compute_if_ready(worker_passes *passes, int number);

bool workers_have_offered(const worker_passes *passes, tensor_offer offer);

/* An averaged piece that this layer's forward pass needs has reached the worker. */
void workers_deliver(worker_passes *passes, int number, int layer_number);
