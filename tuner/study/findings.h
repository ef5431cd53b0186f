/* What the operator should know beside the verdict. */
#pragma once

#include "tuner/study/advice.h"

/* How a verdict or a choice was simulated, as a sentence; "" if it was not. */
message confirmation_remark(const json_t *result);

/* For a sample of several workloads or sizes; else "". */
const char *weighting_remark(const json_t *taken);

/* Whether a result's scenario was calibrated, as a sentence. */
const char *calibration_remark(const json_t *result);

/* Whether the finalists and baselines of a result ran on packets. */
bool semifinal_was_on_packets(const json_t *result);

/* A list of notes, each with a `kind` for scripts and a `text` for people. */
json_t *encode_findings(const study *self, const advice *found);

/* Those of them that concern a trial which was judged on request. */
json_t *encode_choice_findings(const study *self, const verdict *reached);

/* Whether the value is at an end of its searched range that a device would allow to be widened. */
bool is_on_search_bound(const scenario *model, const settings *values, int entry);
