#include "tuner/tuning/trials.h"

#include "models/settings/knobs.h"
#include "search/regression.h"

#include <math.h>

_Static_assert((int)MAX_VARIED <= (int)SEARCH_MAX_DIMENSIONS, "every varied setting is a dimension");

/* Two trials are alike if their coordinates differ by less than this, in root mean square. */
static const double ALIKE_DISTANCE = 0.08;

/* Picks take turns at asking for this much room in the excess, since the limits are where the fluid engine
 * errs most and where a search pushes hardest. */
static const double ROOM_BY_TURN[] = {0, 0.15, 0, 0.4, 0.1, 0.25, 0, 0.6};

/* Settings that gain nothing are picked after those that gain and have less excess than this. */
static const double NO_GAIN_EXCESS = 0.7;

static settings with_values(const scenario *model, const double *values)
{
    settings all = model->current;
    for (int d = 0; d < model->tuning.varied_count; d++) {
        const varied_setting *varied = &model->tuning.varied[d];
        setting_entry *entry = &all.entries[varied->entry];
        const setting_info *info = &setting_table[entry->key.id];
        entry->value = info->words                            ? varied->choices[(int)values[d]]
                       : info->spread == SPREAD_POWERS_OF_TWO ? round(exp2(values[d]))
                                                              : values[d];
    }
    return all;
}

static bool keeps_kmin_under_kmax(const void *context, const double *values)
{
    const scenario *model = context;
    const settings all = with_values(model, values);
    message ignored;
    return knobs_check_marking(&all, &model->net, &ignored) == STATUS_OK;
}

static search_parameter parameter_for(setting_id id, interval range)
{
    static const search_scale scales[] = {[SPREAD_EVEN] = SCALE_EVEN,
                                          [SPREAD_LOG] = SCALE_LOG,
                                          [SPREAD_POWERS_OF_TWO] = SCALE_EVEN,
                                          [SPREAD_LOG_BY_SPEED] = SCALE_LOG,
                                          [SPREAD_LOG_UNDER_1024] = SCALE_LOG_FROM_TOP};
    if (setting_table[id].spread == SPREAD_POWERS_OF_TWO)
        range = (interval){log2(range.low), log2(range.high)};
    return (search_parameter){.low = range.low,
                              .high = range.high,
                              .step = setting_step(id),
                              .scale = scales[setting_table[id].spread],
                              .top = 1024,
                              .relief = (id == SETTING_KMAX) - (id == SETTING_KMIN)};
}

status trials_open(const scenario *model, int capacity, arena *memory, trial_set *trials, message *why)
{
    const tuning_plan *plan = &model->tuning;
    const size_t cells = (size_t)capacity * (size_t)plan->varied_count;
    *trials = (trial_set){
        .model = model,
        .space = {.dimensions = plan->varied_count, .allows = keeps_kmin_under_kmax, .context = model},
        .values = ARENA_NEW(memory, double, cells),
        .points = ARENA_NEW(memory, double, cells),
        .fluid = ARENA_NEW(memory, search_score, capacity),
        .first_steps = ARENA_NEW(memory, search_score, capacity),
        .keeps_limits = ARENA_NEW(memory, bool, capacity),
        .broken_guards = ARENA_NEW(memory, unsigned, capacity),
        .believed = ARENA_NEW(memory, search_score, capacity)};
    for (int d = 0; d < plan->varied_count; d++)
        trials->space.parameters[d] =
            parameter_for(model->current.entries[plan->varied[d].entry].key.id, plan->varied[d].range);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

settings trials_settings_at(const trial_set *trials, const double *point)
{
    double values[SEARCH_MAX_DIMENSIONS];
    space_decode(&trials->space, point, values);
    return with_values(trials->model, values);
}

settings trials_settings_of(const trial_set *trials, int number)
{
    return with_values(trials->model, trials->values + (size_t)number * (size_t)trials->space.dimensions);
}

/* A choice is searched by its place among those that the cluster has, and a power of two by its exponent. */
static double searched_value(const varied_setting *varied, const setting_entry *entry)
{
    if (setting_table[entry->key.id].spread == SPREAD_POWERS_OF_TWO)
        return log2(greater(entry->value, 0.25)); /* which rounds back to 0 */
    if (!setting_table[entry->key.id].words)
        return entry->value;
    int place = 0;
    while (place < varied->range.high && varied->choices[place] != entry->value)
        place++;
    return place;
}

static void fill_row(const trial_set *trials, const settings *values, double *row)
{
    const varied_setting *varied = trials->model->tuning.varied;
    for (int d = 0; d < trials->space.dimensions; d++)
        row[d] = searched_value(&varied[d], &values->entries[varied[d].entry]);
}

void trials_locate(const trial_set *trials, const settings *values, double *point)
{
    double row[SEARCH_MAX_DIMENSIONS] = {0};
    fill_row(trials, values, row);
    space_encode(&trials->space, row, point);
}

void trials_place(trial_set *trials, int number, const settings *values)
{
    double *row = trials->values + (size_t)number * (size_t)trials->space.dimensions;
    fill_row(trials, values, row);
    space_encode(&trials->space, row, trials_point(trials, number));
}

void trials_note(trial_set *trials, int number, const comparison *result, search_score first_step)
{
    trials->fluid[number] = result->score;
    trials->first_steps[number] = first_step;
    trials->keeps_limits[number] = keeps_limits(result);
    trials->broken_guards[number] = result->broken_guards;
    toll_note(&trials->toll, trials->model, result);
}

/* A stall on packets says nothing about time; its excess steers the search away. */
void trials_note_check(trial_set *trials, int number, search_score on_packets)
{
    const search_score *fluid = &trials->fluid[number];
    trials->checked[trials->checked_count] = number;
    trials->surprises[trials->checked_count++] =
        (search_score){isnan(on_packets.objective) ? 0 : on_packets.objective - fluid->objective,
                       on_packets.excess - fluid->excess};
}

static status add_surprises(trial_set *trials, int first, bool to_excess, double *estimates, message *why)
{
    const int dimensions = trials->space.dimensions;
    double points[COUNT_OF(trials->checked) * SEARCH_MAX_DIMENSIONS], values[COUNT_OF(trials->checked)];
    for (int i = 0; i < trials->checked_count; i++) {
        for (int d = 0; d < dimensions; d++)
            points[i * dimensions + d] = trials_point(trials, trials->checked[i])[d];
        values[i] = to_excess ? trials->surprises[i].excess : trials->surprises[i].objective;
    }
    TRY(search_regress(dimensions, points, values, trials->checked_count, trials_point(trials, first),
                       trials->count - first, estimates, why));
    for (int n = first > 0 ? first : 1; n < trials->count;
         n++) /* trial 0 is what the others are measured by */
        *(to_excess ? &trials->believed[n].excess : &trials->believed[n].objective) += estimates[n - first];
    return STATUS_OK;
}

status trials_believe(trial_set *trials, int first, message *why)
{
    for (int n = first; n < trials->count; n++)
        trials->believed[n] = trials->fluid[n];
    if (trials->checked_count == 0 || first == trials->count)
        return STATUS_OK;
    arena memory = {0};
    double *estimates = ARENA_NEW(&memory, double, trials->count - first);
    status code = estimates ? add_surprises(trials, first, false, estimates, why) : OUT_OF_MEMORY(why);
    if (code == STATUS_OK)
        code = add_surprises(trials, first, true, estimates, why);
    arena_release(&memory);
    return code;
}

int trials_fastest(const trial_set *trials)
{
    int fastest = 0;
    for (int n = 1; n < trials->count; n++)
        if (trials->keeps_limits[n] && trials->believed[n].objective < trials->believed[fastest].objective)
            fastest = n;
    return fastest;
}

static bool is_like_any(const trial_set *trials, int number, const int *others, int count, double distance)
{
    for (int i = 0; i < count; i++) {
        double squares = 0;
        for (int d = 0; d < trials->space.dimensions; d++)
            squares += pow(trials_point(trials, number)[d] - trials_point(trials, others[i])[d], 2);
        if (squares <= distance * distance * trials->space.dimensions)
            return true;
    }
    return false;
}

search_score score_for_picking(search_score score, bool needs_gain)
{
    if (needs_gain && score.objective >= 0)
        score.excess = greater(score.excess, NO_GAIN_EXCESS);
    return score;
}

int trials_pick(const trial_set *trials, bool unchecked_only, int wanted, int *numbers)
{
    for (int picked = 0; picked < wanted; picked++) {
        search_score best = {NAN, 0};
        for (int n = 1; n < trials->count; n++) {
            search_score score = score_for_picking(trials->believed[n], trials->keeps_limits[0]);
            score.excess += ROOM_BY_TURN[picked % COUNT_OF(ROOM_BY_TURN)];
            if (search_score_beats(score, best) && !is_like_any(trials, n, numbers, picked, ALIKE_DISTANCE) &&
                !(unchecked_only && is_like_any(trials, n, trials->checked, trials->checked_count, 0))) {
                best = score;
                numbers[picked] = n;
            }
        }
        if (isnan(best.objective))
            return picked;
    }
    return wanted;
}
