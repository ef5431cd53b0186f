#include "tuner/measuring/candidates.h"

#include "tuner/tuning/final.h"

#include <math.h>
#include <string.h>

enum { MOST_PICKED = SHORTLIST_CAPACITY - 2 }; /* beside today's and the advice */

/* The simulator may have an order wrong, but settings that it finds this much slower are not worth a run. */
static const double MOST_SIMULATED_LOSS = 0.02;

typedef struct {
    experiment *trial;
    trial_set *trials;
    yardstick against;
    candidate_set *chosen;
} selection;

/* What the inventory has no way to change stays as it is today. */
static settings within_reach(const selection *self, settings values)
{
    const inventory *listed = self->trial->site.listed;
    const settings *today = &self->against.current.taken.values;
    if (listed->count == 0)
        values = settings_mixed(&values, today, PLACE_SWITCHES);
    if (listed->hosts.names.count == 0)
        values = settings_mixed(&values, today, PLACE_NICS);
    for (int i = 0; i < today->count; i++) {
        const setting_info *info = &setting_table[today->entries[i].key.id];
        if (info->group == GROUP_FABRIC || info->words)
            values.entries[i].value = today->entries[i].value;
    }
    return values;
}

static status simulate_safely(const selection *self, entrant *tried, bool *is_fit, message *why)
{
    TRY(yardstick_measure(&self->against, tried, 1, why));
    *is_fit = !tried->taken.stall && is_safe(&tried->versus_current);
    if (*is_fit)
        TRY(yardstick_guard(&self->against, tried, 1, why));
    *is_fit &= is_safe(&tried->versus_current);
    return STATUS_OK;
}

static void add_step(candidate *each, const settings *target, place_id where)
{
    if (!settings_differ_in(candidate_settings(each), target, where))
        return;
    each->stages[each->step_count + 1] = settings_mixed(candidate_settings(each), target, where);
    each->places[each->step_count++] = where;
}

/* Other jobs run on while the devices change, so the fleet between two pushes must be safe too. If neither
 * order is, the candidate is left without steps. */
static status find_order(const selection *self, const settings *target, candidate *each, message *why)
{
    static const place_id orders[][2] = {{PLACE_SWITCHES, PLACE_NICS}, {PLACE_NICS, PLACE_SWITCHES}};
    for (int o = 0; o < COUNT_OF(orders); o++) {
        bool is_fit = true;
        add_step(each, target, PLACE_JOB);
        add_step(each, target, orders[o][0]);
        entrant between = {.taken.values = *candidate_settings(each)};
        if (settings_differ_in(target, each->stages, PLACE_SWITCHES) &&
            settings_differ_in(target, each->stages, PLACE_NICS))
            TRY(simulate_safely(self, &between, &is_fit, why));
        add_step(each, target, orders[o][1]);
        if (is_fit)
            break;
        each->step_count = 0;
    }
    return STATUS_OK;
}

/* The study's space may have room for no more, so a trial's own place is borrowed and put back. */
static void place_arm(trial_set *trials, const settings *values, shortlist_arm *arm)
{
    trials_place(trials, 0, values);
    memcpy(arm->point, trials_point(trials, 0), (size_t)trials->space.dimensions * sizeof *arm->point);
    trials_place(trials, 0, &trials->model->current);
}

/* Settings that a device cannot hold, as with coarse fill levels, are passed over. */
static status admit(selection *self, const candidate *each, search_estimate gain, message *why)
{
    shortlist *list = &self->chosen->list;
    const status code = experiment_plan(self->trial, each->stages, each->step_count, why);
    if (code == STATUS_BAD_INPUT && self->trial->noticed.notes.count == 0)
        warnings_note(&self->trial->noticed, "%s is not tried: %s", each->name, why->text);
    if (code != STATUS_OK)
        return code == STATUS_BAD_INPUT ? STATUS_OK : code;
    shortlist_arm *arm = &list->arms[list->arm_count];
    *arm = (shortlist_arm){.score = log1p(-gain.mean),
                           .error = isfinite(gain.error) ? gain.error / (1 - gain.mean) : 0};
    place_arm(self->trials, candidate_settings(each), arm);
    self->chosen->of[list->arm_count++] = *each;
    return STATUS_OK;
}

static status consider(selection *self, const char *name, const settings *values, message *why)
{
    entrant tried = {.taken.values = within_reach(self, *values)};
    candidate each = {.stages = {self->against.current.taken.values}};
    bool is_fit;
    text_format(each.name, sizeof each.name, "%s%s",
                settings_equal(values, &tried.taken.values) ? "" : "part of ", name);
    for (int a = 0; a < self->chosen->list.arm_count; a++)
        if (settings_equal(candidate_settings(&self->chosen->of[a]), &tried.taken.values))
            return STATUS_OK;
    TRY(simulate_safely(self, &tried, &is_fit, why));
    if (is_fit && tried.versus_current.gain.mean > -MOST_SIMULATED_LOSS)
        TRY(find_order(self, &tried.taken.values, &each, why));
    return each.step_count > 0 ? admit(self, &each, tried.versus_current.gain, why) : STATUS_OK;
}

/* The advice has been judged more thoroughly than anything here, and keeps its own steps. */
static status consider_advice(selection *self, message *why)
{
    recommendation advised;
    TRY(recommendation_read(self->trial->site.subject, THE_ADVICE, &advised, why));
    const settings reached = within_reach(self, advised.values);
    if (advised.step_count == 0 || !settings_equal(&reached, &advised.values))
        return consider(self, "advice", &advised.values, why);
    candidate each = {"advice", .step_count = advised.step_count};
    memcpy(each.places, advised.places, sizeof each.places);
    memcpy(each.stages, advised.stages, sizeof each.stages);
    return admit(self, &each, (search_estimate){.mean = recommendation_gain(&advised, 0, advised.step_count)},
                 why);
}

status candidates_choose(experiment *trial, study_run *run, candidate_set *chosen, message *why)
{
    study *subject = trial->site.subject;
    final_round round = {0};
    int numbers[MOST_PICKED];
    TRY(run_trials(run, why));
    const assay how = plan_choosing_assay(&run->stages.plan, SEEDS_CHECKS, run->stages.plan.check_seeds);
    TRY(yardstick_open(&run->stages, &how, "choosing what is safe to measure", &round.against, why));
    selection state = {trial, &run->trials, final_in_full(&round), chosen};
    chosen->list = (shortlist){.dimensions = run->trials.space.dimensions, .arm_count = 1};
    chosen->of[0] = (candidate){"today", .stages = {subject->model.current}};
    place_arm(&run->trials, &subject->model.current, chosen->list.arms);
    TRY(consider_advice(&state, why));
    const int count = trials_pick(&run->trials, false, MOST_PICKED, numbers);
    for (int i = 0; i < count; i++) {
        char name[24];
        const settings values = trials_settings_of(&run->trials, numbers[i]);
        text_format(name, sizeof name, "trial %d", numbers[i]);
        TRY(consider(&state, name, &values, why));
    }
    return STATUS_OK;
}
