#include "tuner/measuring/measured_search.h"

#include "tuner/measuring/candidates.h"

#include <math.h>

/* Today's settings run first, after so many trials, and last, so that drift can be told from gain. */
enum { TRIALS_PER_BASELINE = 4 };

/* A trial that is this much slower than the latest baseline is never run again. */
static const double BAD_SLOWDOWN = 0.05;

/* One that takes so much longer than the slowest baseline is not waited for. */
static const double PATIENCE_FACTOR = 3, PATIENCE_S = 60;

typedef struct {
    experiment *trial;
    candidate_set chosen;
    int trial_count;

    /* From the runs so far. */
    shortlist_run runs[2 * MOST_MEASURED_TRIALS + 1];
    int run_counts[SHORTLIST_CAPACITY];
    int trials_done, since_baseline;
    double slowest_baseline_s;
    shortlist_belief belief;
} campaign;

static void review(campaign *self)
{
    const measurements *runs = &self->trial->runs;
    shortlist *list = &self->chosen.list;
    double baseline_s = NAN;
    list->runs = self->runs;
    for (int r = 0; r < runs->count && r < COUNT_OF(self->runs); r++) {
        const measurement *run = &runs->items[r];
        baseline_s = run->arm == 0 ? run->time_s : baseline_s;
        if (r < list->run_count)
            continue;
        self->runs[list->run_count++] = (shortlist_run){run->arm, log(run->time_s)};
        self->run_counts[run->arm]++;
        self->trials_done += run->arm > 0;
        self->since_baseline = run->arm == 0 ? 0 : self->since_baseline + 1;
        if (run->arm == 0)
            self->slowest_baseline_s = greater(self->slowest_baseline_s, run->wall_s);
        else if (!(run->time_s <= (1 + BAD_SLOWDOWN) * baseline_s))
            list->arms[run->arm].is_barred = true;
    }
    self->belief = shortlist_believe(list);
}

/* -1 when it is over. After a trial that failed, a baseline shows whether the benchmark itself is broken. */
static int next_arm(const campaign *self)
{
    const int run_count = self->chosen.list.run_count;
    const bool is_spent = self->trials_done >= self->trial_count || self->belief.next == 0;
    if (is_spent)
        return self->since_baseline > 0 ? 0 : -1;
    if (run_count == 0 || self->since_baseline >= TRIALS_PER_BASELINE ||
        isnan(self->runs[run_count - 1].value))
        return 0;
    return self->belief.next;
}

/* Of those that were measured and not barred; or 0. */
static int best_arm(const campaign *self)
{
    int best = 0;
    for (int a = 1; a < self->chosen.list.arm_count; a++)
        if (self->run_counts[a] > 0 && !self->chosen.list.arms[a].is_barred &&
            (best == 0 || self->belief.scores[a].mean < self->belief.scores[best].mean))
            best = a;
    return best;
}

static arm_summary summarise_arm(const campaign *self, int a)
{
    study *subject = self->trial->site.subject;
    const candidate *each = &self->chosen.of[a];
    const shortlist_arm *arm = &self->chosen.list.arms[a];
    return (arm_summary){each->name,
                         setting_list_of(&subject->model, candidate_settings(each), &subject->memory),
                         .predicted_gain = 0 - expm1(arm->score),
                         .gain = saving_of(self->belief.scores[a]),
                         .run_count = self->run_counts[a],
                         .is_barred = arm->is_barred};
}

static arm_summary summarise_with_steps(const campaign *self, int a)
{
    study *subject = self->trial->site.subject;
    const candidate *each = &self->chosen.of[a];
    arm_summary shown = summarise_arm(self, a);
    for (int k = 0; k < each->step_count; k++)
        (void)LIST_PUSH(&subject->memory, &shown.steps,
                        (arm_step){each->places[k],
                                   setting_list_of(&subject->model, &each->stages[k + 1], &subject->memory)});
    return shown;
}

static status summarise(const campaign *self, bool is_finished, experiment_result *result, message *why)
{
    arena *memory = &self->trial->site.subject->memory;
    const int best = best_arm(self);
    experiment_result summary = {
        .is_search = true,
        .is_finished = is_finished,
        .is_change =
            is_finished && self->belief.scores[best].high<0, .trial_count = self->trial_count, .best = best> 0
                ? BOXED(memory, arm_summary, summarise_with_steps(self, best))
                : NULL};
    for (int a = 0; a < self->chosen.list.arm_count; a++)
        (void)LIST_PUSH(memory, &summary.arms, summarise_arm(self, a));
    return experiment_summarise(self->trial, summary, result, why);
}

static status check_baseline(experiment *trial, message *why)
{
    message difference;
    TRY(cluster_compare(&trial->site, &trial->site.subject->model.current, &difference, why));
    if (*difference.text && !trial->site.accepts_drift)
        return FAIL(
            STATUS_FAILED, why,
            "the devices do not hold what the study took to be current: %s; tune again from what they hold, or "
            "add --accept-drift",
            difference.text);
    return STATUS_OK;
}

/* The devices go back straight after every trial, so a bad one lasts for one run at most. */
static status measure_trials(campaign *self, message *why)
{
    experiment *trial = self->trial;
    TRY(check_baseline(trial, why));
    for (int a; (a = next_arm(self)) >= 0;) {
        const candidate *each = &self->chosen.of[a];
        const double patience_s = a > 0 ? PATIENCE_FACTOR * self->slowest_baseline_s + PATIENCE_S : INFINITY;
        if (atomic_load(trial->cancel))
            return FAIL(STATUS_INTERRUPTED, why, "interrupted");
        TRY(cluster_move(&trial->site, each->stages, 0, each->step_count, why));
        TRY(experiment_run(
            trial,
            (arm_run){a, each->name, candidate_settings(each), lesser(trial->timeout_s, patience_s), a > 0},
            why));
        TRY(cluster_restore(&trial->site, why));
        review(self);
        TRY(summarise(self, false, NULL, why));
    }
    return STATUS_OK;
}

static status begin(campaign *self, message *why)
{
    int planned = DEFAULT_MEASURED_TRIALS;
    TRY(experiment_begin(self->trial, "search", self->chosen.list.arm_count, why));
    TRY(experiment_recall(self->trial, &planned, why));
    self->trial_count =
        self->trial_count > 0 ? self->trial_count : (int)clamped(planned, 1, MOST_MEASURED_TRIALS);
    review(self);
    return STATUS_OK;
}

status measured_search(experiment *self, study_run *run, int trial_count, experiment_result *result,
                       message *why)
{
    campaign *state = ARENA_NEW(&self->site.subject->memory, campaign, 1);
    if (!state)
        return OUT_OF_MEMORY(why);
    state->trial = self;
    state->trial_count = trial_count;
    TRY(candidates_choose(self, run, &state->chosen, why));
    status code = begin(state, why);
    if (code == STATUS_OK && self->is_applying)
        code = measure_trials(state, why);
    TRY(cluster_return(&self->site, code, why));
    return summarise(state, self->is_applying, result, why);
}
