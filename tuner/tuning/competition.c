#include "tuner/tuning/competition.h"

#include "tuner/tuning/baselines.h"
#include "tuner/tuning/screening.h"

#include <math.h>

/* Places in the final go to the best under each of these cautions, so that it has bold and
 * safe contenders. */
static const double CAUTION_BY_PLACE[MAX_CONTENDERS] = {0, 1.5, -1.5, 0.5};

static entrant entrant_of_trial(const trial_set *trials, int number)
{
    entrant entered = {
        .trial = number, .is_allowed = true, .taken.values = trials_settings_of(trials, number)};
    text_format(entered.name, sizeof entered.name, "trial %d", number);
    return entered;
}

static status run_semifinal(stage_context *self, const trial_set *trials, competition *rivals, message *why)
{
    const scenario *model = self->model;
    rivals->baseline_count = model->tuning.varied_count > 0 ? baseline_count(model) : 1;
    for (; rivals->semifinal_count < rivals->baseline_count; rivals->semifinal_count++) {
        const baseline each = baseline_at(model, rivals->semifinal_count);
        entrant *entered = &rivals->semifinal[rivals->semifinal_count];
        *entered = (entrant){
            .trial = -1, .is_allowed = baseline_is_allowed(model, &each.values), .taken.values = each.values};
        text_format(entered->name, sizeof entered->name, "%s", each.name);
    }
    int numbers[MAX_FINALISTS];
    for (int i = 0, count = trials_pick(trials, false, self->plan.finalists, numbers); i < count; i++)
        rivals->semifinal[rivals->semifinal_count++] = entrant_of_trial(trials, numbers[i]);
    yardstick against;
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.semifinal_seeds);
    TRY(yardstick_open(self, &how, "finalists and baselines", &against, why));
    return yardstick_measure(&against, rivals->semifinal, rivals->semifinal_count, why);
}

static bool is_among(const entrant *one, const entrant *others, int count)
{
    for (int i = 0; i < count; i++)
        if (settings_equal(&one->taken.values, &others[i].taken.values))
            return true;
    return false;
}

const entrant *best_entrant(const entrant *all, int count, double caution, const entrant *barred,
                            int barred_count)
{
    const entrant *best = NULL;
    search_score best_score = {NAN, 0};
    for (const entrant *each = all; each < all + count; each++) {
        const search_score score = score_for_picking(cautious_score(&each->versus_current, caution),
                                                     keeps_limits(&barred->versus_current));
        if (each->is_allowed && search_score_beats(score, best_score) &&
            !is_among(each, barred, barred_count)) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

/* The fastest trial may owe its gain to the job, and a broken guard to fleet settings that it does not need.
 */
static void add_job_alone(const trial_set *trials, contenders *final)
{
    entrant alone = entrant_of_trial(trials, trials_fastest(trials));
    alone.taken.values = settings_mixed(&trials->model->current, &alone.taken.values, PLACE_JOB);
    if (!is_among(&alone, final->of, final->count))
        final->of[final->count++] = alone;
}

/* Guards are dear, so only those who would get a place meet them, and then on the final's seeds. */
static status pick_contenders(competition *rivals, const yardstick *against, message *why)
{
    bool is_guarded[COUNT_OF(rivals->semifinal)] = {0};
    contenders *final = &rivals->final;
    *final = (contenders){1, {rivals->semifinal[0]}};
    while (final->count <= against->owner->plan.contenders) {
        const entrant *best = best_entrant(rivals->semifinal, rivals->semifinal_count,
                                           CAUTION_BY_PLACE[final->count - 1], final->of, final->count);
        if (!best)
            break;
        const ptrdiff_t index = best - rivals->semifinal;
        if (is_guarded[index])
            final->of[final->count++] = *best;
        else
            TRY(screen(against, &rivals->semifinal[index], 1, SCREEN_QUICKLY, why));
        is_guarded[index] = true;
    }
    return STATUS_OK;
}

status competition_run(stage_context *self, const trial_set *trials, competition *rivals, final_round *round,
                       message *why)
{
    contenders *final = &rivals->final;
    const assay how = plan_choosing_assay(&self->plan, SEEDS_CHOICE, self->plan.final_seeds);
    TRY(run_semifinal(self, trials, rivals, why));
    TRY(yardstick_open(self, &how, "the best finalists", &round->against, why));
    TRY(pick_contenders(rivals, &round->against, why));
    add_job_alone(trials, final);
    TRY(yardstick_measure(&round->against, final->of, final->count, why));
    TRY(screen(&round->against, final->of, final->count, SCREEN_FULLY, why));
    for (const entrant *each = final->of; each < final->of + final->count; each++)
        toll_note(&round->toll, self->model, &each->versus_current);
    return STATUS_OK;
}
