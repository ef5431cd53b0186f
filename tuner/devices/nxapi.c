/* Cisco NX-OS, by NX-API: a JSON-RPC call for each command. Commands take effect one by one, but a single one
 * sets all of a policy's thresholds. If a later policy is refused, the journal leads the earlier ones back.
 */
#include "tuner/devices/nxos_config.h"

#include <math.h>
#include <string.h>

/* Past a `policy-map` or `class` that failed, the thresholds would go to the wrong place. */
static void add_call(json_t **calls, const char *method, const char *verb, const char *argument)
{
    const int id = (int)json_array_size(*calls) + 1;
    append_item(calls, json_pack("{ss si ss s{ss+ si} ss}", "jsonrpc", "2.0", "id", id, "method", method,
                                 "params", "cmd", verb, argument, "version", 1, "rollback", "stop-on-error"));
}

static status send_calls(switch_link *link, json_t *calls, bool is_read, message *why)
{
    return http_send(&link->http, (http_request){"POST", "/ins", "application/json-rpc", calls, is_read},
                     why);
}

/* The answer to a single call comes without an array around it. NULL past the last. */
static const json_t *answer_at(const switch_link *link, size_t index)
{
    const json_t *body = link->http.body;
    return json_is_array(body) ? json_array_get(body, index) : index == 0 ? body : NULL;
}

static const json_t *first_error(const switch_link *link)
{
    const json_t *error = NULL;
    for (size_t i = 0; !error && answer_at(link, i); i++)
        error = json_object_get(answer_at(link, i), "error");
    return error;
}

/* An error may come with any HTTP status. A command that prints nothing has a result of null. */
static status check_answers(const switch_link *link, size_t count, const char *doing, message *why)
{
    const json_t *error = first_error(link);
    if (http_succeeded(&link->http) && !error && json_object_get(answer_at(link, count - 1), "result"))
        return STATUS_OK;
    const char *detail = text_member(json_object_get(error, "data"), "msg");
    detail += strspn(detail, "\n");
    message first_line;
    message_set(&first_line, "%.*s", (int)strcspn(detail, "\n"), detail);
    return http_refusal(&link->http, doing, *detail ? first_line.text : text_member(error, "message"), why);
}

/* The text lasts until the next request. */
static status show_qos(switch_link *link, const char **config, message *why)
{
    json_t *calls = json_array();
    add_call(&calls, "cli_ascii", "show running-config ipqos", "");
    TRY(send_calls(link, calls, true, why));
    *config = text_member(json_object_get(answer_at(link, 0), "result"), "msg");
    return check_answers(link, 1, "reading", why);
}

static status find(switch_link *link, profile_set *found, message *why)
{
    const char *config;
    TRY(show_qos(link, &config, why));
    return nxos_find_policies(config, link->queue, found, &link->remark, why);
}

static status read_policies(switch_link *link, profile_set *policies, message *why)
{
    const char *config;
    TRY(show_qos(link, &config, why));
    for (int p = 0; p < policies->count; p++) {
        TRY(nxos_read_policy(config, link->queue, &policies->of[p], why));
        const char *weight = strstr(policies->of[p].other_words, "weight ");
        if (weight && weight[strlen("weight ")] != '0' && !*link->remark.text)
            message_set(&link->remark,
                        "policy %s keeps its weight, though an averaged queue was not simulated",
                        policies->of[p].name);
    }
    return STATUS_OK;
}

static status commit(switch_link *link, const profile_set *now, const profile_set *wanted, message *why)
{
    json_t *calls = json_array();
    for (const profile *held = now->of, *target = wanted->of; held < now->of + now->count; held++, target++)
        if (!profiles_equal(held, target)) {
            add_call(&calls, "cli", "policy-map type queuing ", held->name);
            add_call(&calls, "cli", "class type queuing ", held->queue_command);
            add_call(&calls, "cli", nxos_marking_command(target, held->other_words).text, "");
        }
    const size_t count = json_array_size(calls);
    const status code = send_calls(link, calls, false, why);
    link->may_land = http_write_may_land(&link->http) && !first_error(link);
    TRY(code);
    return check_answers(link, count, "writing", why);
}

const switch_driver nxapi_driver = {.name = "nxapi",
                                    .most_bytes = INFINITY,
                                    .survives_reboot = "after 'copy running-config startup-config'",
                                    .find = find,
                                    .read = read_policies,
                                    .commit = commit};
