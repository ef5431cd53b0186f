#include "models/scenario/loader/servers.h"

#include "models/parsing/ordering.h"
#include "models/readers/slurm/slurm.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Lower case and without a domain, as Slurm has it. */
static const char *short_name(const char *name, arena *memory)
{
    char *own = arena_copy_text(memory, name, strcspn(name, "."));
    for (char *letter = own; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return own ? own : "";
}

status section_server_names(const document_node *section, const loader *load, const named_item **sorted,
                            message *why)
{
    const document_node *given = document_find(section, "server_names");
    const document_items lists = document_as_list(given);
    const fabric *net = load->net;
    const int count = fabric_server_count(net);
    text_list names = {0};
    for (int i = 0; i < lists.count; i++)
        TRY(document_blame(slurm_expand(lists.items[i].text, load->memory, &names, why), given, why));
    if (given && names.count != count)
        return BAD_NODE(given, why, "that is %d names, and the fabric has %d servers", names.count, count);
    if (!given && !net->network.node_names)
        return STATUS_OK;
    named_item *items = ARENA_NEW(load->memory, named_item, count);
    for (int s = 0; items && s < count; s++)
        items[s] = (named_item){
            short_name(given ? names.items[s] : net->network.node_names[fabric_nic(net, s, 0)], load->memory),
            s};
    if (load->memory->exhausted)
        return OUT_OF_MEMORY(why);
    const named_item *twin = named_items_sort(items, count);
    if (twin && given)
        return BAD_NODE(given, why, "two servers are named %s", twin->name);
    *sorted = twin ? NULL : items;
    return STATUS_OK;
}

static status add_named(const text_list *names, const loader *load, server_list *servers, message *why)
{
    if (!load->server_names)
        return BAD_INPUT(
            why,
            "the fabric's servers have no names of their own; give them in order, as in fabric.server_names: \"gpu[001-128]\"");
    for (int i = 0; i < names->count; i++) {
        const int server = named_items_find(load->server_names, fabric_server_count(load->net),
                                            short_name(names->items[i], load->memory));
        if (server < 0)
            return BAD_INPUT(why, "the fabric has no server '%.80s'", names->items[i]);
        if (!LIST_PUSH(load->memory, servers, server))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

/* "14", "8-11", "8-11,14" or "gpu[01-04]". */
static status add_item(const char *text, const loader *load, server_list *servers, message *why)
{
    const int server_count = fabric_server_count(load->net);
    text_list names = {0};
    if (text[strspn(text, "0123456789-, ")] != '\0') {
        TRY(slurm_expand(text, load->memory, &names, why));
        return add_named(&names, load, servers, why);
    }
    for (char *end = NULL; *text; text = end + strspn(end, ", ")) {
        const long first = strtol(text, &end, 10);
        const char *dash = end + strspn(end, " ");
        const long last = end > text && *dash == '-' ? strtol(dash + 1, &end, 10) : first;
        if (!isdigit((unsigned char)*text) || first > last || last >= server_count ||
            servers->count > server_count)
            return BAD_INPUT(why, "expected servers from 0 to %d, each once, as in 0-3; found '%.40s'",
                             server_count - 1, text);
        for (int server = (int)first; server <= last; server++)
            if (!LIST_PUSH(load->memory, servers, server))
                return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

static status add_allocation(const document_node *node, const char *job_name, const loader *load,
                             server_list *servers, message *why)
{
    text_file file;
    text_list names = {0};
    TRY(document_check_keys(node, KEYS("slurm", "job"), why));
    TRY(document_require(node, KEYS("slurm"), why));
    TRY(document_text(node, "job", &job_name, why));
    TRY(document_read_file(document_find(node, "slurm"), load->files, &file, why));
    TRY(document_blame(
        slurm_read_hosts(&file, job_name, document_find(node, "job") != NULL, load->memory, &names, why),
        node, why));
    return document_blame(add_named(&names, load, servers, why), node, why);
}

bool section_is_server_count(const document_node *node)
{
    return node->kind == NODE_TEXT && *node->text && node->text[strspn(node->text, "0123456789")] == '\0';
}

status section_servers(const document_node *node, const char *job_name, const loader *load,
                       server_list *servers, message *why)
{
    const document_items items = document_as_list(node->kind == NODE_MAP ? NULL : node);
    bool *is_listed = ARENA_NEW(load->memory, bool, fabric_server_count(load->net));
    if (!is_listed)
        return OUT_OF_MEMORY(why);
    if (node->kind == NODE_MAP)
        TRY(add_allocation(node, job_name, load, servers, why));
    for (const document_node *each = items.items; each < LIST_END(&items); each++) {
        TRY(document_expect(each, NODE_TEXT, why));
        TRY(document_blame(add_item(each->text, load, servers, why), node, why));
    }
    for (const int *server = servers->items; server < LIST_END(servers); is_listed[*server++] = true)
        if (is_listed[*server])
            return BAD_NODE(node, why, "server %d is listed twice", *server);
    return servers->count > 0 ? STATUS_OK : BAD_NODE(node, why, "expected at least one server");
}

status section_view_servers(const server_list *servers, const loader *load, const fabric **view, message *why)
{
    const int nics = load->net->nics_per_server;
    fabric *own = ARENA_NEW(load->memory, fabric, 1);
    int *hosts = ARENA_NEW(load->memory, int, (size_t)servers->count *(size_t)nics);
    if (!own || !hosts)
        return OUT_OF_MEMORY(why);
    *own = *load->net;
    own->hosts = hosts;
    own->host_count = servers->count * nics;
    for (int h = 0; h < own->host_count; h++)
        hosts[h] = fabric_nic(load->net, servers->items[h / nics], h % nics);
    *view = own;
    return STATUS_OK;
}
