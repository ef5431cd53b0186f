#include "models/readers/counters/counter_reader.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* ---- Values ---- */

static const char *kept_copy(arena *memory, const char **latest, const char *text)
{
    if (!*latest || strcmp(*latest, text) != 0)
        *latest = arena_copy_text(memory, text, strlen(text));
    return *latest;
}

static status keep(counter_reader *reader, counter_key key, uint64_t value, double grain, message *why)
{
    snapshot *taken = reader->taken;
    arena *memory = taken->noticed->memory;
    if (key.queue != ANY_QUEUE && key.queue != taken->queue && key.rule->id != COUNTER_SENT_BYTES)
        return STATUS_OK;
    if (taken->readings.count == MAX_COUNTER_READINGS)
        return BAD_COUNTER(reader, why, "a snapshot may have %d counters; diagnose a part of the fabric",
                           MAX_COUNTER_READINGS);
    if (strlen(key.port) > MAX_PORT_NAME || strlen(reader->device) > MAX_DEVICE_NAME)
        return BAD_COUNTER(reader, why, "a device's name may have %d bytes, and a port's %d", MAX_DEVICE_NAME,
                           MAX_PORT_NAME);
    const counter_reading added = {
        .device = kept_copy(memory, &reader->kept_device, reader->device),
        .port = kept_copy(memory, &reader->kept_port, counter_port_spelled(key.port).port),
        .path = reader->path,
        .value = key.rule->scale > 0 ? value * (uint64_t)key.rule->scale : value,
        .grain = (float)grain,
        .line = reader->line,
        .order = taken->readings.count,
        .queue = (short)key.queue,
        .id = (uint8_t)key.rule->id,
        .source = (uint8_t)key.rule->source,
        .is_nic = key.is_nic};
    return added.device && added.port && LIST_PUSH(memory, &taken->readings, added) ? STATUS_OK
                                                                                    : OUT_OF_MEMORY(why);
}

/* Commas must part thousands. */
static bool parse_count(const char *text, uint64_t *value)
{
    const size_t length = strlen(text);
    const bool has_commas = strchr(text, ',') != NULL;
    *value = 0;
    for (size_t i = 0; i < length; i++) {
        const bool is_comma_due = has_commas && i > 0 && (length - i) % 4 == 0;
        if (is_comma_due ? text[i] != ','
                         : !isdigit((unsigned char)text[i]) || __builtin_mul_overflow(*value, 10, value) ||
                               __builtin_add_overflow(*value, text[i] - '0', value))
            return false;
    }
    return length > 0;
}

/* NVUE's KB is 1,024 bytes, and it prints two decimals. */
static bool parse_size(const char *text, double *value, double *grain)
{
    char *unit;
    *value = strtod(text, &unit);
    const int power = names_find(KEYS("Bytes", "KB", "MB", "GB", "TB", "PB"), unit + strspn(unit, " "));
    *value = ldexp(*value, 10 * power);
    *grain = power > 0 ? ldexp(0.01, 10 * power) : 0;
    return isdigit((unsigned char)*text) && power >= 0 && *value < 0x1p64;
}

status counters_add_text(counter_reader *reader, counter_key key, const char *text, message *why)
{
    uint64_t count;
    double size, grain;
    if (!key.rule || names_find(KEYS("N/A", "NA", "-", "--"), text) >= 0)
        return STATUS_OK;
    if (parse_count(text, &count))
        return keep(reader, key, count, 0, why);
    if (parse_size(text, &size, &grain))
        return keep(reader, key, (uint64_t)size, grain, why);
    return BAD_COUNTER(reader, why, "%s: expected a whole number or N/A, found '%.40s'", key.rule->name,
                       text);
}

status counters_add_number(counter_reader *reader, counter_key key, double value, message *why)
{
    if (!key.rule || isnan(value))
        return STATUS_OK;
    if (value < 0 || value > 0x1p64)
        return BAD_COUNTER(reader, why, "%s: expected a count, found %g", key.rule->name, value);
    return keep(reader, key, value < 0x1p64 ? (uint64_t)value : UINT64_MAX, 0, why);
}

/* ---- Times ---- */

/* A zone's name is passed over, since only one device's times are ever subtracted. NaN if it is no date. */
static double parse_time_s(const char *text)
{
    static const char *const forms[] = {"%Y-%m-%dT%T",    "%Y-%m-%d %T",    "%a %b %d %r",    "%a %b %d %T",
                                        "%a %d %b %Y %r", "%a %d %b %Y %T", "%a, %d %b %Y %T"};
    char *end;
    if (strspn(text, "0123456789") == 10 && *text <= '4') {
        const double seconds = strtod(text, &end);
        return *end || seconds >= 5e9 ? NAN : seconds;
    }
    for (int f = 0; f < COUNT_OF(forms); f++) {
        struct tm parts = {0};
        end = strptime(text, forms[f], &parts);
        if (!end)
            continue;
        const double fraction_s = *end == '.' ? lesser(strtod(end, &end), 1) : 0;
        if (parts.tm_year == 0 && !(strrchr(end, ' ') && strptime(strrchr(end, ' '), " %Y", &parts)))
            return NAN;
        const char *zone = end + strspn(end, " ");
        const char *rest = *zone == '+' || *zone == '-' ? strptime(zone, "%z", &parts) : zone;
        const double offset_s = (double)parts.tm_gmtoff;
        return rest && strlen(rest) <= strlen("CEST 2025 ") ? (double)timegm(&parts) + fraction_s - offset_s
                                                            : NAN;
    }
    return NAN;
}

status counters_add_time(counter_reader *reader, counter_id id, const char *text, message *why)
{
    const double time_s = isalnum((unsigned char)*text) ? parse_time_s(text) : NAN;
    const counter_key key = {&(counter_rule){.name = "time", .id = id}, "", .queue = ANY_QUEUE};
    return time_s > 0 ? counters_add_number(reader, key, round(1e3 * time_s), why) : STATUS_OK;
}
