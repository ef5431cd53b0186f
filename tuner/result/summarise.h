/* From samples to what is shown of them. A summary points into the scenario, the sample and the arena, which
 * says if memory ran out. */
#pragma once

#include "tuner/result/summary.h"
#include "tuner/runs/sample.h"

sample_summary summarise_sample(const scenario *model, const sample *taken, arena *memory);

/* Without its workloads. */
sample_summary summarise_overall(const scenario *model, const sample *taken, arena *memory);

/* With NaN for what is not finite, and for both ends of an interval that lacks its lower one. No zero has a
 * sign. */
search_estimate summarise_gain(search_estimate gain);
