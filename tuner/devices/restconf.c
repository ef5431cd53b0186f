/* Dell Enterprise SONiC, by RESTCONF and OpenConfig's QoS model. One PATCH is the whole transaction. Lossless
 * traffic is green, so only that colour is touched. */
#include "tuner/devices/driver.h"

#include <math.h>
#include <string.h>

#define QOS_PATH "/restconf/data/openconfig-qos:qos"

static const char MEDIA_TYPE[] = "application/yang-data+json", PROFILE_LIST[] = "openconfig-qos:wred-profile";
static const char PROFILES_PATH[] = QOS_PATH "/wred-profiles/wred-profile",
                  QUEUES_PATH[] = QOS_PATH "/queues/queue";
static const char *const value_names[] = {"green-min-threshold", "green-max-threshold",
                                          "green-drop-probability"};
static const double value_defaults[] = {NAN, NAN, 100};

enum { CLASH_ATTEMPTS = 4 };
static const double CLASH_PAUSE_S = 0.25;

static const json_t *first_error(const switch_link *link)
{
    return json_array_get(json_object_get(json_object_get(link->http.body, "ietf-restconf:errors"), "error"),
                          0);
}

static status refusal(const switch_link *link, const char *doing, message *why)
{
    const char *words = text_member(first_error(link), "error-message");
    return http_refusal(&link->http, doing, *words ? words : text_member(first_error(link), "error-tag"),
                        why);
}

/* With nothing configured the reply may be a 404, or empty. The list lasts until the next request. */
static status get_list(switch_link *link, const char *path, const char *key, const json_t **list,
                       message *why)
{
    TRY(http_send(&link->http, (http_request){"GET", path, MEDIA_TYPE, json_null(), true}, why));
    *list = json_object_get(link->http.body, key);
    const bool is_read = http_succeeded(&link->http) && (link->http.body || link->http.is_empty);
    return is_read || link->http.code == 404 ? STATUS_OK : refusal(link, "reading", why);
}

static const char *bound_profile(const json_t *queue)
{
    return text_member(json_object_get(json_object_get(queue, "wred"), "config"), "wred-profile");
}

/* Queues are named like "Eth1/5:3". */
static bool is_roce_queue(const switch_link *link, const json_t *queue)
{
    char suffix[16];
    text_format(suffix, sizeof suffix, ":%d", link->queue);
    const char *colon = strrchr(text_member(queue, "name"), ':');
    return colon && strcmp(colon, suffix) == 0;
}

static status find(switch_link *link, profile_set *found, message *why)
{
    const json_t *queues, *queue;
    size_t i;
    TRY(get_list(link, QUEUES_PATH, "openconfig-qos:queue", &queues, why));
    json_array_foreach (queues, i, queue)
        if (is_roce_queue(link, queue) && *bound_profile(queue))
            TRY(profiles_add(found, bound_profile(queue), why));
    json_array_foreach (queues, i, queue)
        if (!is_roce_queue(link, queue) && profiles_find(found, bound_profile(queue))) {
            message_set(&link->remark, "other queues, such as %.40s, share the profile %s",
                        text_member(queue, "name"), bound_profile(queue));
            break;
        }
    return STATUS_OK;
}

static status read_profile(const json_t *list, profile *values, message *why)
{
    const json_t *item, *config = NULL;
    size_t i;
    json_array_foreach (list, i, item)
        if (strcmp(text_member(item, "name"), values->name) == 0)
            config = json_object_get(item, "config");
    for (int id = 0; id < COUNT_OF(value_names); id++) {
        TRY(ecn_value_read(config, value_names[id], value_defaults[id], &values->ecn[id], why));
        if (isnan(values->ecn[id].number))
            return FAIL(STATUS_FAILED, why, "the switch has no profile %s with a %s", values->name,
                        value_names[id]);
    }
    const char *colours = text_member(config, "ecn");
    values->ecn[ECN_MARKS] = ecn_value_of(json_is_true(json_object_get(config, "wred-green-enable")) &&
                                          (strstr(colours, "ECN_ALL") || strstr(colours, "GREEN")));
    return STATUS_OK;
}

static status read_profiles(switch_link *link, profile_set *profiles, message *why)
{
    const json_t *list;
    TRY(get_list(link, PROFILES_PATH, PROFILE_LIST, &list, why));
    for (int p = 0; p < profiles->count; p++)
        TRY(read_profile(list, &profiles->of[p], why));
    return STATUS_OK;
}

static json_t *encode_change(const profile_set *now, const profile_set *wanted)
{
    json_t *list = json_array();
    for (int p = 0; p < now->count; p++) {
        const profile *target = &wanted->of[p];
        if (profiles_equal(&now->of[p], target))
            continue;
        json_t *config = json_pack("{ss}", "name", target->name);
        for (int id = 0; id < COUNT_OF(value_names); id++)
            if (!ecn_values_equal(&now->of[p].ecn[id], &target->ecn[id]))
                put_member(&config, value_names[id], json_string(ecn_value_of(target->ecn[id].number).text));
        append_item(&list, json_pack("{ss so}", "name", target->name, "config", config));
    }
    return json_pack("{so}", PROFILE_LIST, list);
}

/* A clash with another transaction is the one refusal that asks to be tried again. */
static status commit(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    for (int made = 0; made < CLASH_ATTEMPTS; made++) {
        TRY(http_pause(&link->http, made * CLASH_PAUSE_S, why));
        const status code = http_send(
            &link->http,
            (http_request){"PATCH", PROFILES_PATH, MEDIA_TYPE, encode_change(now, wanted), false}, why);
        link->may_land = http_write_may_land(&link->http);
        TRY(code);
        if (link->http.code != 409 || strcmp(text_member(first_error(link), "error-tag"), "in-use") != 0)
            break;
    }
    return http_succeeded(&link->http) && (link->http.is_empty || link->http.body)
               ? STATUS_OK
               : refusal(link, "writing", why);
}

const switch_driver restconf_driver = {.name = "sonic-restconf",
                                       .most_bytes = 12480000,
                                       .survives_reboot = "after 'write memory'",
                                       .find = find,
                                       .read = read_profiles,
                                       .commit = commit};
