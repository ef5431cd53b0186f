#include "tuner/tuning/verdict.h"

#include "tuner/tuning/final.h"

#include <math.h>

/* The guards and the mixed fleets were tried on the final's seeds, and are not tried again. */
static status judge(stage_context *self, const assay *how, entrant *field, int count, verdict *reached,
                    message *why)
{
    yardstick fresh;
    TRY(yardstick_open(self, how, "the verdict", &fresh, why));
    TRY(yardstick_measure(&fresh, field, count, why));
    for (entrant *each = field; each < field + count; each++)
        if (!settings_equal(&each->taken.values, &self->model->current))
            each->versus_current = sample_judge(self->model, &fresh.current.taken, &each->taken);

    advice_step whole = {.after = field[count - 1], .gain = field[count - 1].versus_current.gain};
    for (place_id where = PLACE_SWITCHES; where < PLACE_COUNT; where++)
        whole.where =
            settings_differ_in(&whole.after.taken.values, &self->model->current, where) ? where : whole.where;
    *reached = (verdict){*how, fresh.current, whole.after,
                         .to_all = step_objection(self->model, &fresh.current, &whole)};
    if (reached->to_all.kind == NO_OBJECTION && !keeps_limits(&whole.after.versus_current))
        reached->to_all.kind = OBJECTION_BREAKS_LIMIT;
    return STATUS_OK;
}

/* Later steps were tried only on top of the earlier ones, so they fall with them. */
static void keep_steps(const scenario *model, const rollout *proposed, const entrant *field, verdict *reached)
{
    rollout *kept = &reached->steps;
    for (kept->to_more = proposed->to_more; kept->count < proposed->count; kept->count++) {
        const entrant *before = verdict_advice(reached);
        advice_step *next = &kept->of[kept->count];
        *next = proposed->of[kept->count];
        next->after = field[kept->count];
        next->gain = sample_judge(model, &before->taken, &next->after.taken).gain;
        const objection found = step_objection(model, before, next);
        if (found.kind != NO_OBJECTION) {
            kept->to_more = found;
            break;
        }
    }
    reached->refused_step = kept->count;
    if (!keeps_limits(&verdict_advice(reached)->versus_current))
        kept->count = 0;
}

status verdict_on_steps(stage_context *self, const rollout *proposed, const entrant *target, int attempt,
                        verdict *reached, message *why)
{
    entrant field[MAX_STEPS] = {*target};
    double least_gain = target->versus_current.gain.mean;
    for (int k = 0; k < proposed->count; k++) {
        field[k] = proposed->of[k].after;
        least_gain = lesser(least_gain, proposed->of[k].gain.mean);
    }
    const int count = proposed->count > 0 ? proposed->count : 1;
    const assay how = plan_verdict_assay(&self->plan, attempt, count, least_gain);
    TRY(judge(self, &how, field, count, reached, why));
    keep_steps(self->model, proposed, field, reached);
    return STATUS_OK;
}

/* On seeds that no attempt has used. The trials' own simulations say what gain to expect. */
status verdict_on_choice(stage_context *self, const settings *values, verdict *reached, message *why)
{
    entrant chosen = {.taken.values = *values};
    final_round round = {0};
    const assay as_trials = plan_fluid_assay(&self->plan, SEEDS_TRIALS, self->seeds_per_trial);
    self->bench.fluid.expected = 2.0 * self->model->job_count * as_trials.seed_count;
    (self->plan.verdict_share > 0 ? &self->bench.packet : &self->bench.fluid)->expected +=
        2.0 * self->model->job_count * self->plan.verdict_seeds;
    TRY(yardstick_open(self, &as_trials, "the trial", &round.against, why));
    TRY(yardstick_measure(&round.against, &chosen, 1, why));
    const assay how = plan_verdict_assay(&self->plan, VERDICT_ATTEMPTS, 1, chosen.versus_current.gain.mean);
    TRY(judge(self, &how, &chosen, 1, reached, why));
    round.against = (yardstick){self, how, .current = reached->current, .memory = self->memory};
    return final_guard(&round, &reached->challenger, why);
}
