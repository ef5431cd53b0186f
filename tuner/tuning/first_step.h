/* The fastest settings often change both switches and NICs, and have no safe order. So some trials come from
 * a second search, which leaves the switches as they are. It is smaller, it has no order to find, and
 * screening has already tried a point of it for each promising trial. */
#pragma once

#include "db/studies.h"
#include "tuner/tuning/trials.h"

typedef struct {
    search_space space;
    int dimensions[SEARCH_MAX_DIMENSIONS]; /* each parameter's among the trials' */
    search *optimiser;                     /* NULL unless `bayes` varies the switches */
} first_step_search;

/* The caller destroys the optimiser. */
status first_step_open(first_step_search *self, const trial_set *trials, const study_record *record,
                       message *why);

/* Proposes the trial after `pending_count` that have no score yet, if that one is its turn. */
status first_step_ask(first_step_search *self, const trial_set *trials, int pending_count, arena *scratch,
                      settings *values, bool *found, message *why);
