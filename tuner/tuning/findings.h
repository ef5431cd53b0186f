/* What the operator should know beside the verdict. */
#pragma once

#include "tuner/result/notes.h"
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

/* When memory runs out, the arena says so. */
note_list notes_on_study(const scenario *model, const study_findings *all, arena *memory);

/* Those of them that concern a trial which was judged on request. */
note_list notes_on_choice(const scenario *model, const confirmation_plan *plan, const verdict *reached,
                          arena *memory);

/* Whether the value is at an end of its searched range that a device would allow to be widened. */
bool is_on_search_bound(const scenario *model, const settings *values, int entry);
