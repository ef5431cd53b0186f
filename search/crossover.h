/* Comparing two arms on something that drifts. A round measures both, one straight after the other. */
#pragma once

#include "search/estimate.h"
#include "search/search.h"

/* 0 or 1: the arm of a run. It is the Thue-Morse sequence, 01 10 10 01 10 01 01 10, in which two rounds
 * cancel a straight drift and four a bending one. */
static inline int crossover_arm(int run)
{
    return __builtin_parity((unsigned)run) ? 1 : 0;
}

/* Arm 1 less arm 0, from [2 * round_count] values in the order of the runs. There is at least one round. */
search_estimate crossover_estimate(const double *values, int round_count);
