#include "tuner/tuning/proposal.h"

#include "tuner/tuning/baselines.h"

#include <math.h>

/* The first turn goes to the fastest that keeps the limits by so many standard errors. */
static const double WINNER_CAUTION = 1;

enum { MOST_ONWARD_TURNS = 2 };

typedef struct {
    final_round *round;
    const scenario *model;
    const competition *rivals;
    preset_choice presets;
    proposal *best;
} proposer;

/* The vendors' presets that did best in the semifinal. */
static preset_choice best_presets(const scenario *model, const competition *rivals)
{
    const int count = (int)lesser(1 + baseline_vendor_count(model), rivals->baseline_count);
    entrant taken[1 + MOST_PRESETS] = {rivals->semifinal[0]};
    preset_choice best = {0};
    for (const entrant *next; best.count < MOST_PRESETS &&
                              (next = best_entrant(rivals->semifinal, count, 0, taken, 1 + best.count));) {
        best.of[best.count++] = &next->taken.values;
        taken[best.count] = *next;
    }
    return best;
}

/* Its steps may have two places, and each must be worth its risk. */
static bool may_beat_best(const proposer *self, double gain)
{
    return gain - 2 * self->model->tuning.worth >
           greater(rollout_expected_merit(self->model, &self->best->steps), 0);
}

/* From the end of the steps that `made` has. The first turn sets the best, even if it finds no steps. */
static status take_turn(proposer *self, const entrant *towards, bool is_first, proposal made, message *why)
{
    const settings *from = &rollout_end(&made.steps, &self->round->against.current)->taken.values;
    TRY(simplify(self->round, from, towards, &self->presets, &made.target, why));
    TRY(steps_towards(self->round, &made.target.settled, &made.steps, why));
    if (is_first || rollout_expected_merit(self->model, &made.steps) >
                        rollout_expected_merit(self->model, &self->best->steps))
        *self->best = made;
    return STATUS_OK;
}

/* While there are no steps at all, any that is safe and of any use does. */
static bool deserves_turn(const proposer *self, const comparison *result)
{
    const bool is_of_use =
        result->gain.low > 0 || !keeps_limits(&self->round->against.current.versus_current);
    return may_beat_best(self, result->gain.low) ||
           (self->best->steps.count == 0 && is_safe(result) && is_of_use);
}

static status try_contenders(proposer *self, message *why)
{
    const contenders *all = &self->rivals->final;
    for (contenders tried = {1, {all->of[0]}};;) {
        const bool is_first = tried.count == 1;
        const entrant *next =
            best_entrant(all->of, all->count, is_first ? WINNER_CAUTION : 0, tried.of, tried.count);
        if (!next)
            return STATUS_OK;
        tried.of[tried.count++] = *next;
        if (is_first || deserves_turn(self, &next->versus_current))
            TRY(take_turn(self, next, is_first, (proposal){.winner = *next, .onward_trial = -1}, why));
    }
}

/* The fastest finalist under the ceiling that lacked only a safe order of steps, if anything. */
static const entrant *fastest_under(const competition *rivals, double ceiling)
{
    const entrant *fastest = NULL;
    for (const entrant *each = rivals->semifinal + rivals->baseline_count;
         each < rivals->semifinal + rivals->semifinal_count; each++) {
        const comparison *result = &each->versus_current;
        if (keeps_limits(result) && !result->broken_guards && result->gain.mean < ceiling &&
            (!fastest || result->gain.mean > fastest->versus_current.gain.mean))
            fastest = each;
    }
    return fastest;
}

/* Settings that no safe steps reach from today's may be in reach from where the best steps end. */
static status try_onward(proposer *self, message *why)
{
    const proposal start = *self->best;
    const entrant *next = fastest_under(self->rivals, INFINITY);
    for (int turn = 0;
         next && turn < MOST_ONWARD_TURNS && may_beat_best(self, next->versus_current.gain.mean);
         turn++, next = fastest_under(self->rivals, next->versus_current.gain.mean)) {
        entrant towards = *next;
        bool is_measured;
        TRY(final_measure(self->round, &towards, &is_measured, why));
        if (!is_measured || next->trial == start.winner.trial ||
            !may_beat_best(self, towards.versus_current.gain.mean - towards.versus_current.gain.error))
            continue;
        TRY(final_guard(self->round, &towards, why));
        TRY(take_turn(self, &towards, false,
                      (proposal){start.winner, next->trial, start.steps.count, .steps = start.steps}, why));
    }
    return STATUS_OK;
}

status propose(final_round *round, const competition *rivals, proposal *best, message *why)
{
    const scenario *model = round->against.owner->model;
    proposer self = {round, model, rivals, best_presets(model, rivals), best};
    *best =
        (proposal){.winner = rivals->final.of[0], .onward_trial = -1, .target.settled = rivals->final.of[0]};
    TRY(try_contenders(&self, why));
    return best->steps.count > 0 && best->steps.count < MAX_STEPS ? try_onward(&self, why) : STATUS_OK;
}
