/* Two things make new NIC settings hard to roll out. The NICs that have them starve those that do not yet.
 * And they may need other ECN thresholds, which can be a step before them only if they gain something alone.
 */
#include "tuner/tuning/screening.h"

#include <math.h>

/* Missing a gain by this share of the time is an excess of about 1. */
static const double GAIN_SCALE = 0.1;

/* Settings with more excess than this are out already. */
static const double HOPELESS_EXCESS = 0.3;

/* Entrants whose NICs' change is being tried in one order. */
typedef struct {
    const yardstick *against;
    place_id first;
    int count;
    entrant **whole;   /* [count] */
    comparison *found; /* [count] only its excess counts */
    arena *scratch;
} order_trial;

/* On the first of the stage's seeds. */
static status measure_on(const order_trial *trial, int seed_count, entrant *field, int count, message *why)
{
    yardstick fewer = *trial->against;
    fewer.how.seed_count = seed_count;
    fewer.memory = trial->scratch;
    if (count == 0)
        return STATUS_OK;
    TRY(evaluator_measure(&fewer.owner->bench, &fewer.how, &fewer.current.taken, 1, NULL, trial->scratch,
                          why));
    return yardstick_measure(&fewer, field, count, why);
}

static status try_halfway(order_trial *trial, int seed_count, message *why)
{
    const settings *current = &trial->against->current.taken.values;
    entrant *mixed = ARENA_NEW(trial->scratch, entrant, trial->count);
    settings *earlier = ARENA_NEW(trial->scratch, settings, trial->count);
    if (!mixed || !earlier)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < trial->count; i++) {
        const settings *all = &trial->whole[i]->taken.values;
        mixed[i].taken.values =
            trial->first == PLACE_NICS ? settings_mixed(all, current, PLACE_SWITCHES) : *all;
        earlier[i] = settings_mixed(&mixed[i].taken.values, current, PLACE_NICS);
        mixed[i].taken.halfway_from = &earlier[i];
    }
    TRY(measure_on(trial, seed_count, mixed, trial->count, why));
    for (int i = 0; i < trial->count; i++)
        trial->found[i].score.excess =
            mixed[i].taken.stall ? 1 : asinh(-mixed[i].versus_current.gain.mean / GAIN_SCALE);
    return STATUS_OK;
}

static status try_first_step(order_trial *trial, int seed_count, message *why)
{
    const scenario *model = trial->against->owner->model;
    entrant *steps = ARENA_NEW(trial->scratch, entrant, trial->count);
    int *origins = ARENA_NEW(trial->scratch, int, trial->count), count = 0;
    if (!steps || !origins)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < trial->count; i++) {
        const settings *all = &trial->whole[i]->taken.values;
        if (trial->found[i].score.excess >= HOPELESS_EXCESS ||
            !settings_differ_in(all, &model->current, PLACE_SWITCHES))
            continue;
        origins[count] = i;
        steps[count++].taken.values =
            settings_mixed(all, &model->current, trial->first == PLACE_NICS ? PLACE_SWITCHES : PLACE_NICS);
    }
    TRY(measure_on(trial, seed_count, steps, count, why));
    TRY(yardstick_guard(trial->against, steps, count, why));
    for (int k = 0; k < count; k++) {
        const comparison *result = &steps[k].versus_current;
        comparison_steer(&trial->found[origins[k]], result->score.excess, result->excess_error);
        if (trial->first == PLACE_NICS)
            trial->whole[origins[k]]->first_step =
                (search_score){result->score.objective, trial->found[origins[k]].score.excess};
        if (trial->first == PLACE_SWITCHES && !steps[k].taken.stall) /* its gain must be significant too */
            comparison_steer(
                &trial->found[origins[k]],
                asinh((model->tuning.worth + lesser(result->gain.error, GAIN_SCALE) - result->gain.mean) /
                      GAIN_SCALE),
                0);
    }
    return STATUS_OK;
}

static status try_order(order_trial *trial, screening_effort effort, message *why)
{
    const int seed_count = trial->against->how.seed_count;
    trial->found = ARENA_NEW(trial->scratch, comparison, trial->count);
    if (!trial->found)
        return OUT_OF_MEMORY(why);
    TRY(try_halfway(trial, effort == SCREEN_FULLY ? plan_half_seeds(seed_count) : plan_few_seeds(seed_count),
                    why));
    return try_first_step(trial, effort == SCREEN_FULLY ? seed_count : plan_half_seeds(seed_count), why);
}

/* The NICs first; and for those that fail so, the switches. The better order counts. */
static status screen_orders(const yardstick *against, entrant *field, int count, screening_effort effort,
                            arena *scratch, message *why)
{
    const settings *current = &against->current.taken.values;
    order_trial nics = {against, PLACE_NICS, .whole = ARENA_NEW(scratch, entrant *, count),
                        .scratch = scratch},
                switches = {against, PLACE_SWITCHES, .whole = ARENA_NEW(scratch, entrant *, count),
                            .scratch = scratch};
    if (!nics.whole || !switches.whole)
        return OUT_OF_MEMORY(why);
    for (entrant *each = field; each < field + count; each++)
        if (each->versus_current.gain.mean > 0 && each->versus_current.score.excess < HOPELESS_EXCESS &&
            settings_differ_in(&each->taken.values, current, PLACE_NICS))
            nics.whole[nics.count++] = each;
    TRY(try_order(&nics, effort, why));
    for (int i = 0; i < nics.count; i++)
        if (!is_safe(&nics.found[i]) &&
            settings_differ_in(&nics.whole[i]->taken.values, current, PLACE_SWITCHES))
            switches.whole[switches.count++] = nics.whole[i];
    TRY(try_order(&switches, effort, why));
    for (int i = 0, k = 0; i < nics.count; i++) {
        const comparison *better = &nics.found[i];
        if (k < switches.count && switches.whole[k] == nics.whole[i] &&
            switches.found[k++].score.excess < better->score.excess)
            better = &switches.found[k - 1];
        comparison_steer(&nics.whole[i]->versus_current, better->score.excess, better->excess_error);
    }
    return STATUS_OK;
}

status screen(const yardstick *against, entrant *field, int count, screening_effort effort, message *why)
{
    TRY(yardstick_guard(against, field, count, why));
    if (!against->owner->plan.is_screening || !keeps_limits(&against->current.versus_current))
        return STATUS_OK;
    arena scratch = {0};
    const status code = screen_orders(against, field, count, effort, &scratch, why);
    arena_release(&scratch);
    return code;
}

status screen_from(const yardstick *against, const settings *from, entrant *tried, screening_effort effort,
                   message *why)
{
    return settings_equal(from, &against->current.taken.values) ? screen(against, tried, 1, effort, why)
                                                                : yardstick_guard(against, tried, 1, why);
}
