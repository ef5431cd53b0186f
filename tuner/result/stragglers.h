/* A training job's stragglers over several seeds, as JSON. */
#pragma once

#include "tuner/json/json.h"
#include "tuner/samples/comparison.h"

#define ONLY_TIME_COUNTED \
    "Withholding gradients or rebalancing batches changes the training itself. Only time was counted, and not the model's accuracy."

static inline bool changes_training(unsigned remedies)
{
    return remedies & (REMEDY_BIT(REMEDY_WITHHOLD) | REMEDY_BIT(REMEDY_REBALANCE));
}

/* `stragglers`: those named on at least half of the seeds. `remedies`: those applied on any. And
 * `changes_training`. */
json_t *encode_stragglers(const job *work, const sample *taken, int job_index);

/* Of an encoded sample: "Remedies applied: relay, withhold.", with `whose` before the colon; or "". */
message remedies_remark(const json_t *taken, const char *whose);

/* Likewise ONLY_TIME_COUNTED, or "". */
const char *training_remark(const json_t *taken);

/* Likewise "Stragglers today: worker 2 (compute).", or "". */
message stragglers_remark(const json_t *taken);
