#include "models/readers/counters/counter_prometheus.h"

#include "models/parsing/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef enum {
    LABEL_DEVICE,
    LABEL_PORT,
    LABEL_DIRECTION,
    LABEL_PRIORITY,
    LABEL_INSTANCE,
    LABEL_COUNT
} label_id;

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

bool counters_is_metric(const char *line)
{
    const char next = line[strspn(line, NAME_LETTERS)];
    return (after(line, "node_") || after(line, "rdma_")) && (next == '{' || next == ' ' || next == '\t');
}

/* From after the opening brace. Returns what follows the closing one, or NULL if they are not labels. */
static char *split_labels(char *at, const char **labels)
{
    for (at += strspn(at, " ,"); *at != '}'; at += strspn(at, " ,")) {
        char *name = at, *end = at + strspn(at, NAME_LETTERS);
        if (strncmp(end, "=\"", 2) != 0)
            return NULL;
        *end = '\0';
        for (at = end + 2; *at && *at != '"'; at++)
            at += at[0] == '\\' && at[1];
        if (!*at)
            return NULL;
        *at++ = '\0';
        const int id = names_find(KEYS("device", "port", "direction", "priority", "instance"), name);
        if (id >= 0)
            labels[id] = end + 2;
    }
    return at + 1;
}

typedef struct {
    char text[96];
} counter_name;

/* The name that ethtool or sysfs has for it, or one that node_exporter made up. */
static counter_name own_name(const char *metric, const char *const *labels)
{
    static const char *const prefixes[][2] = {{"node_infiniband_", ""},
                                              {"node_ethtool_received_", "rx_"},
                                              {"node_ethtool_transmitted_", "tx_"},
                                              {"node_ethtool_", ""},
                                              {"rdma_", ""}};
    counter_name name = {""};
    const int pause =
        names_find(KEYS("rdma_roce_pfc_pause_frames_total", "rdma_roce_pfc_pause_duration_total"), metric);
    const size_t length = strlen(metric),
                 suffix = length > 6 && strcmp(metric + length - 6, "_total") == 0 ? 6 : 0;
    if (pause >= 0)
        text_format(name.text, sizeof name.text, "%s_prio%s_pause%s", labels[LABEL_DIRECTION],
                    labels[LABEL_PRIORITY], pause == 1 ? "_duration" : "");
    for (int p = 0; p < COUNT_OF(prefixes) && !*name.text; p++)
        if (after(metric, prefixes[p][0]) && length > strlen(prefixes[p][0]) + suffix)
            text_format(name.text, sizeof name.text, "%s%.*s", prefixes[p][1],
                        (int)(length - strlen(prefixes[p][0]) - suffix), after(metric, prefixes[p][0]));
    return name;
}

static status take_sample(counter_reader *reader, const char *metric, const char *const *labels,
                          const char *rest, message *why)
{
    counter_place place;
    text_format(place.port, sizeof place.port, "%s%s%s", labels[LABEL_DEVICE], *labels[LABEL_PORT] ? "/" : "",
                labels[LABEL_PORT]);
    counter_key key = counter_of_nic(own_name(metric, labels).text, place.port);
    const counter_key clock = {&(counter_rule){.name = "time", .id = COUNTER_CLOCK_MS}, "",
                               .queue = ANY_QUEUE};
    const bool is_clock = strcmp(metric, "node_time_seconds") == 0;
    if (!key.rule && !is_clock)
        return STATUS_OK;
    char *end, *last;
    const double value = strtod(rest, &end), stamp_ms = strtod(end, &last);
    if (end == rest || *last || (*end && !strchr(" \t", *end)))
        return BAD_COUNTER(reader, why, "%.80s: expected a number, found '%.40s'", metric,
                           rest + strspn(rest, " \t"));
    if (is_clock)
        return counters_add_number(reader, clock, round(1e3 * value), why);
    counter_rule exported = *key.rule;
    exported.source = SOURCE_PROMETHEUS;
    key.rule = &exported;
    TRY(counters_add_number(reader, key, value, why));
    /* OpenMetrics gives seconds, and Prometheus's own format milliseconds. */
    return stamp_ms > 0
               ? counters_add_number(reader, clock, round(stamp_ms < 1e11 ? 1e3 * stamp_ms : stamp_ms), why)
               : STATUS_OK;
}

status counters_read_metric(counter_reader *reader, char *line, message *why)
{
    const char *labels[LABEL_COUNT] = {"", "", "", "", ""}, *device = reader->device;
    char *end = line + strspn(line, NAME_LETTERS);
    const char *rest = *end == '{' ? split_labels(end + 1, labels) : end + 1;
    *end = '\0';
    if (!rest)
        return BAD_COUNTER(reader, why, "%.80s: expected labels such as {device=\"mlx5_0\"}", line);
    const char *instance = labels[LABEL_INSTANCE], *colon = strrchr(instance, ':');
    char host[MAX_DEVICE_NAME + 2];
    text_format(host, sizeof host, "%.*s", (int)(colon ? (size_t)(colon - instance) : strlen(instance)),
                instance);
    reader->device = *host ? host : device;
    const status code = take_sample(reader, line, labels, rest, why);
    reader->device = device;
    return code;
}
