/* Sentences about a result that the text and the page share. Each is "" if there is nothing to say. */
#pragma once

#include "tuner/result/result.h"

/* How a verdict or a choice was simulated. */
message confirmation_remark(const confirmation_summary *how);

const char *calibration_remark(const study_result *result);

/* For the advice of an earlier release. */
const char *unstaged_remark(const study_result *result);

/* For a sample of several workloads or sizes. */
const char *weighting_remark(const sample_summary *taken);

/* "Remedies applied: relay, withhold.", with `whose` before the colon. */
message remedies_remark(const sample_summary *taken, const char *whose);

/* If a remedy changes the training itself. */
const char *training_remark(const sample_summary *taken);

/* "Stragglers today: worker 2 (compute).". */
message stragglers_remark(const sample_summary *taken);
