#include "tuner/diagnose/switch_counters.h"

#include "common/threads.h"
#include "models/readers/counters/counters.h"
#include "tuner/devices/catalog.h"

#include <string.h>
#include <time.h>

enum { MAX_INTERFACES = 8192 };

/* Each puts the switch's replies in `*replies`, an object. What it could not get goes in `remark`. */
typedef status counter_request(http_client *client, json_t **replies, message *remark, message *why);

static status get(http_client *client, const char *path, const char *media_type, message *why)
{
    return http_send(client, (http_request){"GET", path, media_type, json_null(), true}, why);
}

static bool has_object(const http_client *client)
{
    return http_succeeded(client) && json_is_object(client->body);
}

/* ---- Cumulus Linux ---- */

/* A port without RoCE has no such counters. */
static status ask_nvue_ports(http_client *client, json_t *ports, json_t **replies, message *why)
{
    const char *name;
    json_t *port;
    if (json_object_size(ports) > MAX_INTERFACES)
        return FAIL(STATUS_FAILED, why, "it lists more than %d interfaces", MAX_INTERFACES);
    json_object_foreach (ports, name, port) {
        if (strncmp(name, "swp", 3) != 0 || strchr(name, '.') || strlen(name) > MAX_PORT_NAME)
            continue;
        message path;
        message_set(&path, "/nvue_v1/interface/%s/qos/roce/counters", http_escaped(name).text);
        TRY(get(client, path.text, "application/json", why));
        if (has_object(client))
            put_member(replies, name, json_incref(client->body));
        else if (client->code != 404)
            return http_refusal(client, "reading counters", text_member(client->body, "detail"), why);
    }
    return STATUS_OK;
}

static status ask_nvue(http_client *client, json_t **replies, message *remark, message *why)
{
    (void)remark;
    TRY(get(client, "/nvue_v1/interface", "application/json", why));
    if (!has_object(client))
        return http_refusal(client, "listing ports", text_member(client->body, "detail"), why);
    json_t *ports = json_incref(client->body);
    const status code = ask_nvue_ports(client, ports, replies, why);
    json_decref(ports);
    return code;
}

/* ---- EOS ---- */

/* One call each, since a command that a platform lacks would end the rest. */
static status ask_eapi(http_client *client, json_t **replies, message *remark, message *why)
{
    static const char *const commands[] = {
        "show priority-flow-control counters", "show qos interfaces ecn counters queue",
        "show interfaces counters queue", "show interfaces counters", "show interfaces counters errors"};
    const char *secret = client->where->enable_password;
    for (int c = 0; c < COUNT_OF(commands); c++) {
        json_t *enable = secret ? json_pack("{ss so}", "cmd", "enable", "input", encode_text(secret))
                                : json_string("enable");
        json_t *body =
            json_pack("{ss ss ss s{si ss s[os]}}", "jsonrpc", "2.0", "id", "rocetune", "method", "runCmds",
                      "params", "version", 1, "format", "json", "cmds", enable, commands[c]);
        TRY(http_send(client, (http_request){"POST", "/command-api", "application/json-rpc", body, true},
                      why));
        json_t *result = json_array_get(json_object_get(client->body, "result"), 1);
        const json_t *error = json_object_get(client->body, "error");
        if (!has_object(client) || (!result && !error))
            return http_refusal(client, "reading counters", text_member(error, "message"), why);
        if (result)
            put_member(replies, commands[c], json_incref(result));
        else if (c + 1 == COUNT_OF(commands) && json_object_size(*replies) == 0)
            return http_refusal(client, "reading counters", text_member(error, "message"), why);
        else
            message_append(remark, "%s'%s'", *remark->text ? ", " : "it refused ", commands[c]);
    }
    return STATUS_OK;
}

/* ---- Enterprise SONiC ---- */

static status ask_restconf(http_client *client, json_t **replies, message *remark, message *why)
{
    (void)remark;
    TRY(get(client, "/restconf/data/openconfig-qos:qos/interfaces", "application/yang-data+json", why));
    if (!has_object(client))
        return http_refusal(client, "reading counters", "", why);
    put_member(replies, "qos", json_incref(client->body));
    return STATUS_OK;
}

/* ---- The fleet ---- */

typedef struct {
    const inventory *listed;
    const atomic_bool *cancel;
    switch_snapshot *taken;
} round_of_reads;

/* So that a snapshot of nothing is not found out only after the job has run. */
static status check_readable(const listed_switch *each, const char *text, message *why)
{
    arena scratch = {0};
    snapshot read = {&(warnings){.memory = &scratch}, .queue = each->queue};
    const status code = counters_read(&(text_file){.path = "its reply", .text = text}, "", &read, why);
    arena_release(&scratch);
    TRY(code);
    return read.readings.count > 0
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "its reply has no counters for queue %d", each->queue);
}

static status read_switch(const listed_switch *each, http_client *client, switch_snapshot *taken,
                          message *why)
{
    counter_request *ask = each->driver == &nvue_driver       ? ask_nvue
                           : each->driver == &eapi_driver     ? ask_eapi
                           : each->driver == &restconf_driver ? ask_restconf
                                                              : NULL;
    if (!ask)
        return FAIL(STATUS_FAILED, why, "the %s driver does not read counters", each->driver->name);
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    json_t *replies = json_object();
    const status code = replies ? ask(client, &replies, &taken->problem, why) : OUT_OF_MEMORY(why);
    if (code != STATUS_OK) {
        json_decref(replies);
        return code;
    }
    const char *text;
    TRY(write_json(replies, EXACT_DIGITS, &taken->memory, &text, why));
    TRY(check_readable(each, text, why));
    taken->text =
        arena_format(&taken->memory, "%lld.%03ld\n%s\n", (long long)now.tv_sec, now.tv_nsec / 1000000, text);
    return taken->text ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status take_one(void *context, int index, message *why)
{
    const round_of_reads *round = context;
    const listed_switch *each = &round->listed->switches[index];
    http_client client = {.where = &each->where, .cancel = round->cancel};
    if (read_switch(each, &client, &round->taken[index], why) != STATUS_OK)
        round->taken[index].problem = *why;
    http_hang_up(&client);
    return atomic_load(round->cancel) ? FAIL(STATUS_INTERRUPTED, why, "interrupted") : STATUS_OK;
}

status switch_counters_take(const inventory *listed, int thread_count, const atomic_bool *cancel,
                            switch_snapshot *taken, message *why)
{
    return threads_for_each(thread_count, listed->count, take_one, &(round_of_reads){listed, cancel, taken},
                            why);
}
