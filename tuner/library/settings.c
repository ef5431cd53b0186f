/* Listing, setting and reading back a simulator's settings. */
#include "models/settings/knobs.h"
#include "tuner/library/call.h"
#include "tuner/library/simulator.h"

#include <math.h>
#include <string.h>

static const char *const unit_names[] = {[IN_BYTES] = "bytes",     [IN_FRACTION] = "fraction",
                                         [IN_EXPONENT] = "",       [IN_US] = "us",
                                         [IN_MBPS] = "Mbps",       [IN_64_BYTES] = "64 bytes",
                                         [IN_PERCENT] = "percent", [IN_1024THS] = "1024ths",
                                         [IN_COUNT] = "",          [IN_FLAG] = ""};

/* A device holds whole percent of a fraction, and whole numbers of all else. */
static double steps_per_unit(setting_id id)
{
    return setting_table[id].unit == IN_FRACTION ? 100 : 1;
}

static unsigned offered_choices(const setting_info *info, const varied_setting *varied)
{
    unsigned offered = 0;
    for (int c = 0; info->words && c <= (varied ? varied->range.high : info->device.high); c++)
        offered |= 1U << (varied ? varied->choices[c] : c);
    return offered;
}

static rocetune_setting describe(const rocetune_simulator *self, int entry)
{
    const setting_entry *own = &self->values.entries[entry];
    const setting_info *info = &setting_table[own->key.id];
    const varied_setting *varied = scenario_varied(&self->model, entry);
    const interval range = varied && !info->words ? varied->range : info->device;
    rocetune_setting setting = {
        .unit = unit_names[info->unit],
        .help = info->help,
        .value = own->value,
        .today = entry < self->model.current.count ? self->model.current.entries[entry].value : NAN,
        .device_low = info->device.low,
        .device_high = info->device.high,
        .step = 1 / steps_per_unit(own->key.id),
        .low = range.low,
        .high = range.high,
        .is_varied = varied != NULL,
        .is_logarithmic =
            range.low > 0 && info->spread != SPREAD_EVEN && info->spread != SPREAD_LOG_UNDER_1024,
        .choices = info->words,
        .offered_choices = offered_choices(info, varied)};
    text_format(setting.name, sizeof setting.name, "%s", setting_key_text(&own->key).text);
    return setting;
}

bool rocetune_setting_at(const rocetune_simulator *self, int index, rocetune_setting *setting)
{
    for (int entry = 0, listed = 0; entry < self->values.count; entry++)
        if (scenario_uses_setting(&self->model, &self->values.entries[entry].key) && listed++ == index) {
            *setting = describe(self, entry);
            return true;
        }
    return false;
}

static status find_key(const rocetune_simulator *self, const char *name, setting_key *key, message *why)
{
    return name ? scenario_setting_key(&self->model, name, key, why)
                : BAD_INPUT(why, "expected a setting's name");
}

static status set_number(rocetune_simulator *self, const char *name, double value, message *why)
{
    setting_key key;
    TRY(find_key(self, name, &key, why));
    const setting_info *info = &setting_table[key.id];
    const double held = round(value * steps_per_unit(key.id)) / steps_per_unit(key.id) + 0.0;
    if (!setting_fits_device(key.id, held))
        return BAD_INPUT(why, "%s: a device holds %.15g to %.15g%s%s, found %.15g",
                         setting_key_text(&key).text, info->device.low, info->device.high,
                         *unit_names[info->unit] ? " in " : "", unit_names[info->unit], value);
    TRY(scenario_check_value(&self->model, &key, held, why));
    return settings_put(&self->values, &key, held, why);
}

/* A doubt about the scenario's own values is among its warnings already. */
static void renew_doubt(rocetune_simulator *self)
{
    self->doubt = knobs_doubt_marking(&self->values, &self->model.net);
    if (*self->doubt.text &&
        strcmp(self->doubt.text, knobs_doubt_marking(&self->model.current, &self->model.net).text) == 0)
        *self->doubt.text = '\0';
}

rocetune_status rocetune_set(rocetune_simulator *self, const char *name, double value, rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = set_number(self, name, value, &call.why);
    if (code == STATUS_OK)
        renew_doubt(self);
    return call_end(&call, code, why);
}

rocetune_status rocetune_set_text(rocetune_simulator *self, const char *name, const char *text,
                                  rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = name && text ? scenario_assign(&self->model, &self->values, name, text, &call.why)
                            : BAD_INPUT(&call.why, "expected a setting's name and value");
    if (code == STATUS_OK)
        renew_doubt(self);
    return call_end(&call, code, why);
}

static status get(const rocetune_simulator *self, const char *name, double *value, message *why)
{
    setting_key key;
    TRY(find_key(self, name, &key, why));
    const int entry = settings_find(&self->values, key.id, key.scope);
    if (entry < 0)
        return BAD_INPUT(why, "%s has no value of its own, and follows %s", setting_key_text(&key).text,
                         setting_table[key.id].name);
    *value = self->values.entries[entry].value;
    return STATUS_OK;
}

rocetune_status rocetune_get(const rocetune_simulator *self, const char *name, double *value,
                             rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = get(self, name, value, &call.why);
    return call_end(&call, code, why);
}

void rocetune_reset(rocetune_simulator *self)
{
    self->values = self->model.current;
    *self->doubt.text = '\0';
}

rocetune_status rocetune_check_settings(const rocetune_simulator *self, rocetune_message *why)
{
    library_call call;
    status code = call_begin(&call);
    if (code == STATUS_OK)
        code = knobs_check_marking(&self->values, &self->model.net, &call.why);
    return call_end(&call, code, why);
}
