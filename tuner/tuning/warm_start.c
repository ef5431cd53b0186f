#include "tuner/tuning/warm_start.h"

#include "tuner/samples/codec.h"

#include <math.h>
#include <string.h>

static bool may_choose(const varied_setting *varied, double value)
{
    for (int place = 0; place <= varied->range.high; place++)
        if (varied->choices[place] == value)
            return true;
    return false;
}

/* Where the earlier study had no such scope, its general value held there. A setting that it did not have at
 * all stays as it is today, and so does a choice that this cluster lacks. */
static status read_carried(const scenario *model, const char *text, settings *values, message *why)
{
    settings earlier;
    settings_set_defaults(&earlier);
    for (int id = 0; id < earlier.count; id++)
        earlier.entries[id].value = NAN;
    TRY(read_settings(text, &earlier, why));
    *values = model->current;
    for (int d = 0; d < model->tuning.varied_count; d++) {
        const varied_setting *varied = &model->tuning.varied[d];
        setting_entry *entry = &values->entries[varied->entry];
        const int found = settings_find(&earlier, entry->key.id, entry->key.scope);
        const double value =
            found >= 0 ? earlier.entries[found].value : settings_general(&earlier, entry->key.id);
        if (setting_table[entry->key.id].words ? may_choose(varied, value) : !isnan(value))
            entry->value = value;
    }
    return STATUS_OK;
}

static void snapped_point(const trial_set *trials, const settings *values, double *point)
{
    trials_locate(trials, values, point);
    space_snap(&trials->space, point);
}

status warm_start_carry_over(const warm_starts *starts, trial_set *trials, message *why)
{
    const int dimensions = trials->space.dimensions;
    warm_trials *warm = &trials->warm;
    double today[SEARCH_MAX_DIMENSIONS];
    snapped_point(trials, &trials->model->current, today);
    for (const warm_start *start = starts->items; start < LIST_END(starts) && warm->count < MOST_WARM_TRIALS;
         start++) {
        settings values;
        double *point = warm->points[warm->count];
        const size_t point_bytes = (size_t)dimensions * sizeof *point;
        TRY(read_carried(trials->model, start->settings, &values, why));
        snapped_point(trials, &values, point);
        bool is_new = memcmp(point, today, point_bytes) != 0;
        for (int i = 0; i < warm->count; i++)
            is_new &= memcmp(point, warm->points[i], point_bytes) != 0;
        if (is_new)
            warm->sources[warm->count++] = start->source;
    }
    return STATUS_OK;
}
