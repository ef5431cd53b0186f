/* From trials to advice. Finalists and baselines meet in a semifinal, and the best of them in a final. The
 * winner loses its needless changes and is put in steps, which a verdict then judges. */
#pragma once

#include "tuner/tuning/simplify.h"
#include "tuner/tuning/trials.h"
#include "tuner/tuning/verdict.h"

/* The current settings first. */
typedef struct {
    int count;
    entrant of[2 + MAX_CONTENDERS];
} contenders;

typedef struct {
    entrant semifinal[MAX_BASELINES +
                      MAX_FINALISTS]; /* the current settings, the other baselines, the finalists */
    int baseline_count, semifinal_count;

    final_round final;
    contenders field; /* of the final */
    entrant winner;   /* of the final, that the advice came from */
    simplified target;
    verdict reached;
    double gain_in_final; /* of the steps that the verdict kept */

    assay guarded_by[GUARD_KIND_COUNT];
    sample guarded[GUARD_KIND_COUNT][1 + MAX_STEPS]; /* today, and after each step */
    guard_toll toll;                                 /* the gains that guards barred, over the advice's */
    search_estimate fluid_shortfall; /* the share by which the fluid engine understates the current time */
} advice;

status advise(stage_context *self, const trial_set *trials, advice *found, message *why);
