/* Juniper Junos, by its REST service: XML RPCs. A request is one session, so locking, loading and committing
 * go together, and what a failed request loaded is discarded with its lock. The commit has a timer, so the
 * switch undoes it unless it is confirmed. */
#include "tuner/devices/fill_levels.h"
#include "tuner/devices/junos_config.h"
#include "tuner/devices/junos_reply.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

enum { CONFIRM_MINUTES = 5 };

static const char RPC_PATH[] = "/rpc?stop-on-error=1";

#define GET_SERVICE(attributes)                                                \
    "<get-configuration database=\"committed\" format=\"json\"" attributes ">" \
    "<configuration><class-of-service/></configuration></get-configuration>"

static const char GET_IN_EFFECT[] = GET_SERVICE(" inherit=\"inherit\""),
                  GET_WITHOUT_GROUPS[] = GET_SERVICE(""),
                  GET_HISTORY[] = "<get-commit-information format=\"json\"/>";

/* ---- Reading ---- */

/* Gives what the reply has under the key. It lasts until the next request. */
static status get(switch_link *link, const char *rpc, const char *key, const json_t **value, message *why)
{
    http_client *http = &link->http;
    TRY(http_post_xml(http, (xml_request){RPC_PATH, rpc, "application/json", http->where->timeout_s, true},
                      why));
    if (!http->body)
        http->body = junos_reply_json(http_reply_text(http));
    *value = json_object_get(http->body, key);
    if (*value && http_succeeded(http))
        return STATUS_OK;
    junos_outcome outcome;
    TRY(junos_reply_outcome(http_reply_text(http), &outcome, why));
    return http_refusal(http, "reading", outcome.error.text, why);
}

static status get_service(switch_link *link, const char *rpc, const json_t **service, message *why)
{
    TRY(get(link, rpc, "configuration", service, why));
    *service = json_object_get(*service, "class-of-service");
    return STATUS_OK;
}

/* Outside the configuration, each element is an array, and text is under "data". */
static const json_t *first_of(const json_t *parent, const char *key)
{
    return json_array_get(json_object_get(parent, key), 0);
}

/* Newest first. */
static status get_commits(switch_link *link, const json_t **commits, message *why)
{
    TRY(get(link, GET_HISTORY, "commit-information", commits, why));
    *commits = json_object_get(json_array_get(*commits, 0), "commit-history");
    return STATUS_OK;
}

/* Any commit of ours would confirm theirs. */
static status check_no_commit_waits(switch_link *link, message *why)
{
    const json_t *commits;
    TRY(get_commits(link, &commits, why));
    const json_t *newest = json_array_get(commits, 0);
    if (!first_of(newest, "commit-confirmed"))
        return STATUS_OK;
    return FAIL(STATUS_FAILED, why,
                "a commit by %.80s waits to be confirmed, so the configuration may be about to revert",
                text_member(first_of(newest, "user"), "data"));
}

static status find(switch_link *link, profile_set *found, message *why)
{
    const json_t *service;
    TRY(check_no_commit_waits(link, why));
    TRY(get_service(link, GET_IN_EFFECT, &service, why));
    return junos_find_profiles(service, link->queue, found, &link->remark, why);
}

/* A profile that comes from a group could be overridden, but not put back as it was. */
static status read_profiles(switch_link *link, profile_set *profiles, message *why)
{
    const json_t *service;
    TRY(get_service(link, GET_IN_EFFECT, &service, why));
    for (profile *each = profiles->of; each < profiles->of + profiles->count; each++) {
        TRY(junos_read_profile(service, link_buffer_bytes(link, each->name), each, why));
        each->ecn[ECN_MARKS] = ecn_value_of(junos_profile_marks(service, link->queue, each->name));
    }
    TRY(get_service(link, GET_WITHOUT_GROUPS, &service, why));
    for (int p = 0; p < profiles->count; p++)
        if (!junos_has_profile(service, profiles->of[p].name))
            return FAIL(
                STATUS_FAILED, why,
                "drop profile %s is inherited from a group; move it to class-of-service itself, or change it by hand",
                profiles->of[p].name);
    return STATUS_OK;
}

/* ---- Writing ---- */

/* The lock is refused while the candidate has changes of someone else's, so those are never committed. */
static status lock_and_commit(switch_link *link, const char *load, const char *options, const char *doing,
                              message *why)
{
    http_client *http = &link->http;
    arena memory = {0};
    const char *rpcs = arena_format(
        &memory,
        "<lock-configuration/>%s<commit-configuration>%s</commit-configuration><unlock-configuration/>", load,
        options);
    const double timeout_s = greater(http->where->timeout_s, link->apply_timeout_s);
    const status code =
        rpcs ? http_post_xml(http, (xml_request){RPC_PATH, rpcs, "application/xml", timeout_s, false}, why)
             : OUT_OF_MEMORY(why);
    arena_release(&memory);
    link->may_land = http_write_may_land(http);
    TRY(code);

    junos_outcome outcome;
    TRY(junos_reply_outcome(http_reply_text(http), &outcome, why));
    link->may_land &= !outcome.has_error;
    if (http_succeeded(http) && outcome.is_committed && !outcome.has_error)
        return STATUS_OK;
    return http_refusal(http, doing,
                        *outcome.error.text ? outcome.error.text : "the reply is not that of a commit", why);
}

/* Merging would add the points to the old ones. Reading has checked that the name needs no escaping. NULL if
 * memory runs out. */
static const char *encode_change(const profile_set *now, const profile_set *wanted, arena *memory)
{
    const char *profiles = "";
    for (int p = 0; profiles && p < now->count; p++) {
        const ecn_value *ecn = wanted->of[p].ecn;
        if (!profiles_equal(&now->of[p], &wanted->of[p]))
            profiles =
                arena_format(memory,
                             "%s<drop-profiles><name>%s</name><interpolate replace=\"replace\">"
                             "<fill-level>%d</fill-level><fill-level>%d</fill-level>"
                             "<drop-probability>0</drop-probability><drop-probability>%.0f</drop-probability>"
                             "</interpolate></drop-profiles>",
                             profiles, now->of[p].name, fill_level_percent(&ecn[ECN_KMIN]),
                             fill_level_percent(&ecn[ECN_KMAX]), ecn[ECN_PMAX].number);
    }
    return profiles
               ? arena_format(memory,
                              "<load-configuration action=\"replace\" format=\"xml\"><configuration>"
                              "<class-of-service>%s</class-of-service></configuration></load-configuration>",
                              profiles)
               : NULL;
}

/* The handle goes in the commit's log message, by which `settle` knows it. */
static status commit(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    TRY(check_no_commit_waits(link, why));
    message options;
    message_set(&options, "<confirmed/><confirm-timeout>%d</confirm-timeout><log>%s</log>", CONFIRM_MINUTES,
                link->handle);
    arena memory = {0};
    const char *load = encode_change(now, wanted, &memory);
    const status code =
        load ? lock_and_commit(link, load, options.text, "committing", why) : OUT_OF_MEMORY(why);
    arena_release(&memory);
    return code;
}

static status confirm(switch_link *link, message *why)
{
    TRY(lock_and_commit(link, "", "<log>rocetune confirms its commit</log>", "confirming", why));
    link->may_land = false;
    link->is_saved = true;
    return STATUS_OK;
}

/* A timer of ours is ended by confirming, and the journal then leads back. Loading the previous configuration
 * instead would undo a commit that someone made in between. */
static status settle(switch_link *link, message *why)
{
    const json_t *commits, *each;
    size_t age;
    TRY(get_commits(link, &commits, why));
    json_array_foreach (commits, age, each)
        if (strcmp(text_member(first_of(each, "log"), "data"), link->handle) == 0) {
            link->may_land = false;
            return age == 0 ? confirm(link, why) : STATUS_OK;
        }
    return STATUS_OK;
}

const switch_driver junos_driver = {.name = "junos",
                                    .has_fill_levels = true,
                                    .most_bytes = INFINITY,
                                    .survives_reboot = "once its commit is confirmed, which --apply does",
                                    .find = find,
                                    .read = read_profiles,
                                    .commit = commit,
                                    .confirm = confirm,
                                    .settle = settle};
