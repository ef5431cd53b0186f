/* Results as JSON. docs/commands.md lists the fields, which scripts rely on. */
#pragma once

#include "search/estimate.h"
#include "tuner/json/json.h"
#include "tuner/samples/comparison.h"

/* `settings` and `metrics`. */
json_t *encode_measured(const scenario *model, const sample *taken);

/* `settings`, `metrics`, and for each workload its own metrics and hottest links. */
json_t *encode_sample(const scenario *model, const sample *taken);

json_t *encode_gain(search_estimate gain);

/* A result from before advice had steps gets one for each place, without a gain of its own. */
status result_add_steps(json_t *result, message *why);
