/* How much a study simulates at each stage, and on which seeds. It follows from the scenario alone, and not
 * from the number of trials, so that a study that is extended has done what a longer one would have. */
#pragma once

#include "tuner/study/lab.h"

/* The trial counts after which the best trials so far are checked on packets. */
enum { CHECKPOINT_COUNT = 8 };
extern const int plan_checkpoints[CHECKPOINT_COUNT];

enum { MAX_CHECKED = 4, MAX_FINALISTS = 12, MAX_CONTENDERS = 4, MAX_BASELINES = 16 };
enum { SIMPLER_VARIANTS = 2, VERDICT_ATTEMPTS = 2 };

typedef struct {
    int checked, check_seeds;    /* at each checkpoint */
    int finalists, heat_seeds;   /* the heat: finalists and baselines */
    int contenders, final_seeds; /* the final: the best of the heat */
    int verdict_seeds;           /* the winner against the current settings */

    /* The shares of each run's bytes that go to the packet engine. With none for the choice there are no
     * checkpoints, and with none for the verdict the advice is unconfirmed. */
    double choice_share, verdict_share;
    double budget_bytes, least_budget_bytes; /* the latter would allow any confirmation */
    uint64_t seed;
    double tolerance;
} confirmation_plan;

confirmation_plan plan_confirmation(const scenario *model, uint64_t study_seed, double tolerance);

/* The most simulations of each job from the checkpoints to the undoing, in a study of so many trials; and in
 * the verdict. */
int plan_choice_runs(const confirmation_plan *plan, const scenario *model, int trial_count);
int plan_verdict_runs(const confirmation_plan *plan);

int plan_default_trials(const scenario *model);
int plan_default_seeds(const scenario *model);

/* No two stages share a seed. The verdict has a stream for each attempt. */
typedef enum { SEEDS_TRIALS, SEEDS_CHECKS, SEEDS_CHOICE, SEEDS_VERDICT } seed_stream;

assay plan_fluid_assay(const confirmation_plan *plan, seed_stream stream, int seed_count);

/* On packets, if the plan allows. */
assay plan_choosing_assay(const confirmation_plan *plan, seed_stream stream, int seed_count);

/* Likewise, with a tolerance well under the gain that it is to judge. */
assay plan_verdict_assay(const confirmation_plan *plan, int attempt, double expected_gain);
