#include "tuner/study/advice.h"

#include "tuner/study/baselines.h"

#include <math.h>

/* Places in the final go to the best under each of these cautions, so that it has bold and
 * safe contenders. */
static const double CAUTION_BY_PLACE[MAX_CONTENDERS] = {0, 1.5, -0.5, 0.5};

/* The winner should keep the limits on other seeds too. But one that only just keeps them goes first if it
 * gains so many times as much; the safe one still has the second turn. */
static const double WINNER_CAUTION = 1, BOLD_ADVANTAGE = 1.25;

/* Entrant 0 is the current settings. */
static status race(study *self, const assay *how, entrant *field, int count, message *why)
{
    sample *samples = ARENA_NEW(&self->memory, sample, count);
    if (!samples)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < count; i++)
        samples[i].values = field[i].taken.values;
    TRY(lab_measure(&self->bench, how, samples, count, NULL, &self->memory, why));
    if (samples[0].stall)
        return FAIL(STATUS_STALLED, why,
                    "there is nothing to compare with, since the current settings stall: %s",
                    samples[0].stall);
    for (int i = 0; i < count; i++) {
        field[i].taken = samples[i];
        field[i].versus_current = sample_compare(&self->model, &samples[0], &samples[i]);
    }
    return STATUS_OK;
}

static void begin_stage(study *self, const char *activity)
{
    text_format(self->bench.activity, sizeof self->bench.activity, "%s", activity);
}

static status run_heat(study *self, advice *found, message *why)
{
    const scenario *model = &self->model;
    found->baseline_count = baseline_count(model);
    for (; found->heat_count < found->baseline_count; found->heat_count++) {
        const baseline each = baseline_at(model, found->heat_count);
        entrant *entered = &found->heat[found->heat_count];
        *entered = (entrant){
            .trial = -1, .is_allowed = baseline_is_allowed(model, &each.values), .taken.values = each.values};
        text_format(entered->name, sizeof entered->name, "%s", each.name);
    }
    int numbers[MAX_FINALISTS];
    for (int i = 0, count = trials_pick(&self->trials, false, self->plan.finalists, numbers); i < count;
         i++) {
        entrant *entered = &found->heat[found->heat_count++];
        *entered = (entrant){.trial = numbers[i],
                             .is_allowed = true,
                             .taken.values = trials_settings_of(&self->trials, numbers[i])};
        text_format(entered->name, sizeof entered->name, "trial %d", numbers[i]);
    }
    begin_stage(self, "finalists and baselines");
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.heat_seeds);
    return race(self, &how, found->heat, found->heat_count, why);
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

static status run_final(study *self, const advice *found, entrant *field, int *count, message *why)
{
    field[0] = found->heat[0];
    for (*count = 1; *count <= self->plan.contenders; ++*count) {
        const entrant *next =
            best_of(found->heat, found->heat_count, CAUTION_BY_PLACE[*count - 1], INFINITY, field, *count);
        if (!next)
            break;
        field[*count] = *next;
    }
    begin_stage(self, "the best finalists");
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.final_seeds);
    return race(self, &how, field, *count, why);
}

static verdict_kind verdict_on(const entrant *challenger, const sample *current)
{
    const comparison *result = &challenger->versus_current;
    if (challenger->taken.stall)
        return VERDICT_STALLS;
    if (settings_equal(&challenger->taken.values, &current->values) ||
        (result->gain.low == 0 && result->gain.high == 0))
        return VERDICT_NO_DIFFERENCE;
    if (result->gain.low <= 0)
        return result->gain.high < 0 ? VERDICT_SLOWER : VERDICT_UNSURE;
    if (result->gain.mean < LEAST_GAIN)
        return VERDICT_TOO_SMALL;
    return keeps_limits(result) ? VERDICT_CHANGE : VERDICT_BREAKS_LIMIT;
}

static status judge(study *self, const entrant *current, const entrant *challenger, int attempt,
                    advice *found, message *why)
{
    entrant pair[2] = {*current, *challenger};
    const bool are_same = is_among(challenger, current, 1);
    begin_stage(self, "the verdict");
    found->judged_by = plan_verdict_assay(&self->plan, attempt, challenger->versus_current.gain.mean);
    TRY(race(self, &found->judged_by, pair, are_same ? 1 : 2, why));
    if (!are_same)
        pair[1].versus_current = sample_judge(&self->model, &pair[0].taken, &pair[1].taken);
    found->current = pair[0].taken;
    found->challenger = pair[are_same ? 0 : 1];
    found->verdict = verdict_on(&found->challenger, &found->current);
    return STATUS_OK;
}

static const entrant *first_choice(const entrant *field, int count)
{
    const entrant *safe = best_of(field, count, WINNER_CAUTION, INFINITY, field, 1),
                  *bold = best_of(field, count, 0, INFINITY, field, 1);
    if (!safe || !bold)
        return NULL;
    const double safe_gain = keeps_limits(&safe->versus_current) ? safe->versus_current.gain.mean : 0;
    return keeps_limits(&bold->versus_current) &&
                   bold->versus_current.gain.mean > BOLD_ADVANTAGE * greater(safe_gain, 0)
               ? bold
               : safe;
}

static const entrant *second_choice(const entrant *field, int count, const entrant *first)
{
    const entrant *safer = best_of(field, count, WINNER_CAUTION,
                                   cautious_score(&first->versus_current, WINNER_CAUTION).excess, field, 1);
    return safer && safer->versus_current.gain.mean >= LEAST_GAIN ? safer : NULL;
}

static status compare_engines(study *self, advice *found, message *why)
{
    if (self->plan.verdict_share == 0)
        return STATUS_OK;
    if (self->plan.verdict_share < 1) {
        found->fluid_shortfall = sample_engine_gap(&self->model, &found->current);
        return STATUS_OK;
    }
    sample on_fluid = {.values = self->model.current};
    assay how = found->judged_by;
    how.options.engine = &sim_fluid_engine;
    how.options.packet_share = 0;
    TRY(lab_measure(&self->bench, &how, &on_fluid, 1, NULL, &self->memory, why));
    found->fluid_shortfall = sample_compare(&self->model, &found->current, &on_fluid).gain;
    return STATUS_OK;
}

/* A safer contender gets a turn only after a sure gain that broke a limit. So a study of pure noise still has
 * just one chance to pass. */
status advise(study *self, advice *found, message *why)
{
    entrant field[1 + MAX_CONTENDERS];
    int count;
    TRY(run_heat(self, found, why));
    TRY(run_final(self, found, field, &count, why));

    const entrant *winner = first_choice(field, count);
    if (!winner) {
        TRY(judge(self, &field[0], &field[0], 0, found, why));
        found->verdict = VERDICT_NOTHING_TO_TRY;
    }
    for (int attempt = 0; winner && attempt < VERDICT_ATTEMPTS; attempt++) {
        entrant simpler = *winner;
        TRY(simplify(self, &field[0].taken, &simpler, why));
        TRY(judge(self, &field[0], &simpler, attempt, found, why));
        if (found->verdict != VERDICT_BREAKS_LIMIT)
            break;
        winner = second_choice(field, count, winner);
    }
    return compare_engines(self, found, why);
}

/* On seeds that no attempt has used. The trials' own simulations say what gain to expect. */
status advise_on_choice(study *self, const settings *values, advice *found, message *why)
{
    entrant pair[2] = {{.taken.values = self->model.current}, {.taken.values = *values}};
    const assay as_trials = plan_fluid_assay(&self->plan, SEEDS_TRIALS, self->record.seeds_per_trial);
    self->bench.fluid.expected = 2.0 * self->model.job_count * as_trials.seed_count;
    (self->plan.verdict_share > 0 ? &self->bench.packet : &self->bench.fluid)->expected +=
        2.0 * self->model.job_count * self->plan.verdict_seeds;
    begin_stage(self, "the trial");
    TRY(race(self, &as_trials, pair, 2, why));
    return judge(self, &pair[0], &pair[1], VERDICT_ATTEMPTS, found, why);
}
