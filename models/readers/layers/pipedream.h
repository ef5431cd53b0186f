/* PipeDream's graph.txt: a line for each node, in no order, and an indented line for each edge.
 *
 *     node3 -- Conv2d(...) -- forward_compute_time=F, backward_compute_time=B, ..., parameter_size=P
 *         node3 -- node4
 *
 * Times are in milliseconds and sizes in bytes. */
#pragma once

#include "models/readers/reading.h"

extern const file_format pipedream_format;
