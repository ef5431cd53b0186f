/* SONiC's config_db.json, or a part of one: the ECN thresholds of the RoCE queue, by the profile that each
 * port's queue names. */
#include "models/formats/sonic.h"

#include "models/readers/names.h"
#include "simcore/dcqcn.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_QUEUE = 3, MAX_SPEEDS = 16 };

/* What the ports of one speed do. */
typedef struct {
    double speed_bps; /* 0 if the file does not say */
    const char *profile;
    setting_text port; /* the first of them */
    dcqcn_marking marking;
    bool marks;
    bool has_other_profiles;
} port_marking;

typedef struct {
    json_t *root;
    reading *found;
    int queue, count;
    port_marking by_speed[MAX_SPEEDS];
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
        return BAD_INPUT(why, "queue %d of %s names the WRED profile '%s', which the file lacks", all->queue,
                         own->port.text, name.text);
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
    own->marking.kmax_bytes =
        greater(own->marking.kmax_bytes, own->marking.kmin_bytes + 1); /* equal ones are a step */
    return STATUS_OK;
}

static bool mark_alike(const port_marking *a, const port_marking *b)
{
    return a->marks == b->marks && a->marking.kmin_bytes == b->marking.kmin_bytes &&
           a->marking.kmax_bytes == b->marking.kmax_bytes && a->marking.pmax == b->marking.pmax;
}

static status add_port(survey *all, const char *port, size_t length, const char *reference, message *why)
{
    port_marking own = {0};
    text_format(own.port.text, sizeof own.port.text, "%.*s",
                (int)lesser((double)length, sizeof own.port.text), port);
    if (all->found->hints.port && strcasecmp(all->found->hints.port, own.port.text) != 0)
        return STATUS_OK;
    TRY(read_profile(all, reference, &own, why));
    TRY(json_quantity(json_object_get(json_object_get(all->root, "PORT"), own.port.text), "speed", UNIT_COUNT,
                      0, 1e8, &own.speed_bps, why));
    own.speed_bps *= 1e6;
    for (port_marking *other = all->by_speed; other < all->by_speed + all->count; other++) {
        const bool is_like = other->speed_bps == own.speed_bps;
        if (!mark_alike(other, &own) &&
            (is_like || other->speed_bps * own.speed_bps == 0 || other->marks != own.marks) &&
            !*all->found->obstacle.text)
            message_set(&all->found->obstacle,
                        "queue %d marks by '%s' on %s, and by '%s' on %s; say which to take, as in port: %s",
                        all->queue, other->profile, other->port.text, own.profile, own.port.text,
                        own.port.text);
        if (is_like) {
            other->has_other_profiles |= strcmp(other->profile, own.profile) != 0;
            return STATUS_OK;
        }
    }
    if (all->count == MAX_SPEEDS)
        return BAD_INPUT(why, "the ports have more than %d speeds", MAX_SPEEDS);
    all->by_speed[all->count++] = own;
    return STATUS_OK;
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
         port < bar && first <= all->queue && all->queue <= last; port += strcspn(port, ",|") + 1)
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
    const char *port = all->found->hints.port;
    if (port && lacks_port(all, port))
        message_set(&all->found->obstacle, "it has no port %s", port);
    else
        message_set(&all->found->obstacle,
                    "queue %d of %s has no WRED profile, so it gives no ECN thresholds%s", all->queue,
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
    reading_number(all->found, "queues_with_profile", UNIT_COUNT, count);
    reading_number(all->found, "ports", UNIT_COUNT,
                   (double)json_object_size(json_object_get(all->root, "PORT")));
    if (all->count == 0)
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
        if (strchr(priorities, '0' + DEFAULT_QUEUE))
            return;
        others = *priorities ? priorities : others;
    }
    if (others)
        message_set(
            &all->found->obstacle,
            "PFC is on for priority %.20s and not for %d; say which queue carries RoCE, as in queue: %c",
            others, DEFAULT_QUEUE, *others);
}

/* A speed with several profiles gets no name, since a patch for one would leave the rest. */
static void name_profiles(const survey *all)
{
    arena *memory = all->found->noticed.memory;
    for (const port_marking *own = all->by_speed; own < all->by_speed + all->count; own++)
        if (!own->has_other_profiles)
            (void)LIST_PUSH(memory, &all->found->wred_profiles,
                            (found_profile){own->speed_bps, arena_format(memory, "%s", own->profile)});
}

static status take_markings(const survey *all, const char *path, message *why)
{
    bool are_alike = true;
    for (int i = 1; i < all->count; i++)
        are_alike &= mark_alike(&all->by_speed[0], &all->by_speed[i]);
    reading_number(all->found, "queue", UNIT_COUNT, all->queue);
    reading_text(all->found, "profile", "%s%s", all->by_speed->profile, are_alike ? "" : " and others");
    name_profiles(all);
    all->found->never_marks = !all->by_speed->marks;
    if (all->found->never_marks)
        warnings_note(&all->found->noticed,
                      "%s: the profile '%s' does not turn ECN on for green packets, so nothing is marked",
                      path, all->by_speed->profile);
    for (const port_marking *own = all->by_speed;
         own < all->by_speed + (are_alike ? 1 : all->count) && own->marks; own++) {
        const double values[] = {own->marking.kmin_bytes, own->marking.kmax_bytes, own->marking.pmax};
        for (setting_id id = SETTING_KMIN; id <= SETTING_PMAX; id++)
            TRY(reading_setting(all->found, path,
                                (found_setting){id, are_alike ? 0 : own->speed_bps, values[id], 0}, why));
    }
    return STATUS_OK;
}

/* As SONiC's buffers.json is, which has its ECN thresholds in another file. */
static bool is_only_buffers(const survey *all)
{
    const sim_buffer *buffer = &all->found->buffer;
    return (buffer->pool_bytes > 0 || buffer->pfc_alpha > 0) && !json_object_get(all->root, "WRED_PROFILE") &&
           all->count == 0;
}

static status describe(const text_file *file, reading *found, message *why)
{
    survey all = {.found = found, .queue = found->hints.has_queue ? found->hints.queue : DEFAULT_QUEUE};
    TRY(sonic_load_tables(file, &all.root, why));
    status code = in_file(read_queues(&all, why), file->path, why);
    if (!found->hints.has_queue)
        check_default_queue(&all);
    if (code == STATUS_OK)
        code = in_file(sonic_read_buffer(all.root, file->path, found, why), file->path, why);
    if (is_only_buffers(&all))
        found->obstacle = (message){""};
    else if (code == STATUS_OK && !*found->obstacle.text)
        code = take_markings(&all, file->path, why);
    json_decref(all.root);
    return code;
}

const file_format sonic_config_format = {"sonic-config", "a SONiC configuration", ROLE_SETTINGS, recognises,
                                         describe};
