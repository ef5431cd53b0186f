/* A snapshot's readings: their values, and one for each counter. */
#include "models/readers/counters/counters.h"

#include "models/parsing/names.h"
#include "models/readers/counters/counter_reader.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { USUAL_QUEUE = 3 };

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

/* ---- Files ---- */

status counters_read(const text_file *file, const char *name, snapshot *taken, message *why)
{
    if (strnlen(file->text, (size_t)COUNTERS_LIMIT_BYTES + 1) > COUNTERS_LIMIT_BYTES)
        return BAD_INPUT(why, "%s is over the limit of %d MiB for a file of counters", file->path,
                         COUNTERS_LIMIT_BYTES >> 20);
    text_file own = *file;
    own.path = arena_copy_text(taken->noticed->memory, file->path, strlen(file->path));
    return own.path ? counters_split(&own, name, taken, why) : OUT_OF_MEMORY(why);
}

static int compare_names(const char *a, const char *b)
{
    return a == b ? 0 : strverscmp(a, b);
}

static int compare_counters(const counter_reading *a, const counter_reading *b)
{
    int order = compare_names(a->device, b->device);
    order = order != 0 ? order : compare_names(a->port, b->port);
    return order != 0 ? order : a->id - b->id;
}

int counters_compare(const counter_reading *a, const counter_reading *b)
{
    const int order = compare_counters(a, b);
    return order != 0 ? order : b->queue - a->queue;
}

static int by_counter_and_source(const void *first, const void *second)
{
    const counter_reading *a = first, *b = second;
    const int order = counters_compare(a, b);
    return order != 0 ? order : a->source != b->source ? a->source - b->source : a->order - b->order;
}

static status refuse_twins(const counter_reading *first, const counter_reading *second, message *why)
{
    return BAD_LINE(
        second->path, second->line, why,
        "%s of %s%s%s has another value at %s:%d; a snapshot holds each counter once, so name each "
        "device and port by a prompt, a line such as '### gpu1 eth0' or the file's name",
        counter_table[first->id].name, *first->device ? first->device : "an unnamed device",
        *first->port ? ":" : "", first->port, first->path, first->line);
}

status counters_settle(snapshot *taken, message *why)
{
    counter_reading *readings = taken->readings.items;
    int kept = 0;
    if (taken->readings.count > 0)
        qsort(readings, (size_t)taken->readings.count, sizeof *readings, by_counter_and_source);
    for (const counter_reading *each = readings; each < LIST_END(&taken->readings); each++) {
        counter_reading *last = kept > 0 ? &readings[kept - 1] : NULL;
        if (!last || compare_counters(last, each) != 0 ||
            (last->queue != each->queue && each->id == COUNTER_SENT_BYTES))
            readings[kept++] = *each;
        else if (each->id >= COUNTER_COUNT) /* the first look at the clock, and the latest clearing */
            last->value =
                (each->value < last->value) == (each->id == COUNTER_CLOCK_MS) ? each->value : last->value;
        else if (last->queue == each->queue && last->source == each->source && last->value != each->value)
            return refuse_twins(last, each, why);
    }
    taken->readings.count = kept;
    return STATUS_OK;
}

/* ---- As a kind of file ---- */

static bool recognises(const text_file *file)
{
    const bool is_exported = text_has_near_start(file, KEYS("# TYPE "));
    return (is_exported && (strstr(file->text, "node_infiniband_") || strstr(file->text, "node_ethtool_") ||
                            strstr(file->text, "rdma_np_"))) ||
           text_has_near_start(
               file, KEYS("NIC statistics:", "hw_counters", "np_cnp_sent", "rp_cnp_handled",
                          "np_cnp_packets_sent", "_prio3_", " PFC3 ", "\"PFC3\"", "Counter/pkts",
                          "EcnMarked/pkts", "RX_OK", "\"totalpacket\"", "\"ecnmarkedpacket\"", "rx-pfc-stats",
                          "rx-pause-frames", "tx-uc-buffer-discards", "RxPfc", "OutOctets", "OutDiscards",
                          "\"outOctets\"", "\"rxFrames\"", "\"intfQueueCounters\"", "\"egressQueueCounters\"",
                          "\"transmit-pkts\"", "\"pause-frames-rx\""));
}

static status describe(const text_file *file, reading *found, message *why)
{
    snapshot taken = {&found->noticed, .queue = found->hints.has_queue ? found->hints.queue : USUAL_QUEUE};
    TRY(counters_read(file, "", &taken, why));
    TRY(counters_settle(&taken, why));
    double totals[COUNTER_COUNT] = {0}, device_count = 0, port_count = 0;
    bool is_there[COUNTER_COUNT] = {false};
    const counter_reading *last = NULL;
    for (const counter_reading *each = taken.readings.items; each < LIST_END(&taken.readings); each++) {
        if (each->id >= COUNTER_COUNT || (each->queue != ANY_QUEUE && each->queue != taken.queue))
            continue;
        const bool is_new_device = !last || strcmp(last->device, each->device) != 0;
        device_count += is_new_device;
        port_count += is_new_device || strcmp(last->port, each->port) != 0;
        totals[each->id] += (double)each->value;
        is_there[each->id] = true;
        last = each;
    }
    if (!last)
        return BAD_INPUT(why, "%s has no counter of RoCE traffic on queue %d", file->path, taken.queue);
    reading_number(found, "devices", UNIT_COUNT, device_count);
    reading_number(found, "ports", UNIT_COUNT, port_count);
    reading_number(found, "queue", UNIT_COUNT, taken.queue);
    for (int id = 0; id < COUNTER_COUNT; id++)
        if (is_there[id])
            reading_number(found, counter_table[id].name,
                           id == COUNTER_PAUSED_US || id == COUNTER_PAUSING_US ? UNIT_TIME : UNIT_COUNT,
                           totals[id]);
    return STATUS_OK;
}

const file_format counters_format = {"counters", "a snapshot of counters", ROLE_COUNTERS, recognises,
                                     describe};
