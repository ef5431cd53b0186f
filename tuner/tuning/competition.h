/* Finalists and baselines meet in a semifinal, and the best of them in a final. */
#pragma once

#include "tuner/tuning/final.h"
#include "tuner/tuning/trials.h"

/* The current settings first. */
typedef struct {
    int count;
    entrant of[2 + MAX_CONTENDERS];
} contenders;

typedef struct {
    /* The current settings, the other baselines, and the finalists. */
    entrant semifinal[MAX_BASELINES + MAX_FINALISTS];
    int baseline_count, semifinal_count;
    contenders final;
} competition;

/* Runs both, and leaves the final's round open for more. */
status competition_run(stage_context *self, const trial_set *trials, competition *rivals, final_round *round,
                       message *why);

/* The best that is allowed, did not stall and is not among the barred, with its excess raised by `caution`
 * standard errors; or NULL. The first of the barred is the current settings. */
const entrant *best_entrant(const entrant *all, int count, double caution, const entrant *barred,
                            int barred_count);
