/* From trials to advice: a semifinal, a final, steps towards the winner, and a verdict on them. */
#pragma once

#include "tuner/tuning/proposal.h"
#include "tuner/tuning/verdict.h"

typedef struct {
    competition rivals;
    final_round final;
    proposal judged; /* with only the steps that the verdict kept, as the final saw them */
    verdict reached;

    assay guarded_by[GUARD_KIND_COUNT];
    sample guarded[GUARD_KIND_COUNT][1 + MAX_STEPS]; /* today, and after each step */
    guard_toll toll;                                 /* the gains that guards barred, over the advice's */
    search_estimate fluid_shortfall; /* the share by which the fluid engine understates the current time */
} advice;

status advise(stage_context *self, const trial_set *trials, advice *found, message *why);

static inline double advice_gain_in_final(const advice *found)
{
    const rollout *kept = &found->judged.steps;
    return kept->count > 0 ? kept->of[kept->count - 1].after.versus_current.gain.mean : 0;
}
