/* The settings that `tune --run` may try on the cluster: promising trials that simulate as safe, each with an
 * order of changing the devices that does too. */
#pragma once

#include "search/shortlist.h"
#include "tuner/measuring/experiment.h"
#include "tuner/tuning/run.h"

typedef struct {
    char name[32];
    int step_count;
    place_id places[MAX_STEPS];
    settings stages[1 + MAX_STEPS]; /* today's, and after each step */
} candidate;

typedef struct {
    shortlist list; /* whose arm 0 is today's */
    candidate of[SHORTLIST_CAPACITY];
} candidate_set;

static inline const settings *candidate_settings(const candidate *each)
{
    return &each->stages[each->step_count];
}

/* The run is of its study, which is finished, and has workers. Each candidate is planned with the experiment.
 */
status candidates_choose(experiment *trial, study_run *run, candidate_set *chosen, message *why);
