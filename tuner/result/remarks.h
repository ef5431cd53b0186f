/* Sentences about a result that the text and the page share. */
#pragma once

#include "tuner/json/json.h"

/* How a verdict or a choice was simulated, as a sentence; "" if it was not. */
message confirmation_remark(const json_t *result);

/* For a sample of several workloads or sizes; else "". */
const char *weighting_remark(const json_t *taken);

/* Whether a result's scenario was calibrated, as a sentence. */
const char *calibration_remark(const json_t *result);

/* Whether the finalists and baselines of a result ran on packets. */
bool semifinal_was_on_packets(const json_t *result);
