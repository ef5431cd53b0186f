/* Jobs together in a sample: each one's own metrics. */
#pragma once

#include "tuner/json/json.h"
#include "tuner/samples/comparison.h"

/* Means over the seeds. The sample must not have stalled. */
member_outcome sample_member_mean(const sample *taken, int job_index, int member);

/* An array with each member's name, weight and metrics, and background traffic's slowdowns by size. */
json_t *encode_members(const scenario *model, const sample *taken, int job_index);
