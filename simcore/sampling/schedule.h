/* How an operation is cut into segments, which of those are alike, and which are simulated. */
#pragma once

#include "simcore/sampling/state.h"

/* Finds whether a new communicator is critical or minor. */
void schedule_rank(const sampler *self, population *added);

/* For a segment that is about to begin. Each needs the answer of the one before. */
int schedule_steps(const sampler *self, const segment *own);
stratum *schedule_stratum(const sampler *self, const segment *own); /* NULL when memory runs out */
segment_role schedule_role(sampler *self, const segment *own);

/* Whether the segment, or a neighbour under way, is part of a ring whose senders DCQCN has slowed. In a whole
 * run such a ring settles to its slowest link's pace, but each segment starts all its links together. */
bool schedule_meets_restarts(const sampler *self, const segment *own);
