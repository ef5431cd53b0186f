#include "models/readers/reading.h"

#include <math.h>
#include <string.h>

const char *const dialect_names[] = {"simai", "astra-sim", "hpcc", "ns3-rdma", "conweave", NULL};

status format_read(const file_format *format, const text_file *file, reading *found, message *why)
{
    const status code = format->describe(file, found, why);
    return found->noticed.memory->exhausted ? OUT_OF_MEMORY(why) : code;
}

void reading_number(reading *found, const char *name, unit_kind unit, double number)
{
    (void)LIST_PUSH(found->noticed.memory, &found->facts,
                    (fact){.name = name, .unit = unit, .number = number});
}

void reading_series(reading *found, const char *name, unit_kind unit, const double *series, int count)
{
    if (series)
        (void)LIST_PUSH(found->noticed.memory, &found->facts,
                        (fact){.name = name, .unit = unit, .number = count, .series = series});
}

void reading_text(reading *found, const char *name, const char *format, ...)
{
    message written;
    va_list values;
    va_start(values, format);
    text_format_list(written.text, sizeof written.text, format, values);
    va_end(values);
    const char *text = arena_copy_text(found->noticed.memory, written.text, strlen(written.text));
    (void)LIST_PUSH(found->noticed.memory, &found->facts, (fact){.name = name, .text = text});
}

void reading_rates(reading *found, double *speeds_bps, int count)
{
    message text = {""};
    sort_numbers(speeds_bps, count);
    for (int i = 0, first = 0; i < count; i++)
        if (i + 1 == count || speeds_bps[i + 1] != speeds_bps[i]) {
            message_append(&text, "%s%d x %s", first > 0 ? ", " : "", i + 1 - first,
                           units_exact(speeds_bps[i], UNIT_RATE).text);
            first = i + 1;
        }
    reading_text(found, "rates", "%s", text.text);
}

status reading_setting(reading *found, const char *path, found_setting added, message *why)
{
    const setting_info *info = &setting_table[added.id];
    if (added.value < info->simulated.low || added.value > info->simulated.high)
        return BAD_LINE(path, added.line > 0 ? added.line : 1, why, "that makes %s %g; expected %s to %s",
                        info->name, added.value, setting_value_text(added.id, info->simulated.low).text,
                        setting_value_text(added.id, info->simulated.high).text);
    for (found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (each->id == added.id && each->speed_bps == added.speed_bps && each->tier == added.tier) {
            *each = added;
            return STATUS_OK;
        }
    if (found->settings.count == 8 * MAX_SETTING_ENTRIES)
        return BAD_LINE(path, added.line > 0 ? added.line : 1, why, "more than %d settings",
                        found->settings.count);
    return LIST_PUSH(found->noticed.memory, &found->settings, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

bool reading_gives_marking(const reading *found)
{
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (setting_table[each->id].group == GROUP_ECN)
            return true;
    return found->never_marks;
}

double reading_fact(const reading *found, const char *name)
{
    for (int i = 0; i < found->facts.count; i++)
        if (strcmp(found->facts.items[i].name, name) == 0)
            return found->facts.items[i].number;
    return NAN;
}
