/* Staggered turns, as a scheduler that has profiled its workers would deal them. The slowest go first, since
 * they have the longest way to go. But that can bring all back at once, so among a few workers the order is
 * then improved on a plain model: each in turn pulls the whole model, computes, and pushes when the servers
 * are free. */
#pragma once

#include "models/workloads/data_parallel/run.h"

/* Each worker's turn; NULL when memory runs out. */
const int *turns_deal(const training_run *run);
