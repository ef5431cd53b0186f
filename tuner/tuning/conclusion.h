/* From what the stages found to the result that is stored. */
#pragma once

#include "tuner/study/study.h"
#include "tuner/tuning/findings.h"

json_t *encode_result(const study *self, const study_findings *all);

/* A chosen trial's sample, with the current settings' beside it. */
json_t *encode_choice(const study *self, const confirmation_plan *plan, int trial, const verdict *reached);
