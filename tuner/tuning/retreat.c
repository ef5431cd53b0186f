#include "tuner/tuning/retreat.h"

#include "tuner/tuning/baselines.h"
#include "tuner/tuning/screening.h"

/* A retreat aims this far inside the limits, and so many standard errors further. */
static const double ROOM = 0.05, ROOM_ERRORS = 1.5;

enum { MOST_MOVES = 2 };

status retreat_open(stage_context *self, const char *activity, yardstick *fluid, message *why)
{
    const int trial_seeds = self->seeds_per_trial; /* a large job has few, and cannot afford more */
    const assay how = plan_fluid_assay(&self->plan, SEEDS_CHOICE,
                                       trial_seeds <= 2 ? 2 : (int)lesser(2 * trial_seeds, MAX_SEEDS));
    return yardstick_open(self, &how, activity, fluid, why);
}

typedef struct {
    const yardstick *fluid;
    const settings *from;
    place_id where;
    double aim; /* for the excess */
    entrant best;
} descent;

static search_score score_of(const descent *self, const entrant *each)
{
    return (search_score){each->versus_current.score.objective,
                          each->versus_current.score.excess - self->aim};
}

static status screen_one(const descent *self, entrant *tried, message *why)
{
    return self->where == PLACE_COUNT ? screen_from(self->fluid, self->from, tried, SCREEN_QUICKLY, why)
                                      : yardstick_guard(self->fluid, tried, 1, why);
}

static bool beats_best(const descent *self, const entrant *tried)
{
    return tried->versus_current.gain.mean > 0 &&
           search_score_beats(score_of(self, tried), score_of(self, &self->best));
}

static status try_move(descent *self, settings values, int entry, double goal, message *why)
{
    if (!move_halfway_to(self->fluid->owner->model, goal, entry, &values))
        return STATUS_OK;
    entrant tried = {.taken.values = values};
    TRY(yardstick_measure(self->fluid, &tried, 1, why));
    if (beats_best(self, &tried)) /* screening can only make it worse */
        TRY(screen_one(self, &tried, why));
    if (beats_best(self, &tried))
        self->best = tried;
    return STATUS_OK;
}

/* The best move of one setting, halfway to either end of its range. Back towards today's is often no safer:
 * a quick timer may need smaller increases than today's, and not the same. */
static status move_once(descent *self, message *why)
{
    const tuning_plan *plan = &self->fluid->owner->model->tuning;
    const settings start = self->best.taken.values;
    for (const varied_setting *each = plan->varied; each < plan->varied + plan->varied_count; each++) {
        if (self->where != PLACE_COUNT && setting_place(start.entries[each->entry].key.id) != self->where)
            continue;
        TRY(try_move(self, start, each->entry, each->range.low, why));
        TRY(try_move(self, start, each->entry, each->range.high, why));
    }
    return STATUS_OK;
}

status retreat(const yardstick *fluid, const settings *from, place_id where, const entrant *risky,
               settings *safer, message *why)
{
    descent self = {fluid, from, where, .best.taken.values = risky->taken.values};
    TRY(yardstick_measure(fluid, &self.best, 1, why));
    TRY(screen_one(&self, &self.best, why));
    const double lacking = cautious_score(&risky->versus_current, ROOM_ERRORS).excess + ROOM;
    self.aim = self.best.versus_current.score.excess - lacking;
    for (int moves = 0; moves < MOST_MOVES && score_of(&self, &self.best).excess > 0; moves++)
        TRY(move_once(&self, why));
    *safer = self.best.taken.values;
    return STATUS_OK;
}
