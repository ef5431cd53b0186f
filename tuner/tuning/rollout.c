#include "tuner/tuning/rollout.h"

#include <math.h>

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

objection halfway_objection(const entrant *before, const advice_step *next)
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

static double merit_of_first(const scenario *model, const rollout *way, int count)
{
    if (count == 0 || !keeps_limits(&way->of[count - 1].after.versus_current))
        return -INFINITY;
    double merit = way->of[count - 1].after.versus_current.gain.mean;
    for (const advice_step *each = way->of; each < way->of + count; each++)
        merit -= place_worth(model, each->where);
    return merit;
}

double rollout_merit(const scenario *model, const rollout *way)
{
    return merit_of_first(model, way, way->count);
}

/* That a margin is still positive on other seeds. It was measured with this error, and will be again. */
static double chance_to_hold(double margin, double error)
{
    return error > 0 && isfinite(error) ? erfc(-margin / (2 * error)) / 2 : 1;
}

double step_chance_within_limits(const advice_step *step)
{
    const comparison *result = &step->after.versus_current;
    return chance_to_hold(-result->own_excess, result->own_excess_error);
}

static double chance_of_gain(const scenario *model, const advice_step *step)
{
    const double needed = greater(step->gain.mean - step->gain.low, place_worth(model, step->where));
    return chance_to_hold(step->gain.mean - needed, step->gain.error);
}

/* Later steps fall with an earlier one. While a limit is broken, to keep it at last is worth any gain. */
double rollout_expected_merit(const scenario *model, const rollout *way)
{
    if (rollout_merit(model, way) == -INFINITY)
        return -INFINITY;
    bool is_mending = way->is_mending;
    double chance = 1, expected = is_mending ? -1 : 0, reached = expected;
    for (int k = 0; k < way->count; k++) {
        const double merit = merit_of_first(model, way, k + 1);
        if (merit == -INFINITY)
            continue;
        chance *=
            step_chance_within_limits(&way->of[k]) * (is_mending ? 1 : chance_of_gain(model, &way->of[k]));
        expected += chance * (merit - reached);
        reached = merit;
        is_mending = false;
    }
    return expected;
}
