/* PipeDream's graph.txt: a line for each node, in no order, and an indented line for each edge.
 *
 *     node3 -- Conv2d(...) -- forward_compute_time=F, backward_compute_time=B, ..., parameter_size=P
 *         node3 -- node4
 *
 * Times are in milliseconds and sizes in bytes. */
#pragma once

#include "models/readers/reading.h"
#include "models/workloads/data_parallel/plan.h"

extern const file_format pipedream_format;

/* Appends the layers in forward order. */
status pipedream_read(const text_file *file, reading *found, layer_list *layers, message *why);
