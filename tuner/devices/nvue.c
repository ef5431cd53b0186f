/* NVIDIA Cumulus Linux. A change is staged in a revision, which is then applied in the background. */
#include "tuner/devices/driver.h"

#include "common/clock.h"
#include "common/units.h"
#include "models/parsing/names.h"

#include <math.h>
#include <string.h>

static const char GLOBAL_PROFILE[] = "default-global";
static const char *const value_names[] = {"min-threshold", "max-threshold", "probability"};
static const double value_defaults[] = {150000, 1500000, 100};

static const double FIRST_POLL_S = 0.05, LONGEST_POLL_S = 1;

/* A revision that stays `pending` this long was probably never asked to apply. A question that stays this
 * long is not one that the switch is answering by itself. */
static const double PENDING_PATIENCE_S = 2, QUESTION_PATIENCE_S = 0.5;

static status call(switch_link *link, const char *method, const message *path, json_t *body, message *why)
{
    message whole;
    message_set(&whole, "/nvue_v1%s", path->text);
    return http_send(&link->http,
                     (http_request){method, whole.text, "application/json", body, strcmp(method, "GET") == 0},
                     why);
}

static status refusal(const switch_link *link, const char *doing, message *why)
{
    const json_t *body = link->http.body;
    const char *words = text_member(
        json_array_get(json_object_get(json_object_get(body, "validation"), "selected_errors"), 0), "error");
    return http_refusal(&link->http, doing, *words ? words : text_member(body, "detail"), why);
}

/* A 404 leaves *object NULL: nothing is configured there. The object lasts until the next request. */
static status get(switch_link *link, const message *path, json_t **object, message *why)
{
    TRY(call(link, "GET", path, json_null(), why));
    *object = http_succeeded(&link->http) ? link->http.body : NULL;
    return json_is_object(*object) || link->http.code == 404 ? STATUS_OK : refusal(link, "reading", why);
}

static message class_path(const switch_link *link, const char *name, const char *revision)
{
    message path;
    message_set(&path, "/qos/congestion-control/%s/traffic-class/%d?rev=%s", http_escaped(name).text,
                link->queue, http_escaped(revision).text);
    return path;
}

static message revision_path(const switch_link *link)
{
    message path;
    message_set(&path, "/revision/%s", http_escaped(link->handle).text);
    return path;
}

/* ---- Reading ---- */

static bool is_on(const char *word)
{
    return names_find(KEYS("enable", "enabled", "on"), word) >= 0;
}

/* The settings last until the next request. The feature's switch was renamed in 5.15. */
static status get_roce(switch_link *link, json_t **roce, bool *is_enabled, message *why)
{
    TRY(get(link, &(message){"/qos/roce?rev=applied"}, roce, why));
    *is_enabled = is_on(text_member(*roce, "enable")) || is_on(text_member(*roce, "state"));
    return STATUS_OK;
}

/* The lossy modes have no PFC. Without RoCE mode, whatever PFC there is was set up by hand. */
static status check_lossless(switch_link *link, message *why)
{
    json_t *roce;
    bool is_enabled;
    TRY(get_roce(link, &roce, &is_enabled, why));
    const char *mode = text_member(roce, "mode");
    if (!is_enabled || !*mode || strncmp(mode, "lossless", strlen("lossless")) == 0)
        return STATUS_OK;
    return FAIL(
        STATUS_FAILED, why,
        "its RoCE mode is %.40s, but the advice is for a lossless fabric: it counts on PFC to pause a "
        "sender where this switch would drop packets",
        mode);
}

/* The global profile covers every port that is not bound to another. A rollback does not come here, so it
 * works in any mode. */
static status find(switch_link *link, profile_set *found, message *why)
{
    const char *port;
    json_t *ports, *about;
    TRY(check_lossless(link, why));
    TRY(get(link, &(message){"/interface?rev=applied"}, &ports, why));
    json_object_foreach (ports, port, about) {
        const char *bound =
            text_member(json_object_get(json_object_get(about, "qos"), "congestion-control"), "profile");
        if (*bound || strncmp(port, "swp", 3) == 0)
            TRY(profiles_add(found, *bound ? bound : GLOBAL_PROFILE, why));
    }
    return found->count > 0 ? STATUS_OK : profiles_add(found, GLOBAL_PROFILE, why);
}

/* RoCE mode turns marking on for classes 0 and 3 without saying so in the profile. */
static status read_roce_mode(switch_link *link, ecn_value *marks, message *why)
{
    json_t *roce;
    bool is_enabled;
    TRY(get_roce(link, &roce, &is_enabled, why));
    marks->number = link->queue == 0 || (link->queue == 3 && is_enabled);
    return STATUS_OK;
}

/* Without its defaults filled in, the reply shows which values to unset again. If the switch cannot do that,
 * they are put back as explicit values, to the same effect. */
static status find_unset_values(switch_link *link, message path, profile *values, message *why)
{
    message_append(&path, "&filled=false");
    TRY(call(link, "GET", &path, json_null(), why));
    for (int id = 0;
         id < COUNT_OF(value_names) && http_succeeded(&link->http) && json_is_object(link->http.body); id++)
        if (!json_object_get(link->http.body, value_names[id]))
            values->ecn[id].text[0] = '\0';
    return STATUS_OK;
}

static status read_profiles(switch_link *link, profile_set *profiles, message *why)
{
    for (profile *each = profiles->of; each < profiles->of + profiles->count; each++) {
        const message path = class_path(link, each->name, "applied");
        ecn_value *marks = &each->ecn[ECN_MARKS];
        json_t *held;
        TRY(get(link, &path, &held, why));
        for (int id = 0; id < COUNT_OF(value_names); id++)
            TRY(ecn_value_read(held, value_names[id], value_defaults[id], &each->ecn[id], why));
        text_format(marks->text, sizeof marks->text, "%s", text_member(held, "ecn"));
        marks->number = is_on(marks->text);
        if (!*marks->text && strcmp(each->name, GLOBAL_PROFILE) == 0)
            TRY(read_roce_mode(link, marks, why));
        TRY(find_unset_values(link, path, each, why));
    }
    return STATUS_OK;
}

/* ---- Writing ---- */

/* A class that gets values of its own must also say that it marks. */
static json_t *encode_change(const profile *now, const profile *wanted)
{
    json_t *change = json_object();
    for (int id = 0; id < COUNT_OF(value_names); id++)
        if (!ecn_values_equal(&now->ecn[id], &wanted->ecn[id]))
            put_member(&change, value_names[id],
                       *wanted->ecn[id].text ? encode_number(wanted->ecn[id].number) : json_null());
    const bool is_explicit = *now->ecn[ECN_MARKS].text, is_to_be = *wanted->ecn[ECN_MARKS].text;
    if (is_explicit != is_to_be)
        put_member(&change, "ecn", is_to_be ? json_string("enable") : json_null());
    return change;
}

static status stage(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    TRY(call(link, "POST", &(message){"/revision"}, json_null(), why));
    const char *revision = json_object_size(link->http.body) == 1
                               ? json_object_iter_key(json_object_iter(link->http.body))
                               : NULL;
    if (!http_succeeded(&link->http) || !revision || strlen(revision) >= sizeof link->handle)
        return refusal(link, "opening a revision", why);
    text_format(link->handle, sizeof link->handle, "%s", revision);

    for (int p = 0; p < now->count; p++) {
        if (profiles_equal(&now->of[p], &wanted->of[p]))
            continue;
        const message path = class_path(link, now->of[p].name, link->handle);
        TRY(call(link, "PATCH", &path, encode_change(&now->of[p], &wanted->of[p]), why));
        if (!http_succeeded(&link->http) || !(link->http.body || link->http.is_empty))
            return refusal(link, "staging the change", why);
    }
    return STATUS_OK;
}

typedef enum {
    REVISION_BUSY,
    REVISION_PENDING,
    REVISION_ASKS,
    REVISION_APPLIED,
    REVISION_SAVED,
    REVISION_FAILED,
    REVISION_GONE
} revision_stage;

static revision_stage stage_of(const char *state)
{
    if (names_find(KEYS("invalid", "verify_error", "ready_error", "apply_error", "apply_fail", "ays_fail",
                        "confirm_fail", "inactive", "detached"),
                   state) >= 0)
        return REVISION_FAILED;
    if (names_find(KEYS("applied_and_saved", "auto_save"), state) >= 0)
        return REVISION_SAVED;
    if (names_find(KEYS("ays", "ignore_fail"), state) >= 0)
        return REVISION_ASKS;
    return strcmp(state, "applied") == 0   ? REVISION_APPLIED
           : strcmp(state, "pending") == 0 ? REVISION_PENDING
                                           : REVISION_BUSY;
}

/* The reply may be bare, or wrapped in the revision's id. `account` gets the state and its first issue. */
static status poll_revision(switch_link *link, revision_stage *reached, message *account, message *why)
{
    const message path = revision_path(link);
    json_t *revision;
    TRY(get(link, &path, &revision, why));
    if (json_is_object(json_object_get(revision, link->handle)))
        revision = json_object_get(revision, link->handle);
    json_t *issues = json_object_get(json_object_get(revision, "transition"), "issue");
    const char *state = text_member(revision, "state"),
               *issue = text_member(json_object_iter_value(json_object_iter(issues)), "message");
    *reached = revision ? stage_of(state) : REVISION_GONE;
    message_set(account, "%s%s%s", revision ? state : "no such revision", *issue ? ": " : "", issue);
    if (!link->overrides_warnings && (*reached == REVISION_ASKS || strcmp(state, "ays_fail") == 0))
        message_append(account, " (--override-warnings would answer yes)");
    link->may_land &= *reached <= REVISION_ASKS;
    return STATUS_OK;
}

/* A question is answered no, so that the revision does not hang over the switch. */
static status decline(switch_link *link, const message *account, message *why)
{
    const message path = revision_path(link);
    TRY(call(link, "PATCH", &path,
             json_pack("{ss#+}", "state", account->text, (int)strcspn(account->text, ": "), "_no"), why));
    link->may_land &= !http_succeeded(&link->http);
    return STATUS_OK;
}

static status await_revision(switch_link *link, double pending_limit_s, revision_stage *reached,
                             message *account, message *why)
{
    const double start_s = clock_seconds();
    double pause_s = FIRST_POLL_S, asking_s = 0;
    for (;;) {
        TRY(poll_revision(link, reached, account, why));
        const double waited_s = clock_seconds() - start_s;
        if (*reached > REVISION_ASKS || (*reached == REVISION_PENDING && waited_s >= pending_limit_s))
            return STATUS_OK;
        asking_s = *reached == REVISION_ASKS ? asking_s + pause_s : 0;
        if (asking_s > (link->overrides_warnings ? link->apply_timeout_s / 2 : QUESTION_PATIENCE_S))
            return decline(link, account, why);
        if (waited_s > link->apply_timeout_s)
            return http_refusal(&link->http, "the revision has not ended in time", account->text, why);
        TRY(http_pause(&link->http, pause_s, why));
        pause_s = lesser(2 * pause_s, LONGEST_POLL_S);
    }
}

static status commit(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    (void)now, (void)wanted;
    const message path = revision_path(link);
    json_t *order = json_pack("{ss}", "state", "apply");
    if (link->overrides_warnings)
        put_member(&order, "auto-prompt",
                   json_pack("{ss ss}", "ays", "ays_yes", "ignore_fail", "ignore_fail_yes"));
    const status code = call(link, "PATCH", &path, order, why);
    link->may_land = http_write_may_land(&link->http);
    TRY(code);
    if (!http_succeeded(&link->http) || !link->http.body)
        return refusal(link, "applying", why);

    revision_stage reached;
    message account;
    TRY(await_revision(link, INFINITY, &reached, &account, why));
    link->is_saved = reached == REVISION_SAVED;
    return reached == REVISION_APPLIED || link->is_saved
               ? STATUS_OK
               : http_refusal(&link->http, "the apply failed", account.text, why);
}

static status settle(switch_link *link, message *why)
{
    revision_stage reached;
    message account;
    return await_revision(link, link->may_land ? lesser(PENDING_PATIENCE_S, link->apply_timeout_s / 2) : 0,
                          &reached, &account, why);
}

const switch_driver nvue_driver = {.name = "nvue",
                                   .names_transactions = true,
                                   .most_bytes = INFINITY,
                                   .survives_reboot =
                                       "with auto-save, which is on by default, or after 'nv config save'",
                                   .find = find,
                                   .read = read_profiles,
                                   .stage = stage,
                                   .commit = commit,
                                   .settle = settle};
