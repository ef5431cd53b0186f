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
    bool is_on_packets;          /* else there are no checkpoints, and the rest runs on the fluid engine */
    double packet_share;         /* of each run's bytes */
    double least_budget_bytes;   /* that would allow any confirmation */
} confirmation_plan;

confirmation_plan plan_confirmation(const scenario *model);

/* The most simulations of each job that the plan puts on packets, in a study of so many trials. */
int plan_packet_runs(const confirmation_plan *plan, const scenario *model, int trial_count);

int plan_default_trials(const scenario *model);
int plan_default_seeds(const scenario *model);

/* No two stages share a seed. The verdict has a stream for each attempt. */
typedef enum { SEEDS_TRIALS, SEEDS_CHECKS, SEEDS_CHOICE, SEEDS_VERDICT } seed_stream;

assay plan_fluid_assay(uint64_t study_seed, seed_stream stream, int seed_count);

/* On packets, if the plan allows. */
assay plan_confirming_assay(const confirmation_plan *plan, uint64_t study_seed, seed_stream stream,
                            int seed_count);
