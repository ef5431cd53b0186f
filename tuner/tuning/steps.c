/* A depth-first search over the orders of the places. If none reaches the target safely, a second one may
 * also take a place half of the way, and finish it later or not at all. */
#include "tuner/tuning/steps.h"

#include "tuner/tuning/baselines.h"

#include <math.h>

/* The verdict will ask for a significant gain. Here a step goes on if it gains by so many standard errors. */
static const double PROMISING_ERRORS = 1;

static objection_kind judge_gain(const scenario *model, const advice_step *next)
{
    const search_estimate *gain = &next->gain;
    if (gain->low == 0 && gain->high == 0)
        return OBJECTION_NO_DIFFERENCE;
    if (gain->low <= 0)
        return gain->high < 0 ? OBJECTION_SLOWER : OBJECTION_UNSURE;
    return gain->mean < place_worth(model, next->where) ? OBJECTION_TOO_SMALL : NO_OBJECTION;
}

objection step_objection(const scenario *model, const entrant *before, const advice_step *next)
{
    const comparison *earlier = &before->versus_current, *result = &next->after.versus_current;
    objection found = {NO_OBJECTION, next->where,      false,
                       next->gain,   result->tightest, next->after.taken.stall};
    const bool is_mending = !keeps_limits(earlier);
    const bool is_within = is_mending ? result->own_excess < earlier->own_excess : keeps_limits(result);
    found.kind = found.stall ? OBJECTION_STALLS : is_mending ? NO_OBJECTION : judge_gain(model, next);
    if (found.kind == NO_OBJECTION && (!is_within || result->broken_guards))
        found.kind = OBJECTION_BREAKS_LIMIT;
    return found;
}

/* A mixed fleet has little to gain, and may be as near a limit as its two ends. So it is held to today's time
 * and to the limits within its noise. */
static objection halfway_objection(const entrant *before, const advice_step *next)
{
    const comparison *earlier = &before->versus_current, *result = &next->halfway.versus_current;
    const double least_gain = lesser(0, lesser(earlier->gain.mean, next->after.versus_current.gain.mean));
    objection found = {NO_OBJECTION, next->where,      true,
                       result->gain, result->tightest, next->halfway.taken.stall};
    if (found.stall)
        found.kind = OBJECTION_STALLS;
    else if (cautious_score(result, -1).excess > greater(earlier->own_excess, 0))
        found.kind = OBJECTION_BREAKS_LIMIT;
    else if (result->gain.mean + result->gain.error < least_gain)
        found.kind = OBJECTION_SLOWER;
    return found;
}

double rollout_merit(const scenario *model, const rollout *way)
{
    if (way->count == 0 || !keeps_limits(&way->of[way->count - 1].after.versus_current))
        return -INFINITY;
    double merit = way->of[way->count - 1].after.versus_current.gain.mean;
    for (const advice_step *each = way->of; each < way->of + way->count; each++)
        merit -= place_worth(model, each->where);
    return merit;
}

typedef struct {
    final_round *round;
    const scenario *model;
    const entrant *target;
    bool may_go_halves, has_arrived;
    rollout way, *best;
} step_search;

/* The cheapest test first. */
static status examine(final_round *round, const entrant *before, advice_step *next, objection *found,
                      message *why)
{
    const scenario *model = round->against.owner->model;
    const objection untried = {.kind = OBJECTION_UNTRIED, .where = next->where};
    bool is_measured;
    *found = untried;
    TRY(final_measure(round, &next->after, &is_measured, why));
    if (!is_measured)
        return STATUS_OK;
    next->gain = sample_compare(model, &before->taken, &next->after.taken).gain;
    advice_step promising = *next;
    promising.gain.low = next->gain.mean - PROMISING_ERRORS * next->gain.error;
    if (step_objection(model, before, &promising).kind == NO_OBJECTION)
        TRY(final_guard(round, &promising.after, why));
    next->after = promising.after;
    *found = step_objection(model, before, &promising);
    found->gain = next->gain;
    if (found->kind != NO_OBJECTION || next->where == PLACE_JOB)
        return STATUS_OK;

    next->halfway.taken = (sample){.values = next->after.taken.values, .halfway_from = &before->taken.values};
    TRY(final_measure(round, &next->halfway, &is_measured, why));
    next->halfway.taken.halfway_from = NULL; /* it would dangle */
    *found = is_measured ? halfway_objection(before, next) : untried;
    return STATUS_OK;
}

static bool is_unsafe(const objection *found)
{
    return found->is_halfway || found->kind == OBJECTION_BREAKS_LIMIT || found->kind == OBJECTION_STALLS;
}

static status go_on(step_search *walk, message *why);

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_STEPS deep
static status try_step(step_search *walk, const entrant *before, place_id where, const settings *values,
                       objection *found, message *why)
{
    advice_step *next = &walk->way.of[walk->way.count];
    *next = (advice_step){.where = where, .after = *walk->target};
    next->after.taken = (sample){.values = *values};
    TRY(examine(walk->round, before, next, found, why));
    if (found->kind != NO_OBJECTION)
        return STATUS_OK;
    walk->way.count++;
    TRY(go_on(walk, why));
    walk->way.count--;
    return STATUS_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static status go_on(step_search *walk, message *why)
{
    rollout *way = &walk->way;
    const entrant *here = way->count > 0 ? &way->of[way->count - 1].after : &walk->round->against.current;
    const settings *now = &here->taken.values, *wanted = &walk->target->taken.values;
    objection first = {.kind = NO_OBJECTION}, found;
    walk->has_arrived = settings_equal(now, wanted);
    for (place_id where = 0; where < PLACE_COUNT && way->count < MAX_STEPS && !walk->has_arrived; where++) {
        if (!settings_differ_in(now, wanted, where))
            continue;
        settings values = settings_mixed(now, wanted, where);
        TRY(try_step(walk, here, where, &values, &found, why));
        if (first.kind == NO_OBJECTION || (is_unsafe(&found) && !is_unsafe(&first)))
            first = found;
        bool has_half = false;
        for (int entry = 0; walk->may_go_halves && is_unsafe(&found) && entry < values.count; entry++)
            has_half |= move_halfway_back(walk->model, now, entry, &values);
        if (has_half)
            TRY(try_step(walk, here, where, &values, &found, why));
    }
    way->to_more = first;
    if (walk->best->count == 0 && way->count == 0)
        walk->best->to_more = first;
    if (rollout_merit(walk->model, way) > rollout_merit(walk->model, walk->best))
        *walk->best = *way;
    return STATUS_OK;
}

status steps_towards(final_round *round, const entrant *target, rollout *best, message *why)
{
    step_search walk = {round, round->against.owner->model, target, .best = best};
    *best = (rollout){0};
    begin_activity(round->against.owner, "putting the steps in order");
    TRY(go_on(&walk, why));
    walk.may_go_halves = true;
    return is_unsafe(&best->to_more) ? go_on(&walk, why) : STATUS_OK;
}
