#include "tuner/tuning/advice.h"

#include "tuner/tuning/baselines.h"
#include "tuner/tuning/screening.h"

#include <math.h>

/* Places in the final go to the best under each of these cautions, so that it has bold and
 * safe contenders. */
static const double CAUTION_BY_PLACE[MAX_CONTENDERS] = {0, 1.5, -1.5, 0.5};

/* The winner should keep the limits on other seeds too. But one that only just keeps them goes first if it
 * gains so many times as much; the safe one still has the second turn. */
static const double WINNER_CAUTION = 1, BOLD_ADVANTAGE = 1.25;

enum { PRESETS_TRIED = 3 };

static entrant entrant_of_trial(const trial_set *trials, int number)
{
    entrant entered = {
        .trial = number, .is_allowed = true, .taken.values = trials_settings_of(trials, number)};
    text_format(entered.name, sizeof entered.name, "trial %d", number);
    return entered;
}

static status run_semifinal(stage_context *self, const trial_set *trials, advice *found, message *why)
{
    const scenario *model = self->model;
    found->baseline_count = model->tuning.varied_count > 0 ? baseline_count(model) : 1;
    for (; found->semifinal_count < found->baseline_count; found->semifinal_count++) {
        const baseline each = baseline_at(model, found->semifinal_count);
        entrant *entered = &found->semifinal[found->semifinal_count];
        *entered = (entrant){
            .trial = -1, .is_allowed = baseline_is_allowed(model, &each.values), .taken.values = each.values};
        text_format(entered->name, sizeof entered->name, "%s", each.name);
    }
    int numbers[MAX_FINALISTS];
    for (int i = 0, count = trials_pick(trials, false, self->plan.finalists, numbers); i < count; i++)
        found->semifinal[found->semifinal_count++] = entrant_of_trial(trials, numbers[i]);
    yardstick against;
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.semifinal_seeds);
    TRY(yardstick_open(self, &how, "finalists and baselines", &against, why));
    return yardstick_measure(&against, found->semifinal, found->semifinal_count, why);
}

static bool is_among(const entrant *one, const entrant *others, int count)
{
    for (int i = 0; i < count; i++)
        if (settings_equal(&one->taken.values, &others[i].taken.values))
            return true;
    return false;
}

/* The best that is allowed, did not stall, has less excess than `ceiling` and is not among the barred. */
static const entrant *best_of(const entrant *field, int count, double caution, double ceiling,
                              const entrant *barred, int barred_count)
{
    const entrant *best = NULL;
    search_score best_score = {NAN, 0};
    for (const entrant *each = field; each < field + count; each++) {
        const search_score score = cautious_score(&each->versus_current, caution);
        if (each->is_allowed && score.excess < ceiling && search_score_beats(score, best_score) &&
            !is_among(each, barred, barred_count)) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

/* The fastest trial may owe its gain to the job, and a broken guard to fleet settings that it does not need.
 */
static void add_job_alone(const trial_set *trials, contenders *field)
{
    entrant alone = entrant_of_trial(trials, trials_fastest(trials));
    alone.taken.values = settings_mixed(&trials->model->current, &alone.taken.values, PLACE_JOB);
    if (!is_among(&alone, field->of, field->count))
        field->of[field->count++] = alone;
}

/* Guards are dear, so only those who would get a place meet them, and then on the final's seeds. */
static status pick_contender(advice *found, bool *is_guarded, contenders *field, bool *is_picked,
                             message *why)
{
    for (;;) {
        const entrant *best = best_of(found->semifinal, found->semifinal_count,
                                      CAUTION_BY_PLACE[field->count - 1], INFINITY, field->of, field->count);
        *is_picked = best != NULL;
        if (!best)
            return STATUS_OK;
        const ptrdiff_t index = best - found->semifinal;
        if (is_guarded[index]) {
            field->of[field->count++] = *best;
            return STATUS_OK;
        }
        is_guarded[index] = true;
        TRY(screen(&found->final.against, &found->semifinal[index], 1, SCREEN_QUICKLY, why));
    }
}

static status run_final(stage_context *self, const trial_set *trials, advice *found, contenders *field,
                        message *why)
{
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.final_seeds);
    TRY(yardstick_open(self, &how, "the best finalists", &found->final.against, why));
    bool is_guarded[COUNT_OF(found->semifinal)] = {0};
    *field = (contenders){1, {found->semifinal[0]}};
    for (bool is_picked = true; is_picked && field->count <= self->plan.contenders;)
        TRY(pick_contender(found, is_guarded, field, &is_picked, why));
    add_job_alone(trials, field);
    TRY(yardstick_measure(&found->final.against, field->of, field->count, why));
    TRY(screen(&found->final.against, field->of, field->count, SCREEN_FULLY, why));
    for (const entrant *each = field->of; each < field->of + field->count; each++)
        toll_note(&found->final.toll, self->model, &each->versus_current);
    return STATUS_OK;
}

static const entrant *first_choice(const contenders *field)
{
    const entrant *safe = best_of(field->of, field->count, WINNER_CAUTION, INFINITY, field->of, 1),
                  *bold = best_of(field->of, field->count, 0, INFINITY, field->of, 1);
    if (!safe || !bold)
        return NULL;
    const double safe_gain = is_safe(&safe->versus_current) ? safe->versus_current.gain.mean : 0;
    return is_safe(&bold->versus_current) &&
                   bold->versus_current.gain.mean > BOLD_ADVANTAGE * greater(safe_gain, 0)
               ? bold
               : safe;
}

static const entrant *safer_choice(const contenders *field, const entrant *first)
{
    const double ceiling = cautious_score(&first->versus_current, WINNER_CAUTION).excess;
    const entrant *safer = best_of(field->of, field->count, WINNER_CAUTION, ceiling, field->of, 1);
    const bool needs_gain = keeps_limits(&field->of[0].versus_current);
    return safer && (safer->versus_current.gain.mean >= LEAST_GAIN || !needs_gain) ? safer : NULL;
}

/* The vendors' presets that did best in the semifinal. Returns how many. */
static int best_presets(const scenario *model, const advice *found, const entrant **presets)
{
    entrant taken[1 + PRESETS_TRIED] = {found->semifinal[0]};
    int count = 0;
    for (; count < PRESETS_TRIED; count++) {
        presets[count] =
            best_of(found->semifinal, (int)lesser(1 + baseline_vendor_count(model), found->baseline_count), 0,
                    INFINITY, taken, 1 + count);
        if (!presets[count])
            break;
        taken[1 + count] = *presets[count];
    }
    return count;
}

typedef struct {
    entrant winner;
    simplified target;
    rollout steps;
} proposal;

static status propose(stage_context *self, advice *found, const entrant *winner, proposal *made, message *why)
{
    const entrant *presets[PRESETS_TRIED];
    const int preset_count = best_presets(self->model, found, presets);
    made->winner = *winner;
    TRY(simplify(&found->final, winner, presets, preset_count, &made->target, why));
    return steps_towards(&found->final, &made->target.settled, &made->steps, why);
}

/* Another contender's steps may go further, if it is much faster or the winner's ended short. */
static status propose_best(stage_context *self, advice *found, const contenders *field, const entrant *winner,
                           proposal *made, message *why)
{
    TRY(propose(self, found, winner, made, why));
    contenders tried = {2, {field->of[0], *winner}};
    for (const entrant *next;
         (next = best_of(field->of, field->count, 0, INFINITY, tried.of, tried.count));) {
        const double merit = rollout_merit(self->model, &made->steps);
        const bool may_do_well = made->steps.to_more.kind != NO_OBJECTION && is_safe(&next->versus_current);
        proposal other;
        tried.of[tried.count++] = *next;
        if (next->versus_current.gain.low - 2 * self->model->tuning.worth <=
            greater(merit, 0) * (may_do_well ? 1 : BOLD_ADVANTAGE))
            continue;
        TRY(propose(self, found, next, &other, why));
        if (rollout_merit(self->model, &other.steps) > merit)
            *made = other;
    }
    return STATUS_OK;
}

/* False if no setting of that place can go halfway back. */
static bool soften(const scenario *model, place_id where, settings *values)
{
    bool has_moved = false;
    for (int entry = 0; entry < values->count; entry++)
        if (setting_place(values->entries[entry].key.id) == where)
            has_moved |= move_halfway_back(model, &model->current, entry, values);
    return has_moved;
}

/* After a verdict that refused a step, though the whole gained for sure: a safer contender; or the same one
 * without that step; or, if it was the last and broke a limit, with half of it. So a study of pure noise
 * still has just one chance to pass. */
static status propose_again(stage_context *self, advice *found, const contenders *field, proposal *made,
                            bool *is_made, message *why)
{
    const verdict *reached = &found->reached;
    const objection *refusal = &reached->steps.to_more;
    const bool is_over = reached->to_all.kind == OBJECTION_BREAKS_LIMIT ||
                         (refusal->kind == OBJECTION_BREAKS_LIMIT && reached->to_all.kind == NO_OBJECTION);
    const entrant *safer = is_over ? safer_choice(field, &made->winner) : NULL;
    found->final.is_retrying = true;
    *is_made = safer && (reached->steps.count < made->steps.count || made->steps.count == 0);
    if (*is_made)
        return propose(self, found, safer, made, why);
    settings *values = &made->target.settled.taken.values;
    *is_made = reached->to_all.kind == NO_OBJECTION && reached->steps.count + 1 < made->steps.count;
    if (*is_made)
        *values = settings_mixed(values, &self->model->current, refusal->where);
    else if (is_over && reached->steps.count + 1 == made->steps.count)
        *is_made = soften(self->model, refusal->where, values);
    return *is_made ? steps_towards(&found->final, &made->target.settled, &made->steps, why) : STATUS_OK;
}

static status judge(stage_context *self, const proposal *made, int attempt, advice *found, message *why)
{
    verdict reached;
    TRY(verdict_on_steps(self, &made->steps, &made->target.settled, attempt, &reached, why));
    if (rollout_merit(self->model, &reached.steps) < rollout_merit(self->model, &found->reached.steps))
        return STATUS_OK;
    found->winner = made->winner;
    found->target = made->target;
    found->reached = reached;
    found->gain_in_final =
        reached.steps.count > 0 ? made->steps.of[reached.steps.count - 1].after.versus_current.gain.mean : 0;
    return STATUS_OK;
}

static status reach_verdict(stage_context *self, advice *found, const contenders *field, message *why)
{
    const entrant *winner = first_choice(field);
    proposal made = {.winner = field->of[0], .target.settled = field->of[0]};
    bool is_made;
    if (winner)
        TRY(propose_best(self, found, field, winner, &made, why));
    TRY(judge(self, &made, 0, found, why));
    if (!winner) {
        found->reached.to_all.kind =
            self->model->tuning.varied_count > 0 ? OBJECTION_NOTHING_TO_TRY : OBJECTION_CANNOT_ACT;
        return STATUS_OK;
    }
    TRY(propose_again(self, found, field, &made, &is_made, why));
    return is_made ? judge(self, &made, 1, found, why) : STATUS_OK;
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
    found->toll = toll_excess(trials->toll, found->final.toll, found->gain_in_final);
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
    TRY(run_semifinal(self, trials, found, why));
    TRY(run_final(self, trials, found, &found->field, why));
    TRY(reach_verdict(self, found, &found->field, why));
    if (self->model->tuning.varied_count == 0)
        return STATUS_OK;
    TRY(recall_guards(self, trials, found, why));
    return compare_engines(self, found, why);
}
