/* Estimates from operations that are only roughly alike: in other company, or of another communicator. */
#pragma once

#include "simcore/sampling/state.h"

/* Where a rough time will do, a segment that needs a sample may go without, for as long as all such since the
 * last could be off by twice their length and stay within one jump's error. True if the segment may be
 * projected. */
bool borrow_estimate(sampler *self, const segment *own, double error_ps);
