/* A depth-first search over the orders of the places. If none reaches the target safely, a second one may
 * also put a safer step in place of a risky one, and finish it later or not at all. */
#include "tuner/tuning/steps.h"

#include "tuner/tuning/baselines.h"
#include "tuner/tuning/retreat.h"

/* The verdict will ask for a significant gain. Here a step goes on if it gains by so many standard errors. */
static const double PROMISING_ERRORS = 1;

/* The search goes on past steps whose expected merit is under this share of their merit. */
static const double SURE_SHARE = 0.9;

static const char *const ACTIVITY = "putting the steps in order";

static bool is_shaky(const scenario *model, const rollout *way)
{
    const double merit = rollout_merit(model, way);
    return merit - rollout_expected_merit(model, way) >
           greater((1 - SURE_SHARE) * merit, model->tuning.worth);
}

typedef struct {
    final_round *round;
    const scenario *model;
    const entrant *target;
    int taken_count; /* of the steps, before it set out */
    bool may_take_less, has_arrived;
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
    const refused_step *refused = final_refusal(round, &next->after.taken.values, next->where);
    if (refused) {
        *found = refused->found;
        found->where = next->where;
        /* For a retreat, it counts as at the limit at least. */
        comparison_steer(&next->after.versus_current, 0, next->after.versus_current.excess_error);
        return STATUS_OK;
    }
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

/* `is_risky` says that it is unsafe, or may turn out to be. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_STEPS deep
static status try_step(step_search *walk, place_id where, const settings *values, objection *found,
                       bool *is_risky, message *why)
{
    const entrant *before = rollout_end(&walk->way, &walk->round->against.current);
    advice_step *next = &walk->way.of[walk->way.count];
    *next = (advice_step){.where = where, .after = *walk->target};
    next->after.taken = (sample){.values = *values};
    TRY(examine(walk->round, before, next, found, why));
    *is_risky = found->kind == NO_OBJECTION ? step_chance_within_limits(next) < SURE_SHARE : is_unsafe(found);
    if (found->kind != NO_OBJECTION)
        return STATUS_OK;
    walk->way.count++;
    TRY(go_on(walk, why));
    walk->way.count--;
    return STATUS_OK;
}

/* In place of a risky step: a safer neighbour of it, and if that will not do, half of it. A large job cannot
 * afford to look for neighbours. */
// NOLINTNEXTLINE(misc-no-recursion)
static status try_less(step_search *walk, const settings *now, bool is_risky_halfway, message *why)
{
    stage_context *owner = walk->round->against.owner;
    const advice_step risky = walk->way.of[walk->way.count];
    settings values = risky.after.taken.values;
    objection found;
    bool is_risky = true, has_half = false;
    if (!is_risky_halfway && risky.gain.low > 0 && final_has_allowance(walk->round) &&
        !owner->plan.is_job_large) {
        yardstick fluid;
        TRY(retreat_open(owner, ACTIVITY, &fluid, why));
        TRY(retreat(&fluid, now, risky.where, &risky.after, &values, why));
        if (!settings_equal(&values, &risky.after.taken.values))
            TRY(try_step(walk, risky.where, &values, &found, &is_risky, why));
    }
    values = risky.after.taken.values;
    for (int entry = 0; is_risky && !walk->has_arrived && entry < values.count; entry++)
        has_half |= move_halfway_to(walk->model, now->entries[entry].value, entry, &values);
    return has_half ? try_step(walk, risky.where, &values, &found, &is_risky, why) : STATUS_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static status go_on(step_search *walk, message *why)
{
    rollout *way = &walk->way;
    const settings *now = &rollout_end(way, &walk->round->against.current)->taken.values,
                   *wanted = &walk->target->taken.values;
    objection first = {.kind = NO_OBJECTION}, found;
    walk->has_arrived = settings_equal(now, wanted) && !is_shaky(walk->model, way);
    for (place_id where = 0; where < PLACE_COUNT && way->count < MAX_STEPS && !walk->has_arrived; where++) {
        if (!settings_differ_in(now, wanted, where))
            continue;
        const settings values = settings_mixed(now, wanted, where);
        bool is_risky;
        TRY(try_step(walk, where, &values, &found, &is_risky, why));
        if (first.kind == NO_OBJECTION || (is_unsafe(&found) && !is_unsafe(&first)))
            first = found;
        if (walk->may_take_less && is_risky && !walk->has_arrived)
            TRY(try_less(walk, now, found.kind != NO_OBJECTION && found.is_halfway, why));
    }
    way->to_more = first;
    if (walk->best->count == walk->taken_count && way->count == walk->taken_count)
        walk->best->to_more = first;
    if (rollout_expected_merit(walk->model, way) > rollout_expected_merit(walk->model, walk->best))
        *walk->best = *way;
    return STATUS_OK;
}

status steps_towards(final_round *round, const entrant *target, rollout *best, message *why)
{
    best->is_mending = !keeps_limits(&round->against.current.versus_current);
    step_search walk = {round, round->against.owner->model, target, best->count, .way = *best, .best = best};
    begin_activity(round->against.owner, ACTIVITY);
    TRY(go_on(&walk, why));
    walk.may_take_less = true;
    return is_unsafe(&best->to_more) || is_shaky(walk.model, best) ? go_on(&walk, why) : STATUS_OK;
}
