/* A trial that the user prefers to the advice, as another trade-off. */
#pragma once

#include "tuner/result/result.h"
#include "tuner/study/history.h"

/* Refuses a trial that does not exist, or has no result. */
status choice_read(study *self, int trial, trial_row *row, message *why);

/* What a confirmation on request, or else the study's semifinal, made of a trial; NULL if there was neither.
 * The semifinal gives only its settings, metrics and gain, and whether it is confirmed and within the limits.
 * It is not looked at if `result` is NULL. */
status choice_find(study *self, const study_result *result, int trial, const choice_result **found,
                   message *why);
