#include "models/readers/device_settings/sonic_config.h"

#include "models/readers/device_settings/port_survey.h"
#include "models/readers/device_settings/sonic_buffers.h"
#include "models/readers/device_settings/sonic_tables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *root;
    port_survey ports;
} survey;

static bool recognises(const text_file *file)
{
    static const char *const tables[] = {"\"WRED_PROFILE\"", "\"BUFFER_POOL\"", "\"PORT_QOS_MAP\"",
                                         "\"DEVICE_METADATA\"", "\"QUEUE\""};
    for (int i = 0; json_file_recognises(file) && i < COUNT_OF(tables); i++)
        if (strstr(file->text, tables[i]))
            return true;
    return false;
}

static status read_profile(const survey *all, const char *reference, port_marking *own, message *why)
{
    const setting_text name = sonic_referenced_name(reference);
    void *entry = json_object_iter_at(json_object_get(all->root, "WRED_PROFILE"), name.text);
    if (!entry)
        return BAD_INPUT(why, "queue %d of %s names the WRED profile '%s', which the file lacks",
                         all->ports.queue, own->port.text, name.text);
    const json_t *profile = json_object_iter_value(entry),
                 *enabled = json_object_get(profile, "wred_green_enable");
    own->profile = json_object_iter_key(entry);
    own->marks =
        (json_is_true(enabled) || strcasecmp(json_text(profile, "wred_green_enable"), "true") == 0) &&
        (strcasestr(json_text(profile, "ecn"), "all") || strcasestr(json_text(profile, "ecn"), "green"));
    if (!own->marks)
        return STATUS_OK;
    own->marking = (dcqcn_marking){-1, -1, 100};
    TRY(json_quantity(profile, "green_min_threshold", UNIT_COUNT, 0, 1e12, &own->marking.kmin_bytes, why));
    TRY(json_quantity(profile, "green_max_threshold", UNIT_COUNT, 0, 1e12, &own->marking.kmax_bytes, why));
    TRY(json_quantity(profile, "green_drop_probability", UNIT_COUNT, 0, 100, &own->marking.pmax, why));
    own->marking.pmax /= 100;
    if (own->marking.kmin_bytes < 0 || own->marking.kmax_bytes < own->marking.kmin_bytes)
        return BAD_INPUT(
            why, "the WRED profile '%s' needs a green_min_threshold, and a green_max_threshold of no less",
            own->profile);
    return STATUS_OK;
}

static status add_port(survey *all, const char *port, size_t length, const char *reference, message *why)
{
    port_marking own = {0};
    text_format(own.port.text, sizeof own.port.text, "%.*s",
                (int)lesser((double)length, sizeof own.port.text), port);
    if (!survey_wants(&all->ports, own.port.text))
        return STATUS_OK;
    TRY(read_profile(all, reference, &own, why));
    TRY(json_quantity(json_object_get(json_object_get(all->root, "PORT"), own.port.text), "speed", UNIT_COUNT,
                      0, 1e8, &own.speed_bps, why));
    own.speed_bps *= 1e6;
    return survey_add(&all->ports, own, why);
}

/* "Ethernet0|3", "Ethernet0,Ethernet4|3-4" or, on a chassis, "host|asic|Ethernet0|3". */
static status read_queue(survey *all, const char *key, const char *reference, message *why)
{
    const char *bar = strrchr(key, '|');
    if (!bar)
        return STATUS_OK;
    char *end;
    const long first = strtol(bar + 1, &end, 10), last = *end == '-' ? strtol(end + 1, NULL, 10) : first;
    const char *earlier_bar = memrchr(key, '|', (size_t)(bar - key));
    for (const char *port = earlier_bar ? earlier_bar + 1 : key;
         port < bar && first <= all->ports.queue && all->ports.queue <= last; port += strcspn(port, ",|") + 1)
        TRY(add_port(all, port, strcspn(port, ",|"), reference, why));
    return STATUS_OK;
}

static bool lacks_port(const survey *all, const char *name)
{
    const char *key;
    json_t *port, *ports = json_object_get(all->root, "PORT");
    json_object_foreach (ports, key, port)
        if (strcasecmp(key, name) == 0)
            return false;
    return ports != NULL;
}

static void explain_no_profile(const survey *all, int queues_with_profile)
{
    const char *port = all->ports.found->hints.port;
    if (port && lacks_port(all, port))
        message_set(&all->ports.found->obstacle, "it has no port %s", port);
    else
        message_set(&all->ports.found->obstacle,
                    "queue %d of %s has no WRED profile, so it gives no ECN thresholds%s", all->ports.queue,
                    port ? port : "every port", queues_with_profile > 0 ? "; queue names another" : "");
}

static status read_queues(survey *all, message *why)
{
    const char *key;
    json_t *queue;
    int count = 0;
    json_object_foreach (json_object_get(all->root, "QUEUE"), key, queue)
        if (*json_text(queue, "wred_profile")) {
            count++;
            TRY(read_queue(all, key, json_text(queue, "wred_profile"), why));
        }
    reading_number(all->ports.found, "queues_with_profile", UNIT_COUNT, count);
    reading_number(all->ports.found, "ports", UNIT_COUNT,
                   (double)json_object_size(json_object_get(all->root, "PORT")));
    if (all->ports.count == 0)
        explain_no_profile(all, count);
    return STATUS_OK;
}

/* RoCE needs PFC, so the default queue is the wrong one where only others have it. */
static void check_default_queue(const survey *all)
{
    const char *port, *others = NULL;
    json_t *map;
    json_object_foreach (json_object_get(all->root, "PORT_QOS_MAP"), port, map) {
        const char *priorities = json_text(map, "pfc_enable");
        if (strchr(priorities, '0' + DEFAULT_ROCE_QUEUE))
            return;
        others = *priorities ? priorities : others;
    }
    if (others)
        message_set(
            &all->ports.found->obstacle,
            "PFC is on for priority %.20s and not for %d; say which queue carries RoCE, as in queue: %c",
            others, DEFAULT_ROCE_QUEUE, *others);
}

/* As SONiC's buffers.json is, which has its ECN thresholds in another file. */
static bool is_only_buffers(const survey *all)
{
    const sim_buffer *buffer = &all->ports.found->buffer;
    return (buffer->pool_bytes > 0 || buffer->pfc_alpha > 0) && !json_object_get(all->root, "WRED_PROFILE") &&
           all->ports.count == 0;
}

static status describe(const text_file *file, reading *found, message *why)
{
    survey all = {.ports = survey_open(found)};
    TRY(sonic_load_tables(file, &all.root, why));
    status code = in_file(read_queues(&all, why), file->path, why);
    if (!found->hints.has_queue)
        check_default_queue(&all);
    if (code == STATUS_OK)
        code = in_file(sonic_read_buffer(all.root, file->path, found, why), file->path, why);
    if (is_only_buffers(&all))
        found->obstacle = (message){""};
    else if (code == STATUS_OK)
        code = survey_close(&all.ports, file->path, why);
    json_decref(all.root);
    return code;
}

const file_format sonic_config_format = {"sonic-config", "a SONiC configuration", ROLE_SETTINGS, recognises,
                                         describe};
