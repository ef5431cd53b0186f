/* A trial that the user prefers to the advice, as another trade-off. */
#pragma once

#include "tuner/json/json.h"
#include "tuner/study/history.h"

/* Refuses a trial that does not exist, or has no result. */
status choice_read(study *self, int trial, trial_row *row, message *why);

/* What a confirmation on request, or else the study's semifinal, made of a trial: an object with `settings`,
 * `gain`, `within_limits` and `confirmed`. NULL if there was neither; else the caller owns it. Without the
 * study's result, the semifinal is not looked at. */
status choice_find(study *self, const json_t *study_result, int trial, json_t **found, message *why);
