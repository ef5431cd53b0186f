/* Data-parallel training: identical workers run layers forward and backward, while gradients are averaged.
 *
 * An iteration is measured from the end of one forward pass to the end of the next. Every gradient is needed
 * by then, so the fabric is empty at both ends and the span holds exactly one iteration's traffic. */
#pragma once

#include "models/workloads/synchronisation.h"

#define LAYER_MAX_S 100.0
#define LAYER_MAX_BYTES 1e12
enum { BYTES_PER_PARAMETER = 4, MAX_LAYERS = 100000 };

typedef struct {
    double gradient_bytes, forward_s, backward_s;
} layer;

typedef LIST_OF(layer) layer_list;

typedef struct {
    layer_list layers; /* in forward order */
    sync_plan sync;
    double compute_scale;
} training_plan;

/* The caller has set the job's framework, overhead and iterations. The layers must outlive the job. */
status training_compile(const training_plan *plan, fabric *net, arena *memory, job *work, message *why);
