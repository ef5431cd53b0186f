/* From what the stages found to the result that is stored. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/study/study.h"
#include "tuner/tuning/findings.h"

/* Both live in the study's memory, which says if it ran out. */
study_result conclude_study(study *self, const study_findings *all);
choice_result conclude_choice(study *self, const confirmation_plan *plan, int trial, const verdict *reached);
