#include "tuner/tuning/advice.h"

#include <math.h>

/* The better of this verdict and any earlier one stands. */
static status judge(stage_context *self, const proposal *made, int attempt, advice *found, message *why)
{
    verdict reached;
    TRY(verdict_on_steps(self, &made->steps, &made->target.settled, attempt, &reached, why));
    if (rollout_merit(self->model, &reached.steps) < rollout_merit(self->model, &found->reached.steps))
        return STATUS_OK;
    found->judged = *made;
    found->judged.steps.count = reached.steps.count;
    found->reached = reached;
    return STATUS_OK;
}

/* False unless the verdict refused a step though the whole gained for sure. So a study of pure noise has just
 * one chance to pass. */
static bool note_refusals(const verdict *reached, const rollout *proposed, final_round *round)
{
    const objection_kind to_all = reached->to_all.kind;
    if (reached->steps.count == proposed->count ||
        (to_all != NO_OBJECTION && to_all != OBJECTION_BREAKS_LIMIT))
        return false;
    if (reached->refused_step < proposed->count)
        round->refused[round->refused_count++] =
            (refused_step){proposed->of[reached->refused_step].after.taken.values, reached->steps.to_more};
    if (to_all == OBJECTION_BREAKS_LIMIT)
        round->refused[round->refused_count++] =
            (refused_step){reached->challenger.taken.values, reached->to_all};
    return true;
}

static status reach_verdict(stage_context *self, advice *found, message *why)
{
    const scenario *model = self->model;
    proposal made;
    TRY(propose(&found->final, &found->rivals, &made, why));
    TRY(judge(self, &made, 0, found, why));
    if (settings_equal(&made.winner.taken.values, &model->current))
        found->reached.to_all.kind =
            model->tuning.varied_count > 0 ? OBJECTION_NOTHING_TO_TRY : OBJECTION_CANNOT_ACT;
    if (!note_refusals(&found->reached, &made.steps, &found->final))
        return STATUS_OK;
    TRY(propose(&found->final, &found->rivals, &made, why));
    return rollout_expected_merit(model, &made.steps) > rollout_merit(model, &found->judged.steps)
               ? judge(self, &made, 1, found, why)
               : STATUS_OK;
}

/* The final has simulated all of this. */
static status recall_guards(stage_context *self, const trial_set *trials, advice *found, message *why)
{
    const rollout *steps = &found->reached.steps;
    entrant after[MAX_STEPS];
    for (int k = 0; k < steps->count; k++)
        after[k] = steps->of[k].after;
    const yardstick in_full = final_in_full(&found->final);
    for (guard_kind kind = 0; kind < GUARD_KIND_COUNT; kind++) {
        found->guarded_by[kind] = in_full.guarding[kind];
        if (in_full.guarding[kind].seed_count > 0)
            TRY(yardstick_sample_guards(&in_full, kind, after, steps->count, found->guarded[kind],
                                        self->memory, why));
    }
    found->toll = toll_excess(trials->toll, found->final.toll, advice_gain_in_final(found));
    return STATUS_OK;
}

static status compare_engines(stage_context *self, advice *found, message *why)
{
    const sample *current = &found->reached.current.taken;
    if (self->plan.verdict_share == 0)
        return STATUS_OK;
    if (self->plan.verdict_share < 1) {
        found->fluid_shortfall = sample_engine_gap(self->model, current);
        return STATUS_OK;
    }
    sample on_fluid = {.values = self->model->current};
    assay how = found->reached.judged_by;
    how.options.engine = &sim_fluid_engine;
    how.options.packet_share = 0;
    TRY(evaluator_measure(&self->bench, &how, &on_fluid, 1, NULL, self->memory, why));
    found->fluid_shortfall = sample_compare(self->model, current, &on_fluid).gain;
    return STATUS_OK;
}

status advise(stage_context *self, const trial_set *trials, advice *found, message *why)
{
    TRY(competition_run(self, trials, &found->rivals, &found->final, why));
    TRY(reach_verdict(self, found, why));
    if (self->model->tuning.varied_count == 0)
        return STATUS_OK;
    TRY(recall_guards(self, trials, found, why));
    return compare_engines(self, found, why);
}
