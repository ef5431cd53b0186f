#include "tuner/study/plan.h"

#include "common/random.h"
#include "tuner/study/baselines.h"

#include <limits.h>

const int plan_checkpoints[CHECKPOINT_COUNT] = {48, 80, 112, 144, 176, 320, 640, 1280};

/* The most thorough first. */
static const confirmation_plan plans[] = {
    {.checked = 4,
     .check_seeds = 6,
     .finalists = 12,
     .heat_seeds = 6,
     .contenders = 4,
     .final_seeds = 24,
     .verdict_seeds = 32},
    {.checked = 2,
     .check_seeds = 3,
     .finalists = 6,
     .heat_seeds = 3,
     .contenders = 2,
     .final_seeds = 8,
     .verdict_seeds = 12},
    {.checked = 1,
     .check_seeds = 2,
     .finalists = 3,
     .heat_seeds = 2,
     .contenders = 2,
     .final_seeds = 4,
     .verdict_seeds = 6},
};

/* A large job averages over many transfers in one run, so it needs fewer seeds. */
static const double SMALL_RUN_BYTES = 4e9, MEDIUM_RUN_BYTES = 2e10, LARGE_RUN_BYTES = 1e12;

static double run_bytes(const scenario *model)
{
    double bytes = 0;
    for (int j = 0; j < model->job_count; j++)
        bytes += model->jobs[j].run_bytes;
    return bytes;
}

int plan_packet_runs(const confirmation_plan *plan, const scenario *model, int trial_count)
{
    int checked = 1; /* the current settings, here and in each round */
    for (int k = 0; k < CHECKPOINT_COUNT && plan_checkpoints[k] < trial_count; k++)
        checked += plan->checked;
    return checked * plan->check_seeds + (baseline_count(model) + plan->finalists) * plan->heat_seeds +
           (1 + plan->contenders) * (plan->final_seeds - plan->heat_seeds) +
           VERDICT_ATTEMPTS * (SIMPLER_VARIANTS * plan->final_seeds + 2 * plan->verdict_seeds);
}

confirmation_plan plan_confirmation(const scenario *model)
{
    const double budget_bytes = model->tuning.confirm_bytes;
    confirmation_plan plan;
    double needed_bytes = 0;
    for (int i = 0; i < COUNT_OF(plans); i++) {
        plan = plans[i];
        needed_bytes = plan_packet_runs(&plan, model, INT_MAX) * run_bytes(model);
        if (needed_bytes <= (budget_bytes > 0 ? budget_bytes : DEFAULT_CONFIRM_BYTES))
            break;
    }
    plan.least_budget_bytes = needed_bytes / SIM_MAX_PHASES;
    plan.is_on_packets = budget_bytes > 0 && budget_bytes >= plan.least_budget_bytes;
    plan.packet_share = !plan.is_on_packets            ? 0
                        : needed_bytes <= budget_bytes ? 1
                                                       : budget_bytes / needed_bytes;
    return plan;
}

int plan_default_trials(const scenario *model)
{
    const double bytes = run_bytes(model);
    return bytes <= MEDIUM_RUN_BYTES ? 200 : bytes <= LARGE_RUN_BYTES ? 120 : 80;
}

int plan_default_seeds(const scenario *model)
{
    const double bytes = run_bytes(model);
    return bytes <= SMALL_RUN_BYTES ? 8 : bytes <= MEDIUM_RUN_BYTES ? 4 : 2;
}

/* Seeds of a million and up, so that those that people try by hand are fresh too. */
assay plan_fluid_assay(uint64_t study_seed, seed_stream stream, int seed_count)
{
    const uint64_t first = 1000000 * (1 + hash_pair(study_seed, 0) % 1000000) + 10000 * (uint64_t)stream;
    return (assay){{.engine = &sim_fluid_engine, .seed = first}, seed_count};
}

assay plan_confirming_assay(const confirmation_plan *plan, uint64_t study_seed, seed_stream stream,
                            int seed_count)
{
    assay how = plan_fluid_assay(study_seed, stream, seed_count);
    how.options.is_careful = stream >= SEEDS_VERDICT; /* skipping errs in ways that more seeds do not mend */
    if (plan->is_on_packets) {
        how.options.engine = &sim_packet_engine;
        how.options.packet_share = plan->packet_share;
    }
    return how;
}
