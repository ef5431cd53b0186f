#include "models/settings/settings.h"

#include "models/parsing/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How a setting's unit is written out in full: value * multiplier / divisor of `kind`. */
typedef struct {
    unit_kind kind;
    double multiplier, divisor;
    const char *suffix;
} unit_meaning;

static const unit_meaning meanings[] = {
    [IN_BYTES] = {UNIT_BYTES, 1, 1, NULL},   [IN_FRACTION] = {UNIT_FRACTION, 1, 1, NULL},
    [IN_US] = {UNIT_TIME, 1, 1e6, "us"},     [IN_MBPS] = {UNIT_RATE, 1e6, 1, "Mbps"},
    [IN_64_BYTES] = {UNIT_BYTES, 64, 1, ""}, [IN_PERCENT] = {UNIT_FRACTION, 1, 100, "%"},
    [IN_1024THS] = {UNIT_COUNT, 1, 1, ""},   [IN_COUNT] = {UNIT_COUNT, 1, 1, ""},
    [IN_FLAG] = {UNIT_COUNT, 1, 1, ""},      [IN_EXPONENT] = {UNIT_NUMBER, 1, 1, NULL},
};

void settings_set_defaults(settings *values)
{
    memset(values, 0, sizeof *values);
    values->count = SETTING_COUNT;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        values->entries[id].key.id = id;
        values->entries[id].value = setting_table[id].default_value;
    }
}

int settings_find(const settings *values, setting_id id, const char *scope)
{
    if (!*scope)
        return (int)id;
    for (int i = SETTING_COUNT; i < values->count; i++)
        if (values->entries[i].key.id == id && strcmp(values->entries[i].key.scope, scope) == 0)
            return i;
    return -1;
}

bool settings_equal(const settings *a, const settings *b)
{
    for (int i = 0; i < a->count; i++)
        if (a->entries[i].value != b->entries[i].value)
            return false;
    return true;
}

bool settings_differ_in(const settings *a, const settings *b, place_id where)
{
    for (int i = 0; i < a->count; i++)
        if (setting_place(a->entries[i].key.id) == where && a->entries[i].value != b->entries[i].value)
            return true;
    return false;
}

settings settings_mixed(const settings *base, const settings *donor, place_id where)
{
    settings mixed = *base;
    for (int i = 0; i < mixed.count; i++)
        if (setting_place(mixed.entries[i].key.id) == where)
            mixed.entries[i].value = donor->entries[i].value;
    return mixed;
}

double settings_for_job(const settings *values, setting_id id, const char *job_name)
{
    const int own = settings_find(values, id, job_name);
    return values->entries[own >= 0 ? own : (int)id].value;
}

status settings_put(settings *values, const setting_key *key, double value, message *why)
{
    int index = settings_find(values, key->id, key->scope);
    if (index < 0 && values->count == MAX_SETTING_ENTRIES)
        return BAD_INPUT(why, "more than %d settings have an @", MAX_SETTING_ENTRIES - SETTING_COUNT);
    if (index < 0)
        index = values->count++;
    values->entries[index] = (setting_entry){*key, value};
    return STATUS_OK;
}

setting_key setting_key_for_ports(setting_id id, int tier, double speed_bps)
{
    setting_key key = {.id = id};
    text_format(key.scope, SCOPE_SIZE, "%s%s%s", tier > 0 ? switch_tier_names[tier - 1] : "",
                tier > 0 && speed_bps > 0 ? "/" : "",
                speed_bps > 0 ? units_exact(speed_bps, UNIT_RATE).text : "");
    return key;
}

static status parse_port_scope(const char *text, setting_key *key, message *why)
{
    const size_t length = isdigit((unsigned char)*text) ? 0 : strcspn(text, "/");
    double speed_bps = 0;
    int tier = -1;
    setting_text name;
    text_format(name.text, sizeof name.text, "%.*s", (int)lesser((double)length, sizeof name.text), text);
    if (!isdigit((unsigned char)*text))
        TRY(names_choose(switch_tier_names, name.text, "tier", &tier, why));
    if (text[length])
        TRY(units_parse(text + length + (tier >= 0), UNIT_RATE, &speed_bps, why));
    *key = setting_key_for_ports(key->id, tier + 1, speed_bps);
    return *key->scope ? STATUS_OK : BAD_INPUT(why, "expected a tier or a speed after the @");
}

status setting_parse_key(const char *text, setting_key *key, message *why)
{
    const char *names[SETTING_COUNT + 1] = {0};
    for (int id = 0; id < SETTING_COUNT; id++)
        names[id] = setting_table[id].name;
    const char *at = strchrnul(text, '@');
    setting_text name;
    text_format(name.text, sizeof name.text, "%.*s", (int)lesser((double)(at - text), sizeof name.text),
                text);
    int id;
    TRY(names_choose(names, name.text, "setting", &id, why));

    *key = (setting_key){.id = (setting_id)id};
    if (!*at)
        return STATUS_OK;
    if (setting_table[id].group == GROUP_DCQCN || setting_table[id].group == GROUP_FABRIC)
        return BAD_INPUT(why, "%s is the same on every %s, so it takes no @", names[id],
                         setting_table[id].group == GROUP_DCQCN ? "NIC" : "switch");
    if (setting_table[id].group == GROUP_ECN)
        return parse_port_scope(at + 1, key, why);
    if (!at[1] || strlen(at + 1) >= SCOPE_SIZE)
        return BAD_INPUT(why, "expected a workload's name after the @");
    text_format(key->scope, SCOPE_SIZE, "%s", at + 1);
    return STATUS_OK;
}

static status parse_in_nic_unit(const unit_meaning *meaning, const char *text, double *value, message *why)
{
    if (units_parse(text, UNIT_NUMBER, value, why) != STATUS_OK) {
        TRY(units_parse(text, meaning->kind, value, why));
        *value *= meaning->divisor / meaning->multiplier;
    }
    if (fabs(*value - round(*value)) > 1e-6)
        return BAD_INPUT(why, "expected a whole number%s%s, found '%.80s'", *meaning->suffix ? " of " : "",
                         meaning->suffix, text);
    *value = round(*value) + 0.0;
    return STATUS_OK;
}

status setting_parse_value(setting_id id, const char *text, double *value, message *why)
{
    const setting_info *info = &setting_table[id];
    const unit_meaning *meaning = &meanings[info->unit];
    int word = info->unit == IN_FLAG ? names_find(FLAG_WORDS, text) : -1;
    if (info->words)
        TRY(names_choose(info->words, text, "choice", &word, why));
    const bool is_negative = info->unit == IN_EXPONENT && *text == '-';
    if (word >= 0)
        *value = info->words ? word : word % 2;
    else
        TRY(meaning->suffix ? parse_in_nic_unit(meaning, text, value, why)
                            : units_parse(text + is_negative, meaning->kind, value, why));
    *value = is_negative ? 0 - *value : *value;
    if (*value < info->simulated.low || *value > info->simulated.high)
        return BAD_INPUT(why, "expected %s to %s, found '%.80s'",
                         setting_value_text(id, info->simulated.low).text,
                         setting_value_text(id, info->simulated.high).text, text);
    return STATUS_OK;
}

bool setting_parse_cells(const char *text, double *cells)
{
    const size_t digits = strspn(text, "0123456789");
    *cells = strtod(text, NULL);
    return digits > 0 && digits < 10 &&
           names_find(KEYS("cells", "cell", "segments", "segment"),
                      text + digits + strspn(text + digits, " ")) >= 0;
}

setting_text setting_key_text(const setting_key *key)
{
    setting_text out;
    text_format(out.text, sizeof out.text, "%s%s%s", setting_table[key->id].name, *key->scope ? "@" : "",
                key->scope);
    return out;
}

setting_text setting_value_text(setting_id id, double value)
{
    const unit_meaning *meaning = &meanings[setting_table[id].unit];
    setting_text out;
    if (setting_table[id].words)
        text_format(out.text, sizeof out.text, "%s", setting_table[id].words[(int)value]);
    else if (meaning->suffix)
        text_format(out.text, sizeof out.text, "%.0f%s", value, meaning->suffix);
    else
        text_format(out.text, sizeof out.text, "%s%s", value < 0 ? "-" : "",
                    units_exact(fabs(value), meaning->kind).text);
    return out;
}

double setting_step(setting_id id)
{
    const setting_unit unit = setting_table[id].unit;
    return unit == IN_BYTES && setting_table[id].spread != SPREAD_POWERS_OF_TWO ? 1000
           : unit == IN_FRACTION                                                ? 0.01
                                                                                : 1;
}

/* On a log scale, 0 is a word such as "off", and has no neighbours. */
double setting_midway(setting_id id, double from, double to)
{
    const setting_info *info = &setting_table[id];
    const double per_step = 1 / setting_step(id);
    if (info->words || (info->spread != SPREAD_EVEN && from * to == 0))
        return to;
    const double exact = info->spread == SPREAD_EVEN             ? (from + to) / 2
                         : info->spread == SPREAD_LOG_UNDER_1024 ? 1024 - sqrt((1024 - from) * (1024 - to))
                         : info->spread == SPREAD_POWERS_OF_TWO  ? exp2(round(log2(from * to) / 2))
                                                                 : sqrt(from * to);
    const double stepped = round(exact * per_step) / per_step;
    const double midway = info->unit == IN_FRACTION ? stepped : round(stepped) + 0.0;
    return (midway - from) * (to - midway) > 0 ? midway : to;
}

bool setting_fits_device(setting_id id, double value)
{
    const setting_info *info = &setting_table[id];
    const bool is_whole_percent = fabs(value * 100 - round(value * 100)) < 1e-9;
    return value >= info->device.low && value <= info->device.high &&
           (info->unit == IN_FRACTION ? is_whole_percent : value == round(value));
}

status setting_check_device(setting_id id, double value, message *why)
{
    const setting_info *info = &setting_table[id];
    if (setting_fits_device(id, value))
        return STATUS_OK;
    return BAD_INPUT(why, "%s was simulated as %s, but a device holds only %s%s to %s", info->name,
                     setting_value_text(id, value).text,
                     info->unit == IN_FRACTION ? "whole percent from " : "whole numbers from ",
                     setting_value_text(id, info->device.low).text,
                     setting_value_text(id, info->device.high).text);
}
