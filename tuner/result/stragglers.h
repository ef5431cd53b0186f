/* A training job's stragglers over several seeds. */
#pragma once

#include "tuner/result/summary.h"
#include "tuner/samples/comparison.h"

#define ONLY_TIME_COUNTED \
    "Withholding gradients or rebalancing batches changes the training itself. Only time was counted, and not the model's accuracy."

static inline bool changes_training(unsigned remedies)
{
    return remedies & (REMEDY_BIT(REMEDY_WITHHOLD) | REMEDY_BIT(REMEDY_REBALANCE));
}

/* When memory runs out, the arena says so. */
training_summary summarise_training(const job *work, const sample *taken, int job_index, arena *memory);
