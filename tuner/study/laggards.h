/* A training job's stragglers over several seeds, as JSON. */
#pragma once

#include "tuner/json.h"
#include "tuner/study/sample.h"

#define ONLY_TIME_COUNTED \
    "Withholding gradients or rebalancing batches changes the training itself. Only time was counted, and not the model's accuracy."

static inline bool changes_training(unsigned remedies)
{
    return remedies & (REMEDY_BIT(REMEDY_WITHHOLD) | REMEDY_BIT(REMEDY_REBALANCE));
}

/* `stragglers`: those named on at least half of the seeds. `remedies`: those applied on any. And
 * `changes_training`. */
json_t *encode_laggards(const job *work, const sample *taken, int job_index);
