#include "tuner/tuning/plan.h"

#include "common/random.h"
#include "simcore/runs/probes.h"
#include "tuner/tuning/baselines.h"

#include <limits.h>
#include <math.h>

const int plan_checkpoints[CHECKPOINT_COUNT] = {48, 80, 112, 144, 176, 320, 640, 1280};

/* The most thorough first. */
static const confirmation_plan plans[] = {
    {.checked = 4,
     .check_seeds = 6,
     .finalists = 12,
     .semifinal_seeds = 6,
     .contenders = 4,
     .final_seeds = 24,
     .verdict_seeds = 32},
    {.checked = 2,
     .check_seeds = 3,
     .finalists = 6,
     .semifinal_seeds = 3,
     .contenders = 2,
     .final_seeds = 8,
     .verdict_seeds = 12},
    {.checked = 1,
     .check_seeds = 2,
     .finalists = 3,
     .semifinal_seeds = 2,
     .contenders = 2,
     .final_seeds = 4,
     .verdict_seeds = 6},
};

/* A large job averages over many transfers in one run, so it needs fewer seeds. */
static const double SMALL_RUN_BYTES = 4e9, MEDIUM_RUN_BYTES = 2e10, LARGE_RUN_BYTES = 1e12;

/* With less on packets, a choice would learn more noise than truth from them. */
static const double LEAST_CHOICE_SHARE = 0.1;

/* The search only has to rank settings, and has so many times the tolerance. The verdict's is this share of
 * the gain, but no gain is worth more than a like share of the study's own. The largest jobs would
 * then run whole, for hours, and keep the study's. */
static const double SEARCH_TOLERANCES = 15, VERDICT_SHARE = 0.2;

/* A verdict has all its seeds for so many samples: the current settings and two steps. */
enum { VERDICT_SAMPLES = 3 };

enum { TRAFFIC_SEEDS_BESIDE_LARGE_JOB = 6 };

static double span_bytes(const scenario *model, job_span jobs)
{
    double bytes = 0;
    for (int j = jobs.first; j < jobs.first + jobs.count; j++)
        bytes += model->jobs[j].run_bytes;
    return bytes;
}

static double run_bytes(const scenario *model)
{
    return span_bytes(model, (job_span){0, model->job_count});
}

int plan_choice_runs(const confirmation_plan *plan, const scenario *model, int trial_count)
{
    int checked = 1; /* the current settings, here and in each round */
    for (int k = 0; k < CHECKPOINT_COUNT && plan_checkpoints[k] < trial_count; k++)
        checked += plan->checked;
    const int orders = plan->is_screening ? 2 : 0;
    const int screening =
        orders * (checked * (plan_half_seeds(plan->check_seeds) + plan->check_seeds) +
                  plan->finalists * (plan_few_seeds(plan->final_seeds) + plan_half_seeds(plan->final_seeds)) +
                  plan->contenders * (plan->final_seeds - plan_few_seeds(plan->final_seeds)));
    return screening + checked * plan->check_seeds +
           (baseline_count(model) + plan->finalists) * plan->semifinal_seeds +
           (1 + plan->contenders) * (plan->final_seeds - plan->semifinal_seeds) +
           (1 + plan->final_samples) * plan->final_seeds;
}

int plan_verdict_runs(const confirmation_plan *plan)
{
    return VERDICT_ATTEMPTS * VERDICT_SAMPLES * plan->verdict_seeds;
}

/* All jobs get the same share, so the one that needs the largest decides. */
static double least_packet_share(const scenario *model)
{
    double share = 0;
    for (const job *work = model->jobs; work < model->jobs + model->job_count; work++)
        if (work->run_bytes > 0)
            share =
                greater(share, sim_least_probe_bytes(&model->net.network, work->run_bytes) / work->run_bytes);
    return share;
}

/* The verdict is served first. */
static void share_budget(const scenario *model, confirmation_plan *plan)
{
    const double verdict_bytes = plan_verdict_runs(plan) * run_bytes(model);
    const double choice_bytes = plan_choice_runs(plan, model, INT_MAX) * run_bytes(model);
    const double given_bytes = model->tuning.confirm_bytes;
    plan->least_budget_bytes = ceil(least_packet_share(model) * verdict_bytes);
    plan->budget_bytes =
        given_bytes >= 0 ? given_bytes : greater(DEFAULT_CONFIRM_BYTES, plan->least_budget_bytes);
    if (plan->budget_bytes == 0 || plan->budget_bytes < plan->least_budget_bytes)
        return;
    const double spare_bytes = plan->budget_bytes - verdict_bytes;
    plan->verdict_share = spare_bytes >= 0 ? 1 : plan->budget_bytes / verdict_bytes;
    plan->choice_share = spare_bytes >= choice_bytes                        ? 1
                         : spare_bytes >= LEAST_CHOICE_SHARE * choice_bytes ? spare_bytes / choice_bytes
                                                                            : 0;
    const double spare_samples = (spare_bytes - choice_bytes) / (plan->final_seeds * run_bytes(model));
    plan->final_samples =
        (int)clamped(LEAST_FINAL_SAMPLES + spare_samples, LEAST_FINAL_SAMPLES, MOST_FINAL_SAMPLES);
    plan->retry_samples =
        (int)clamped(LEAST_FINAL_SAMPLES + spare_samples - MOST_FINAL_SAMPLES, 0, MOST_RETRY_SAMPLES);
}

static bool varies_nics(const scenario *model)
{
    for (int d = 0; d < model->tuning.varied_count; d++)
        if (setting_place(model->current.entries[model->tuning.varied[d].entry].key.id) == PLACE_NICS)
            return true;
    return false;
}

confirmation_plan plan_confirmation(const scenario *model, uint64_t study_seed, double tolerance,
                                    bool has_guards)
{
    const double budget_bytes =
        model->tuning.confirm_bytes > 0 ? model->tuning.confirm_bytes : DEFAULT_CONFIRM_BYTES;
    confirmation_plan plan;
    for (int i = 0; i < COUNT_OF(plans); i++) {
        plan = plans[i];
        plan.is_screening = varies_nics(model) && run_bytes(model) <= MEDIUM_RUN_BYTES;
        plan.final_samples = LEAST_FINAL_SAMPLES;
        if ((plan_choice_runs(&plan, model, INT_MAX) + plan_verdict_runs(&plan)) * run_bytes(model) <=
            budget_bytes)
            break;
    }
    plan.seed = study_seed;
    plan.tolerance = tolerance;
    plan.least_tolerance = run_bytes(model) > LARGE_RUN_BYTES ? tolerance : VERDICT_SHARE * tolerance;
    plan.is_job_large = run_bytes(model) > MEDIUM_RUN_BYTES;
    plan.is_traffic_small = span_bytes(model, model->tuning.guarding[GUARD_TRAFFIC]) <= SMALL_RUN_BYTES;
    for (guard_kind kind = 0; has_guards && kind < GUARD_KIND_COUNT; kind++)
        plan.guarding[kind] = model->tuning.guarding[kind];
    share_budget(model, &plan);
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
    return bytes <= SMALL_RUN_BYTES ? 8 : bytes <= MEDIUM_RUN_BYTES ? 4 : bytes <= LARGE_RUN_BYTES ? 2 : 1;
}

/* Seeds of a million and up, so that those that people try by hand are fresh too. */
assay plan_fluid_assay(const confirmation_plan *plan, seed_stream stream, int seed_count)
{
    const uint64_t first = 1000000 * (1 + hash_pair(plan->seed, 0) % 1000000) + 10000 * (uint64_t)stream;
    const double tolerance = lesser(SEARCH_TOLERANCES * plan->tolerance, MAX_TOLERANCE);
    return (assay){.options = {.engine = &sim_fluid_engine, .seed = first, .tolerance = tolerance},
                   .seed_count = seed_count};
}

static assay on_packets(assay how, double share)
{
    how.options.engine = share > 0 ? &sim_packet_engine : &sim_fluid_engine;
    how.options.packet_share = share;
    return how;
}

assay plan_choosing_assay(const confirmation_plan *plan, seed_stream stream, int seed_count)
{
    return on_packets(plan_fluid_assay(plan, stream, seed_count), plan->choice_share);
}

/* A loss needs no closer look than the study's own tolerance gives. */
assay plan_verdict_assay(const confirmation_plan *plan, int attempt, int step_count, double expected_gain)
{
    const int seed_count =
        (int)lesser(plan->verdict_seeds, VERDICT_SAMPLES * plan->verdict_seeds / (1.0 + step_count));
    assay how = plan_fluid_assay(plan, (seed_stream)(SEEDS_VERDICT + attempt), seed_count);
    how.options.tolerance =
        expected_gain > 0 ? clamped(VERDICT_SHARE * expected_gain, plan->least_tolerance, plan->tolerance)
                          : plan->tolerance;
    return on_packets(how, plan->verdict_share);
}

/* Small traffic runs on packets whole, and in every stage if no checkpoint would correct the fluid engine.
 * The seeds are so few that guards cost a small study less than twice its own runs. */
assay plan_guard_assay(const confirmation_plan *plan, const assay *own, guard_kind kind, bool is_last_word)
{
    const bool is_on_packets = own->options.engine == &sim_packet_engine,
               is_small_traffic = kind == GUARD_TRAFFIC && plan->is_traffic_small;
    const int own_seeds_each = is_small_traffic ? (is_on_packets ? 6 : 8) : (is_on_packets ? 3 : 2);
    assay how = {own->options, (own->seed_count - 1) / own_seeds_each + 1, plan->guarding[kind]};
    if (is_small_traffic)
        how = on_packets(how, is_on_packets || (plan->verdict_share > 0 && plan->choice_share == 0));
    if (plan->is_job_large && is_small_traffic)
        how.seed_count = is_last_word ? TRAFFIC_SEEDS_BESIDE_LARGE_JOB : own->seed_count;
    if (plan->is_job_large && kind == GUARD_OPEN_FACT)
        how.seed_count = is_last_word;
    how.seed_count = how.only.count > 0 ? how.seed_count : 0;
    return how;
}
