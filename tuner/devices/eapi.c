/* Arista EOS, by eAPI: commands in JSON-RPC. A change is staged in a configuration session and committed with
 * a timer, so that the switch undoes it unless it is confirmed. Errors come inside a reply of 200. */
#include "tuner/devices/eos_config.h"

#include <math.h>
#include <string.h>

static const char COMMIT_TIMER[] = "00:05:00";

/* Takes over the commands, and puts `enable` before them. Succeeds if a reply came, even one with
 * an error. */
static status call(switch_link *link, json_t *commands, const char *format, bool is_read, message *why)
{
    const char *secret = link->http.where->enable_password;
    json_t *enable =
        secret ? json_pack("{ss so}", "cmd", "enable", "input", encode_text(secret)) : json_string("enable");
    if (json_array_insert_new(commands, 0, enable) != 0) {
        json_decref(commands);
        return OUT_OF_MEMORY(why);
    }
    json_t *body = json_pack("{ss ss ss s{si ss so}}", "jsonrpc", "2.0", "id", "rocetune", "method",
                             "runCmds", "params", "version", 1, "format", format, "cmds", commands);
    return http_send(&link->http,
                     (http_request){"POST", "/command-api", "application/json-rpc", body, is_read}, why);
}

static const json_t *last_item(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

/* That of the latest call's last command; NULL if it failed. */
static const json_t *result_of(const switch_link *link)
{
    return http_succeeded(&link->http) ? last_item(json_object_get(link->http.body, "result")) : NULL;
}

static status refusal(const switch_link *link, const char *doing, message *why)
{
    const json_t *error = json_object_get(link->http.body, "error");
    const char *cause = json_string_value(
        json_array_get(json_object_get(last_item(json_object_get(error, "data")), "errors"), 0));
    return http_refusal(&link->http, doing, cause ? cause : text_member(error, "message"), why);
}

static status run(switch_link *link, json_t *commands, const char *doing, message *why)
{
    TRY(call(link, commands, "json", false, why));
    return result_of(link) ? STATUS_OK : refusal(link, doing, why);
}

static status run_on_session(switch_link *link, const char *action, const char *argument, const char *doing,
                             message *why)
{
    return run(link, json_pack("[s+++]", "configure session ", link->handle, action, argument), doing, why);
}

/* ---- Reading ---- */

/* The text lasts until the next request. */
static status shown_text(const switch_link *link, const char **text, message *why)
{
    *text = json_string_value(json_object_get(result_of(link), "output"));
    return *text ? STATUS_OK : refusal(link, "reading", why);
}

static status show_profiles(switch_link *link, message *why)
{
    return call(link, json_pack("[s]", "show running-config section qos profile"), "text", true, why);
}

/* The sessions last until the next request; NULL if the switch would not list them. */
static status list_sessions(switch_link *link, json_t **sessions, message *why)
{
    TRY(call(link, json_pack("[s]", "show configuration sessions"), "json", true, why));
    *sessions = json_object_get(result_of(link), "sessions");
    return result_of(link) || json_object_get(link->http.body, "error") ? STATUS_OK
                                                                        : refusal(link, "reading", why);
}

static status check_no_timer_runs(switch_link *link, message *why)
{
    const char *name;
    json_t *sessions, *session;
    TRY(list_sessions(link, &sessions, why));
    json_object_foreach (sessions, name, session)
        if (strcmp(text_member(session, "state"), "pendingCommitTimer") == 0)
            return FAIL(
                STATUS_FAILED, why,
                "the commit timer of session %.80s is running, so the configuration may be about to revert",
                name);
    return STATUS_OK;
}

/* Only the whole configuration says which profiles are in use, but an account may not be allowed to
 * see it. */
static status find(switch_link *link, profile_set *found, message *why)
{
    const char *config;
    TRY(check_no_timer_runs(link, why));
    TRY(call(link, json_pack("[s]", "show running-config"), "text", true, why));
    if (json_object_get(link->http.body, "error")) {
        message_set(&link->remark, "could not check which profiles the interfaces use");
        TRY(show_profiles(link, why));
    }
    TRY(shown_text(link, &config, why));
    return eos_find_profiles(config, link->queue, found, &link->remark, why);
}

static status read_profiles(switch_link *link, profile_set *profiles, message *why)
{
    const char *config;
    TRY(show_profiles(link, why));
    TRY(shown_text(link, &config, why));
    for (profile *each = profiles->of; each < profiles->of + profiles->count; each++) {
        TRY(eos_read_profile(config, link->queue, each, why));
        if (strstr(each->other_words, "weight") && !strstr(each->other_words, "weight 0") &&
            !*link->remark.text)
            message_set(&link->remark,
                        "profile %s marks on an averaged queue, which was not simulated; its weight is kept",
                        each->name);
    }
    return STATUS_OK;
}

/* ---- Writing ---- */

static status stage(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    json_t *commands = json_pack("[s+]", "configure session ", link->handle);
    for (int p = 0; p < now->count; p++) {
        const profile *held = &now->of[p];
        if (profiles_equal(held, &wanted->of[p]))
            continue;
        append_item(&commands, json_pack("s+", "qos profile ", held->name));
        append_item(&commands, json_string(held->queue_command));
        append_item(&commands, json_string(eos_marking_command(&wanted->of[p], held->other_words).text));
    }
    return run(link, commands, "staging the change", why);
}

static status commit(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    (void)now, (void)wanted;
    return run_on_session(link, " commit timer ", COMMIT_TIMER, "committing", why);
}

static status confirm(switch_link *link, message *why)
{
    return run_on_session(link, " commit", "", "confirming", why);
}

/* Aborting discards a session that is staged, and reverts one whose timer runs. */
static status settle(switch_link *link, message *why)
{
    json_t *sessions;
    TRY(list_sessions(link, &sessions, why));
    if (!result_of(link))
        return refusal(link, "listing sessions", why);
    if (strncmp(text_member(json_object_get(sessions, link->handle), "state"), "pending",
                strlen("pending")) == 0)
        TRY(run_on_session(link, " abort", "", "aborting", why));
    link->may_land = false;
    return STATUS_OK;
}

const switch_driver eapi_driver = {.name = "eapi",
                                   .most_bytes = INFINITY,
                                   .survives_reboot = "after 'write memory'",
                                   .find = find,
                                   .read = read_profiles,
                                   .stage = stage,
                                   .commit = commit,
                                   .confirm = confirm,
                                   .settle = settle};
