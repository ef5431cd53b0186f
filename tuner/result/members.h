/* Jobs together in a sample: each one's own metrics. */
#pragma once

#include "tuner/result/summary.h"
#include "tuner/samples/comparison.h"

/* Means over the seeds. The sample must not have stalled. */
member_outcome sample_member_mean(const sample *taken, int job_index, int member);

/* None unless the job is of jobs together. When memory runs out, the arena says so. */
member_summaries summarise_members(const scenario *model, const sample *taken, int job_index, arena *memory);
