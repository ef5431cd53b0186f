#include "tuner/devices/junos_config.h"

#include "models/parsing/names.h"
#include "tuner/devices/eos_config.h"
#include "tuner/devices/fill_levels.h"

#include <math.h>
#include <string.h>

/* The first item of the list that has this text under the key, or NULL. */
static const json_t *item_with(const json_t *parent, const char *list, const char *key, const char *text)
{
    const json_t *item;
    size_t i;
    json_array_foreach (json_object_get(parent, list), i, item)
        if (strcmp(text_member(item, key), text) == 0)
            return item;
    return NULL;
}

/* Releases differ in whether they quote numbers. NaN if it is not a whole one. */
static double whole_number(const json_t *value)
{
    ecn_value read;
    message ignored;
    return ecn_value_decode(value, "", NAN, &read, &ignored) == STATUS_OK ? read.number : NAN;
}

/* A class that is not configured has its queue from the factory, here that of the QFX series. */
static double queue_of(const json_t *service, const char *class_name)
{
    static const double factory_queues[] = {0, 3, 4, 7};
    const json_t *classes = json_object_get(service, "forwarding-classes");
    const json_t *by_class = item_with(classes, "class", "name", class_name),
                 *by_queue = item_with(classes, "queue", "class-name", class_name);
    if (by_class || by_queue)
        return whole_number(by_class ? json_object_get(by_class, "queue-num")
                                     : json_object_get(by_queue, "name"));
    const int index = names_find(KEYS("best-effort", "fcoe", "no-loss", "network-control"), class_name);
    return index < 0 ? NAN : factory_queues[index];
}

static bool is_in_use(const json_t *service, const char *map_name)
{
    const json_t *interfaces = json_object_get(service, "interfaces"), *interface;
    size_t i;
    json_array_foreach (json_object_get(interfaces, "interface"), i, interface)
        if (item_with(interface, "unit", "scheduler-map", map_name))
            return true;
    return item_with(interfaces, "interface", "scheduler-map", map_name) ||
           item_with(service, "traffic-control-profiles", "scheduler-map", map_name);
}

/* Each forwarding class that has a drop profile, in each scheduler map that is in use. */
typedef struct {
    const json_t *service;
    size_t map_index, class_index; /* of the next */
    const char *class_name, *profile;
    double queue;
    bool marks;
} use_walk;

/* RoCE traffic has the low loss priority. */
static bool take_use(use_walk *walk, const json_t *entry)
{
    const json_t *scheduler = item_with(walk->service, "schedulers", "name", text_member(entry, "scheduler"));
    const json_t *low = item_with(scheduler, "drop-profile-map", "loss-priority", "low");
    walk->profile = text_member(low ? low : item_with(scheduler, "drop-profile-map", "loss-priority", "any"),
                                "drop-profile");
    walk->class_name = text_member(entry, "name");
    walk->queue = queue_of(walk->service, walk->class_name);
    walk->marks = json_object_get(scheduler, "explicit-congestion-notification");
    return *walk->profile;
}

static bool next_use(use_walk *walk)
{
    const json_t *maps = json_object_get(walk->service, "scheduler-maps");
    for (; walk->map_index < json_array_size(maps); walk->map_index++, walk->class_index = 0) {
        const json_t *map = json_array_get(maps, walk->map_index),
                     *entries = json_object_get(map, "forwarding-class");
        while (walk->class_index < json_array_size(entries) &&
               is_in_use(walk->service, text_member(map, "name")))
            if (take_use(walk, json_array_get(entries, walk->class_index++)))
                return true;
    }
    return false;
}

status junos_find_profiles(const json_t *service, int queue, profile_set *found, message *remark,
                           message *why)
{
    for (use_walk walk = {.service = service}; next_use(&walk);)
        if (walk.queue == queue)
            TRY(profiles_add(found, walk.profile, why));
    for (use_walk walk = {.service = service}; next_use(&walk);)
        if (walk.queue != queue && profiles_find(found, walk.profile))
            message_set(remark, "other forwarding classes, such as %.64s, share the profile %s",
                        walk.class_name, walk.profile);
    return STATUS_OK;
}

bool junos_profile_marks(const json_t *service, int queue, const char *name)
{
    int use_count = 0, marking_count = 0;
    for (use_walk walk = {.service = service}; next_use(&walk);)
        if (walk.queue == queue && strcmp(walk.profile, name) == 0) {
            use_count++;
            marking_count += walk.marks;
        }
    return use_count > 0 && marking_count == use_count;
}

static const json_t *points_of(const json_t *service, const char *name)
{
    return json_object_get(item_with(service, "drop-profiles", "name", name), "interpolate");
}

bool junos_has_profile(const json_t *service, const char *name)
{
    return points_of(service, name);
}

static bool read_pair(const json_t *points, const char *key, double percents[2])
{
    const json_t *list = json_object_get(points, key);
    for (size_t i = 0; i < 2; i++)
        percents[i] = whole_number(json_array_get(list, i));
    return json_array_size(list) == 2 && percents[0] <= percents[1] && percents[1] <= 100;
}

status junos_read_profile(const json_t *service, double buffer_bytes, profile *values, message *why)
{
    const json_t *points = points_of(service, values->name);
    double levels[2], chances[2];
    if (!eos_is_plain_word(values->name))
        return FAIL(STATUS_FAILED, why, "the profile name '%s' is not safe to put in a request",
                    values->name);
    if (!read_pair(points, "fill-level", levels) || !read_pair(points, "drop-probability", chances) ||
        chances[0] != 0)
        return FAIL(
            STATUS_FAILED, why,
            "drop profile %s is not one ramp, as was simulated; expected 'interpolate' with two fill levels, "
            "and a drop probability of 0 at the first",
            values->name);
    values->ecn[ECN_KMIN] = fill_level_of(levels[0], buffer_bytes);
    values->ecn[ECN_KMAX] = fill_level_of(levels[1], buffer_bytes);
    values->ecn[ECN_PMAX] = ecn_value_of(chances[1]);
    return STATUS_OK;
}
