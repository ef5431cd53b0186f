/* What the operator should know beside the verdict. */
#pragma once

#include "tuner/tuning/advice.h"
#include "tuner/tuning/prospects.h"

/* All that a study has found when it ends. */
typedef struct {
    const confirmation_plan *plan;
    const prospects *known;
    const trial_set *trials;
    int wanted_trial_count;
    const advice *found;
} study_findings;

/* A list of notes, each with a `kind` for scripts and a `text` for people. */
json_t *encode_findings(const scenario *model, const study_findings *all);

/* Those of them that concern a trial which was judged on request. */
json_t *encode_choice_findings(const scenario *model, const confirmation_plan *plan, const verdict *reached);

/* Whether the value is at an end of its searched range that a device would allow to be widened. */
bool is_on_search_bound(const scenario *model, const settings *values, int entry);
