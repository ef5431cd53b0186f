#include "models/readers/counters/counter_json.h"

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

typedef struct {
    const char *port;
    const char *branch; /* the innermost key that tells counters of one name apart */
    int queue, depth;
} position;

/* RESTCONF puts a module's name before some keys. */
static const char *bare_key(const char *key)
{
    return strncmp(key, "openconfig", strlen("openconfig")) == 0 && strchr(key, ':') ? strchr(key, ':') + 1
                                                                                     : key;
}

static counter_key key_of(const position *at, const char *name)
{
    counter_key key = {counter_in_tree(at->branch, name), at->port, .queue = at->queue};
    if (key.rule || strcmp(at->branch, "ingressVoqCounters") == 0)
        return key;
    if (strncmp(name, "PFC", 3) == 0 && counter_queue_named(name + 3) != ANY_QUEUE)
        return (counter_key){counter_in_tree(at->branch, "PFC"), at->port,
                             .queue = counter_queue_named(name + 3)};
    if (strcmp(at->branch, "queueCounters") == 0 && counter_queue_named(name) != ANY_QUEUE)
        return (counter_key){counter_of_switch("Marked Packets", true), at->port,
                             .queue = counter_queue_named(name)};
    key.rule = *at->port || at->queue != ANY_QUEUE ? counter_of_switch(name, at->queue != ANY_QUEUE) : NULL;
    return key.rule ? key : counter_of_nic(name, at->port);
}

static status take_value(counter_reader *reader, const position *at, const char *name, const json_t *value,
                         message *why)
{
    if (json_is_string(value) && names_find(KEYS("time", "cached_time"), name) >= 0)
        return counters_add_time(reader, *name == 't' ? COUNTER_CLOCK_MS : COUNTER_CLEARED_AT_MS,
                                 json_string_value(value), why);
    if (json_is_string(value))
        return counters_add_text(reader, key_of(at, name), json_string_value(value), why);
    return json_is_number(value)
               ? counters_add_number(reader, key_of(at, name), json_number_value(value), why)
               : STATUS_OK;
}

/* EOS splits a queue's counters by drop precedence. */
static status take_sums(counter_reader *reader, const position *at, json_t *parts, message *why)
{
    const char *name, *precedence;
    json_t *value, *part, *first = json_object_iter_value(json_object_iter(parts));
    json_object_foreach (first, name, value) {
        double sum = 0;
        json_object_foreach (parts, precedence, part)
            sum += json_is_number(json_object_get(part, name))
                       ? json_number_value(json_object_get(part, name))
                       : NAN;
        TRY(counters_add_number(reader, key_of(at, name), sum, why));
    }
    return STATUS_OK;
}

/* Items of lists name themselves: rdma's by ifname and port, and OpenConfig's by interface-id, dot1p or a
 * name such as "Ethernet0:3". */
static void take_own_names(const json_t *object, position *at, counter_place *room)
{
    const double number = json_number_value(json_object_get(object, "port"));
    const json_t *priority = json_object_get(object, "dot1p");
    const char *name = json_text(object, "name"), *colon = strrchr(name, ':');
    if (*json_text(object, "ifname")) {
        text_format(room->port, sizeof room->port, "%s/%.0f", json_text(object, "ifname"),
                    number > 0 ? number : 1);
        at->port = room->port;
    } else if (*json_text(object, "interface-id")) {
        at->port = json_text(object, "interface-id");
    } else if (colon && counter_queue_named(colon + 1) != ANY_QUEUE) {
        text_format(room->port, sizeof room->port, "%.*s", (int)lesser((double)(colon - name), MAX_PORT_NAME),
                    name);
        at->port = room->port;
        at->queue = counter_queue_named(colon + 1);
    }
    if (json_is_number(priority))
        at->queue = (int)clamped(json_number_value(priority), 0, 99);
}

static position position_under(position at, const char *key)
{
    at.depth++;
    if (counter_is_port(key))
        at.port = key;
    else if (counter_queue_named(key) != ANY_QUEUE)
        at.queue = counter_queue_named(key);
    else if (strcmp(key, "countersSum") != 0)
        at.branch = key;
    return at;
}

static status walk(counter_reader *reader, position at, json_t *value, message *why)
{
    counter_place room;
    const char *key;
    json_t *member;
    size_t index;
    if (at.depth > MAX_DEPTH)
        return BAD_COUNTER(reader, why, "JSON of counters may be %d levels deep", MAX_DEPTH);
    json_array_foreach (value, index, member)
        TRY(walk(reader, position_under(at, at.branch), member, why));
    if (strcmp(json_text(value, "traffic-type"), "MC") == 0)
        return STATUS_OK;
    take_own_names(value, &at, &room);
    const bool has_sum = json_object_get(value, "countersSum") != NULL;
    json_object_foreach (value, key, member) {
        if (strcmp(key, "mcastQueues") == 0 || (has_sum && strcmp(key, "countersSum") != 0))
            continue;
        if (strcmp(key, "dropPrecedences") == 0)
            TRY(take_sums(reader, &at, member, why));
        else if (json_is_object(member) || json_is_array(member))
            TRY(walk(reader, position_under(at, bare_key(key)), member, why));
        else
            TRY(take_value(reader, &at, bare_key(key), member, why));
    }
    return STATUS_OK;
}

status counters_read_json(counter_reader *reader, const char *start, size_t most_bytes, const char *port,
                          size_t *length, message *why)
{
    json_error_t error;
    const size_t allowed_bytes = most_bytes < JSON_TREE_LIMIT_BYTES ? most_bytes : JSON_TREE_LIMIT_BYTES;
    json_t *root = json_loadb(start, allowed_bytes, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
    *length = (size_t)error.position;
    if (!root && (!*error.text || json_error_code(&error) == json_error_out_of_memory))
        return OUT_OF_MEMORY(why);
    if (!root && allowed_bytes < most_bytes && *length >= allowed_bytes)
        return BAD_COUNTER(reader, why, "one JSON value may have %d MiB", JSON_TREE_LIMIT_BYTES >> 20);
    if (!root)
        return BAD_COUNTER(reader, why, "the JSON that begins here is broken in its line %d: %s", error.line,
                           error.text);
    const status code = walk(reader, (position){port, "", .queue = ANY_QUEUE}, root, why);
    json_decref(root);
    return code;
}
