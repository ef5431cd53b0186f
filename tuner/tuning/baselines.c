#include "tuner/tuning/baselines.h"

#include "models/settings/presets.h"

#include <math.h>

static bool has_training_job(const scenario *model)
{
    FOR_EACH_TENANT (model, work)
        if (job_has_gradients(work) && !work->why_no_buckets)
            return true;
    return false;
}

int baseline_vendor_count(const scenario *model)
{
    int count = 0;
    for (int p = 0; p < preset_count; p++)
        count += preset_fits(&presets[p], &model->net) && presets[p].kind != PRESET_NEVER_MARKS;
    return count;
}

int baseline_count(const scenario *model)
{
    return 2 + baseline_vendor_count(model) + has_training_job(model);
}

/* Whole tensors with no credit to hold them back, or one bucket for the whole model. */
static void remove_partitioning(const scenario *model, settings *values)
{
    double tensor_bytes = 0, model_bytes = 0;
    FOR_EACH_TENANT (model, work) {
        tensor_bytes = greater(tensor_bytes, work->largest_tensor_bytes);
        model_bytes = greater(model_bytes, work->gradient_bytes);
    }
    for (setting_entry *entry = values->entries; entry < values->entries + values->count; entry++)
        if (entry->key.id >= SETTING_PARTITION && entry->key.id <= SETTING_BUCKET &&
            scenario_uses_setting(model, &entry->key))
            entry->value =
                ceil((entry->key.id == SETTING_PARTITION ? tensor_bytes : model_bytes) / 1e6) * 1e6;
}

baseline baseline_at(const scenario *model, int index)
{
    baseline found = {"current", model->current};
    if (index == 0)
        return found;
    for (const preset *each = presets; each < presets + preset_count; each++)
        if (preset_fits(each, &model->net) && --index == 0) {
            found.name = each->name;
            preset_apply(each, &model->net, &found.values);
            return found;
        }
    found.name = "no-partitioning";
    remove_partitioning(model, &found.values);
    return found;
}

static bool may_take(const scenario *model, int entry, double value)
{
    const varied_setting *varied = scenario_varied(model, entry);
    return varied && setting_fits_device(model->current.entries[entry].key.id, value) &&
           (!varied->is_range_given || (value >= varied->range.low && value <= varied->range.high));
}

bool baseline_is_allowed(const scenario *model, const settings *values)
{
    for (int i = 0; i < values->count; i++)
        if (values->entries[i].value != model->current.entries[i].value &&
            !may_take(model, i, values->entries[i].value))
            return false;
    return true;
}

bool move_halfway_to(const scenario *model, double goal, int entry, settings *values)
{
    setting_entry *moved = &values->entries[entry];
    const double before = moved->value;
    message ignored;
    moved->value = setting_midway(moved->key.id, goal, before);
    if (!may_take(model, entry, moved->value) ||
        knobs_check_marking(values, &model->net, &ignored) != STATUS_OK)
        moved->value = before;
    return moved->value != before;
}
