/* The last word, on seeds that played no part in any choice. */
#pragma once

#include "tuner/tuning/rollout.h"

typedef struct {
    assay judged_by;
    entrant current;
    entrant challenger; /* all the steps that were proposed; or without any, the settings that had none */
    objection to_all;   /* why the challenger would not be advised even in one step, if so */
    rollout steps;      /* those that passed. With none, the verdict is to keep */
    int refused_step;   /* the first that did not pass, or the number that were proposed */
} verdict;

status verdict_on_steps(stage_context *self, const rollout *proposed, const entrant *target, int attempt,
                        verdict *reached, message *why);

/* On settings that the user chose, as a whole. */
status verdict_on_choice(stage_context *self, const settings *values, verdict *reached, message *why);

static inline const entrant *verdict_advice(const verdict *reached)
{
    return rollout_end(&reached->steps, &reached->current);
}
