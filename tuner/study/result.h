/* Results as JSON: the one form in which they are stored, printed and exported. docs/commands.md lists the
 * fields, which scripts rely on. */
#pragma once

#include "tuner/study/advice.h"

/* `settings`, `metrics`, and for each workload its own metrics and hottest links. */
json_t *encode_sample(const scenario *model, const sample *taken);

json_t *encode_gain(search_estimate gain);

json_t *encode_result(const study *self, const advice *found);

/* A chosen trial's sample, with the current settings' beside it. */
json_t *encode_choice(const study *self, int trial, const verdict *reached);

/* A result from before advice had steps gets one for each place, without a gain of its own. */
status result_add_steps(json_t *result, message *why);

/* Its verdict is `keep`, since nothing has been confirmed yet. */
status unfinished_result(study *self, json_t **result, message *why);
