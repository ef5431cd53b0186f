/* Two things make new NIC settings hard to roll out. The NICs that have them starve those that do not yet.
 * And they may need lower ECN thresholds, which gain nothing alone, and so cannot be a step before them. */
#include "tuner/study/screening.h"

#include <math.h>

/* A half-changed fleet that is slower than today by this share has an excess of about 1. */
static const double HALFWAY_SCALE = 0.1;

/* Settings with more excess than this are out already. */
static const double HOPELESS_EXCESS = 0.3;

/* Copies of some entrants, which are then varied. */
typedef struct {
    int count;
    entrant *of, **origins;
} selection;

typedef bool (*criterion)(const entrant *each, const entrant *current);

static bool has_something_to_offer(const entrant *each, const entrant *current)
{
    const comparison *result = &each->versus_current;
    return keeps_limits(&current->versus_current)
               ? result->gain.mean > 0 && result->own_excess < 2 * HOPELESS_EXCESS
               : !each->taken.stall;
}

static bool changes_nics(const entrant *each, const entrant *current)
{
    return each->versus_current.gain.mean > 0 &&
           settings_differ_in(&each->taken.values, &current->taken.values, PLACE_NICS);
}

static bool changes_both(const entrant *each, const entrant *current)
{
    return changes_nics(each, current) && each->versus_current.score.excess < HOPELESS_EXCESS &&
           settings_differ_in(&each->taken.values, &current->taken.values, PLACE_SWITCHES);
}

static status select_from(entrant *field, int count, criterion is_wanted, const entrant *current,
                          arena *scratch, selection *picked, message *why)
{
    *picked = (selection){0, ARENA_NEW(scratch, entrant, count), ARENA_NEW(scratch, entrant *, count)};
    if (!picked->of || !picked->origins)
        return OUT_OF_MEMORY(why);
    for (entrant *each = field; each < field + count; each++)
        if (is_wanted(each, current)) {
            picked->origins[picked->count] = each;
            picked->of[picked->count++] = *each;
        }
    return STATUS_OK;
}

/* With today's switches, on the first seeds. */
static status measure_nics_first(const yardstick *against, int seed_count, selection *picked, arena *scratch,
                                 message *why)
{
    yardstick fewer = *against;
    fewer.how.seed_count = seed_count;
    if (picked->count == 0)
        return STATUS_OK;
    for (entrant *each = picked->of; each < picked->of + picked->count; each++)
        each->taken.values =
            settings_mixed(&each->taken.values, &against->current.taken.values, PLACE_SWITCHES);
    TRY(lab_measure(&against->owner->bench, &fewer.how, &fewer.current.taken, 1, NULL, scratch, why));
    return yardstick_measure(&fewer, picked->of, picked->count, why);
}

static status screen_halfway(const yardstick *against, entrant *field, int count, arena *scratch,
                             message *why)
{
    selection picked;
    TRY(select_from(field, count, changes_nics, &against->current, scratch, &picked, why));
    settings *earlier = ARENA_NEW(scratch, settings, picked.count);
    if (!earlier)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < picked.count; i++) {
        earlier[i] = settings_mixed(&against->current.taken.values, &picked.of[i].taken.values, PLACE_JOB);
        picked.of[i].taken.halfway_from = &earlier[i];
    }
    TRY(measure_nics_first(against, plan_few_seeds(against->how.seed_count), &picked, scratch, why));
    for (int i = 0; i < picked.count; i++)
        if (!picked.of[i].taken.stall)
            comparison_steer(&picked.origins[i]->versus_current,
                             asinh(-picked.of[i].versus_current.gain.mean / HALFWAY_SCALE), 0);
    return STATUS_OK;
}

static status screen_first_step(const yardstick *against, entrant *field, int count, int seed_count,
                                arena *scratch, message *why)
{
    selection picked;
    TRY(select_from(field, count, changes_both, &against->current, scratch, &picked, why));
    TRY(measure_nics_first(against, seed_count, &picked, scratch, why));
    TRY(yardstick_guard(against, picked.of, picked.count, why));
    for (int i = 0; i < picked.count; i++)
        comparison_steer(&picked.origins[i]->versus_current, picked.of[i].versus_current.score.excess,
                         picked.of[i].versus_current.excess_error);
    return STATUS_OK;
}

static status screen_in(const yardstick *against, entrant *field, int count, screening_effort effort,
                        arena *scratch, message *why)
{
    selection picked;
    TRY(select_from(field, count, has_something_to_offer, &against->current, scratch, &picked, why));
    TRY(yardstick_guard(against, picked.of, picked.count, why));
    for (int i = 0; i < picked.count; i++)
        *picked.origins[i] = picked.of[i];
    if (!against->owner->plan.is_screening || !keeps_limits(&against->current.versus_current))
        return STATUS_OK;
    const int seed_count = against->how.seed_count;
    TRY(screen_halfway(against, field, count, scratch, why));
    return screen_first_step(against, field, count,
                             effort == SCREEN_FULLY ? seed_count : plan_half_seeds(seed_count), scratch, why);
}

status screen(const yardstick *against, entrant *field, int count, screening_effort effort, message *why)
{
    arena scratch = {0};
    const status code = screen_in(against, field, count, effort, &scratch, why);
    arena_release(&scratch);
    return code;
}
