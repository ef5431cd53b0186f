#include "tuner/measuring/verify.h"

#include "search/crossover.h"

#include <math.h>

/* A benchmark without noise has an interval of no width, in which rounding alone must not decide. */
static const double LEAST_LOG_RATIO = 1e-9;

typedef struct {
    experiment *trial;
    const recommendation *advised;
    int stages[2]; /* of each arm */
    int round_count;
} contest;

static const char *arm_name(const contest *self, int arm)
{
    return arm == 1 ? "advice" : self->stages[0] == 0 ? "today" : "before";
}

static const settings *arm_settings(const contest *self, int arm)
{
    return &self->advised->stages[self->stages[arm]];
}

static status check_means(const contest *self, message *why)
{
    const inventory *listed = self->trial->site.listed;
    recommendation step = *self->advised;
    for (int k = 1; k <= self->stages[1]; k++) {
        step.before = step.stages[k - 1];
        step.values = step.stages[k];
        const message by_hand = recommendation_by_hand(&step, 0);
        if (k > self->stages[0] && *by_hand.text)
            return BAD_INPUT(
                why, "step %d needs %s, which no driver can set; --step or --done chooses other steps", k,
                by_hand.text);
        if (k > self->stages[0] && recommendation_changes_ecn(&step) && listed->count == 0)
            return BAD_INPUT(why, "step %d changes the switches, so the inventory needs switches", k);
        if (k > self->stages[0] && recommendation_changes(&step, PLACE_NICS) &&
            listed->hosts.names.count == 0)
            return BAD_INPUT(why, "step %d changes the NICs, so the inventory needs hosts", k);
    }
    return STATUS_OK;
}

static status summarise_arm(const contest *self, int arm, arm_summary *shown, message *why)
{
    *shown = (arm_summary){
        arm_name(self, arm),
        setting_list_of(self->advised->model, arm_settings(self, arm), &self->trial->site.subject->memory),
        .step_count = self->stages[arm]};
    return experiment_variables(self->trial, arm_settings(self, arm), &shown->variables, why);
}

static status summarise(const contest *self, bool is_finished, experiment_result *result, message *why)
{
    const measurements *runs = &self->trial->runs;
    const int done = (int)lesser(runs->count, 2 * MOST_ROUNDS) / 2;
    double logs[2 * MOST_ROUNDS];
    for (int run = 0; run < 2 * done; run++)
        logs[run] = log(runs->items[run].time_s);
    const search_estimate ratio =
        done > 0 ? crossover_estimate(logs, done) : (search_estimate){NAN, NAN, NAN, NAN};
    const char *outcome = is_finished && ratio.high < -LEAST_LOG_RATIO ? "faster"
                          : is_finished && ratio.low > LEAST_LOG_RATIO ? "slower"
                                                                       : "undecided";
    arm_summary arms[2];
    for (int arm = 0; arm < COUNT_OF(arms); arm++)
        TRY(summarise_arm(self, arm, &arms[arm], why));
    const experiment_result summary = {
        .is_finished = is_finished,
        .arms = {arms, .count = COUNT_OF(arms)},
        .outcome = outcome,
        .gain = saving_of(done == 1 ? (search_estimate){ratio.mean, NAN, NAN, NAN} : ratio),
        .predicted_gain = recommendation_gain(self->advised, self->stages[0], self->stages[1]),
        .round_count = self->round_count};
    return experiment_summarise(self->trial, summary, result, why);
}

/* The advice may have been pushed already, in whole or in part. */
static status find_stage(const contest *self, int *found, message *why)
{
    cluster *site = &self->trial->site;
    const int stage_count = self->advised->step_count + 1;
    message first, other;
    *found = self->stages[0];
    TRY(cluster_compare(site, arm_settings(self, 0), &first, why));
    other = first;
    for (int tried = 1; *other.text && tried < stage_count; tried++) {
        *found = (self->stages[0] + tried) % stage_count;
        TRY(cluster_compare(site, &self->advised->stages[*found], &other, why));
    }
    if (!*other.text)
        return STATUS_OK;
    *found = self->stages[0];
    if (!site->accepts_drift)
        return FAIL(
            STATUS_FAILED, why,
            "the devices hold neither what the study took to be current nor a step of its advice: %s; tune again "
            "from what they hold, or add --accept-drift",
            first.text);
    warnings_note(&self->trial->noticed, "the baseline is the fleet as it was found, in which %s",
                  first.text);
    return STATUS_OK;
}

static status run_rounds(const contest *self, message *why)
{
    experiment *trial = self->trial;
    int found, present_arm = -1;
    TRY(find_stage(self, &found, why));
    while (trial->runs.count < 2 * self->round_count) {
        const int arm = crossover_arm(trial->runs.count);
        if (atomic_load(trial->cancel))
            return FAIL(STATUS_INTERRUPTED, why, "interrupted");
        if (arm != present_arm)
            TRY(cluster_move(&trial->site, self->advised->stages, found, self->stages[arm], why));
        present_arm = arm;
        TRY(experiment_run(
            trial,
            (arm_run){arm, arm_name(self, arm), arm_settings(self, arm), .timeout_s = trial->timeout_s},
            why));
        TRY(summarise(self, false, NULL, why));
    }
    return STATUS_OK;
}

static status begin(contest *self, message *why)
{
    experiment *trial = self->trial;
    char kind[32];
    int planned = DEFAULT_ROUNDS;
    text_format(kind, sizeof kind, "verify %d %d", self->stages[0], self->stages[1]);
    TRY(experiment_begin(trial, kind, 2, why));
    TRY(experiment_recall(trial, &planned, why));
    const int begun = (trial->runs.count + 1) / 2;
    self->round_count = (int)clamped(self->round_count > 0 ? self->round_count : planned, begun, MOST_ROUNDS);
    return STATUS_OK;
}

status verify_advice(experiment *self, const verification *asked, experiment_result *result, message *why)
{
    contest match = {self, &asked->advised, {asked->from, asked->to}, asked->round_count};
    if (asked->from == asked->to) {
        match.round_count = 0;
        return summarise(&match, true, result, why);
    }
    TRY(check_means(&match, why));
    TRY(experiment_plan(self, asked->advised.stages, asked->advised.step_count, why));
    status code = begin(&match, why);
    if (code == STATUS_OK && self->is_applying)
        code = run_rounds(&match, why);
    TRY(cluster_return(&self->site, code, why));
    return summarise(&match, self->is_applying, result, why);
}
