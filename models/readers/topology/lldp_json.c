#include "models/readers/topology/lldp_json.h"

#include "models/parsing/json_file.h"

#include <ctype.h>

/* `lldpctl -f json0` wraps everything in a list, and its texts in {"value": ...}. */
static json_t *unwrapped(json_t *value)
{
    return json_is_array(value) ? json_array_get(value, 0) : value;
}

static json_t *part(json_t *object, const char *key)
{
    return unwrapped(json_object_get(unwrapped(object), key));
}

static const char *text_in(json_t *object, const char *key)
{
    json_t *value = part(object, key);
    return json_is_string(value) ? json_string_value(value) : json_text(value, "value");
}

/* `lldpctl -f json` puts a chassis under its name, if it has one. */
static status take_interface(const char *local_port, json_t *about, const char *reporter, lldp_survey *survey,
                             message *why)
{
    json_t *chassis = part(about, "chassis"), *port = part(about, "port");
    const bool is_under_name = json_object_size(chassis) > 0 && !part(chassis, "id");
    lldp_neighbour seen = {0};
    SET_TEXT(seen.local_port, "%s", local_port);
    SET_TEXT(seen.name, "%s",
             is_under_name ? json_object_iter_key(json_object_iter(chassis)) : text_in(chassis, "name"));
    SET_TEXT(seen.chassis, "%s", text_in(chassis, "id"));
    SET_TEXT(seen.port, "%s", text_in(port, "id"));
    SET_TEXT(seen.description, "%s", text_in(port, "descr"));
    return lldp_add(survey, reporter, seen, why);
}

static status take_lldpd(json_t *interfaces, const char *reporter, lldp_survey *survey, message *why)
{
    const size_t count = json_is_array(interfaces) ? json_array_size(interfaces) : 1;
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_is_array(interfaces) ? json_array_get(interfaces, i) : interfaces, *about;
        const char *local_port;
        if (*json_text(item, "name"))
            TRY(take_interface(json_text(item, "name"), item, reporter, survey, why));
        else
            json_object_foreach (item, local_port, about)
                TRY(take_interface(local_port, about, reporter, survey, why));
    }
    return STATUS_OK;
}

static status take_eos(json_t *neighbours, const char *reporter, lldp_survey *survey, message *why)
{
    if (json_is_object(neighbours))
        return BAD_INPUT(why, "expected 'show lldp neighbors', without 'detail'");
    for (size_t i = 0; i < json_array_size(neighbours); i++) {
        const json_t *item = json_array_get(neighbours, i);
        lldp_neighbour seen = {0};
        SET_TEXT(seen.local_port, "%s", json_text(item, "port"));
        SET_TEXT(seen.name, "%s", json_text(item, "neighborDevice"));
        SET_TEXT(seen.port, "%s", json_text(item, "neighborPort"));
        TRY(lldp_add(survey, reporter, seen, why));
    }
    return STATUS_OK;
}

/* {"swp1": {"link": {"speed": ...}, "lldp": {"neighbor": {NAME: {"chassis": ..., "port": ...}}}}} */
static status take_nvue(json_t *interfaces, const char *reporter, lldp_survey *survey, message *why)
{
    const char *local_port, *name;
    json_t *about, *neighbour;
    json_object_foreach (interfaces, local_port, about) {
        json_t *neighbours = part(part(about, "lldp"), "neighbor");
        const char *speed = text_in(part(about, "link"), "speed");
        json_object_foreach (neighbours, name, neighbour) {
            json_t *chassis = part(neighbour, "chassis"), *port = part(neighbour, "port");
            lldp_neighbour seen = {0};
            SET_TEXT(seen.local_port, "%s", local_port);
            SET_TEXT(seen.speed, "%s", isdigit((unsigned char)*speed) ? speed : "");
            SET_TEXT(seen.name, "%s",
                     *text_in(chassis, "system-name") ? text_in(chassis, "system-name") : name);
            SET_TEXT(seen.chassis, "%s", text_in(chassis, "chassis-id"));
            SET_TEXT(seen.port, "%s", text_in(port, "name"));
            SET_TEXT(seen.description, "%s", text_in(port, "description"));
            TRY(lldp_add(survey, reporter, seen, why));
        }
    }
    return STATUS_OK;
}

status lldp_read_json(const text_file *file, const char *start, size_t length, const char *reporter,
                      lldp_survey *survey, message *why)
{
    json_t *root;
    TRY(json_file_parse(file, start, length, &root, why));
    json_t *reply = part(root, "result") ? part(root, "result") : root; /* eAPI's envelope */
    const status code = part(reply, "lldp") ? take_lldpd(json_object_get(part(reply, "lldp"), "interface"),
                                                         reporter, survey, why)
                        : json_object_get(reply, "lldpNeighbors")
                            ? take_eos(json_object_get(reply, "lldpNeighbors"), reporter, survey, why)
                            : take_nvue(reply, reporter, survey, why);
    json_decref(root);
    return in_file(code, file->path, why);
}
