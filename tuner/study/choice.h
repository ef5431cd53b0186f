/* A trial that the user prefers to the advice, as another trade-off. */
#pragma once

#include "tuner/study/study.h"

/* Refuses a trial that does not exist, or has no result. */
status choice_check(study *self, int trial, message *why);

/* Judges the trial against the current settings as a verdict would, and stores the result, which the caller
 * owns. The study must be claimed. */
status choice_confirm(study *self, int trial, json_t **result, message *why);

/* What a confirmation on request, or else the study's semifinal, made of a trial: an object with `settings`,
 * `gain`, `within_limits` and `confirmed`. NULL if there was neither; else the caller owns it. Without the
 * study's result, the semifinal is not looked at. */
status choice_find(study *self, const json_t *study_result, int trial, json_t **found, message *why);
