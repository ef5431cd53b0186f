/* From trials to advice. Finalists and baselines meet in a heat, the best of them in a final, and the winner,
 * with its needless changes undone, is judged against the current settings on seeds of its own. */
#pragma once

#include "tuner/study/study.h"

/* A gain under this share is not worth a change to a production fabric, however sure it is. */
#define LEAST_GAIN 0.001

typedef struct {
    char name[32];
    int trial;       /* or -1 for a baseline */
    bool is_allowed; /* to be advised */
    sample taken;
    comparison versus_current;
} entrant;

typedef enum {
    VERDICT_CHANGE,
    VERDICT_NOTHING_TO_TRY,
    VERDICT_NO_DIFFERENCE,
    VERDICT_UNSURE,
    VERDICT_SLOWER,
    VERDICT_TOO_SMALL,
    VERDICT_BREAKS_LIMIT,
    VERDICT_STALLS
} verdict_kind;

typedef struct {
    entrant
        heat[MAX_BASELINES + MAX_FINALISTS]; /* the current settings, the other baselines, the finalists */
    int baseline_count, heat_count;

    verdict_kind verdict;
    assay judged_by;
    sample current;                  /* on the verdict's seeds */
    entrant challenger;              /* likewise; it is the advice if the verdict is to change */
    search_estimate fluid_shortfall; /* the share by which the fluid engine understates the current time */
} advice;

status advise(study *self, advice *found, message *why);

/* The verdict alone, on settings that the user chose. */
status advise_on_choice(study *self, const settings *values, advice *found, message *why);

/* Undoes as many of the winner's changes as it can do without. Both are on the final's seeds. */
status simplify(study *self, const sample *current, entrant *winner, message *why);

/* The score, with the excess raised by so many standard errors. */
static inline search_score cautious_score(const comparison *result, double errors)
{
    return (search_score){result->score.objective, result->score.excess + errors * result->excess_error};
}
