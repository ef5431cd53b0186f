/* How much a study simulates at each stage, and on which seeds. It follows from the scenario alone, and not
 * from the number of trials, so that a study that is extended has done what a longer one would have. */
#pragma once

#include "tuner/samples/evaluator.h"

/* The trial counts after which the best trials so far are checked on packets. */
enum { CHECKPOINT_COUNT = 8 };
extern const int plan_checkpoints[CHECKPOINT_COUNT];

enum { MAX_CHECKED = 4, MAX_FINALISTS = 12, MAX_CONTENDERS = 4, MAX_BASELINES = 16 };
enum { SIMPLER_VARIANTS = 2, VERDICT_ATTEMPTS = 2 };
enum { LEAST_FINAL_SAMPLES = 10, MOST_FINAL_SAMPLES = 32, MOST_RETRY_SAMPLES = 12 };

typedef struct {
    int checked, check_seeds;       /* at each checkpoint */
    int finalists, semifinal_seeds; /* the semifinal: finalists and baselines */
    int contenders, final_seeds;    /* the final: the best of the semifinal */
    int final_samples;              /* more on the final's seeds, for simpler settings and for steps */
    int retry_samples;              /* more of those, after a verdict that refused a step */
    int verdict_seeds;              /* the steps against the current settings */

    /* The shares of each run's bytes that go to the packet engine. With none for the choice there are no
     * checkpoints, and with none for the verdict the advice is unconfirmed. */
    double choice_share, verdict_share;
    double budget_bytes, least_budget_bytes; /* the latter would allow any confirmation */
    uint64_t seed;
    double tolerance;
    double least_tolerance; /* the verdict's */

    /* Guards come on top of the budget. Those that are as large as a large job run only at the end. */
    job_span guarding[GUARD_KIND_COUNT];
    bool is_job_large, is_traffic_small;
    bool is_screening; /* it can afford to ask of each trial whether its NICs' change could be rolled out */
} confirmation_plan;

confirmation_plan plan_confirmation(const scenario *model, uint64_t study_seed, double tolerance,
                                    bool has_guards);

/* The most simulations of each job from the checkpoints to the steps, in a study of so many trials; and in
 * the verdict. */
int plan_choice_runs(const confirmation_plan *plan, const scenario *model, int trial_count);
int plan_verdict_runs(const confirmation_plan *plan);

/* For what is simulated beside a sample of so many seeds. */
static inline int plan_few_seeds(int seed_count)
{
    return (seed_count + 3) / 4;
}

static inline int plan_half_seeds(int seed_count)
{
    return (seed_count + 1) / 2;
}

/* The least budget that confirms anything, with room for a message to round it down. */
static inline double plan_budget_to_ask_bytes(const confirmation_plan *plan)
{
    return 1.001 * plan->least_budget_bytes;
}

int plan_default_trials(const scenario *model);
int plan_default_seeds(const scenario *model);

/* No two stages share a seed. The verdict has a stream for each attempt. */
typedef enum { SEEDS_TRIALS, SEEDS_CHECKS, SEEDS_CHOICE, SEEDS_VERDICT } seed_stream;

assay plan_fluid_assay(const confirmation_plan *plan, seed_stream stream, int seed_count);

/* On packets, if the plan allows. */
assay plan_choosing_assay(const confirmation_plan *plan, seed_stream stream, int seed_count);

/* Likewise, with a tolerance well under the least gain that it is to judge. Many steps get fewer seeds. */
assay plan_verdict_assay(const confirmation_plan *plan, int attempt, int step_count, double expected_gain);

/* For the guards that go with a sample of the scenario's own jobs. It has no seeds if they are left out. */
assay plan_guard_assay(const confirmation_plan *plan, const assay *own, guard_kind kind, bool is_last_word);
