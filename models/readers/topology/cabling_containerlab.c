#include "models/readers/topology/cabling_containerlab.h"

#include "models/parsing/document.h"

#include <string.h>

bool containerlab_recognises(const text_file *file)
{
    return text_has_line_starting(file, "topology:");
}

static const char *text_of(const document_node *map, const char *key)
{
    const document_node *node = document_find(map, key);
    return node ? node->text : "";
}

/* A node's own, or else its group's, or else the default. */
static const char *inherited(const document_node *topology, const document_node *node, const char *key)
{
    const document_node *group = document_find(document_find(topology, "groups"), text_of(node, "group"));
    return text_of(document_find(node, key)    ? node
                   : document_find(group, key) ? group
                                               : document_find(topology, "defaults"),
                   key);
}

/* Every kind but Linux is a network operating system. A Linux container may be either. */
static void take_node(const document_node *topology, const document_node *node, cabling *cabled)
{
    const char *kind = inherited(topology, node, "kind");
    const bool is_linux =
        names_find(KEYS("", "linux", "ext-container", "generic_vm", "k8s-kind", "host"), kind) >= 0;
    cabling_declare(cabled,
                    (cabled_device){node->key,
                                    is_linux ? cabling_role_by_name(text_of(node, "group")) : DEVICE_SWITCH,
                                    kind, text_of(node, "mgmt-ipv4")});
}

static status read_end(const document_node *item, cabling *cabled, cable_end *end, message *why)
{
    char *port = arena_format(cabled->found->noticed.memory, "%s", item->text);
    if (!port)
        return OUT_OF_MEMORY(why);
    *end = item->kind == NODE_MAP
               ? (cable_end){.name = text_of(item, "node"), .port = text_of(item, "interface")}
               : (cable_end){.name = strsep(&port, ":")};
    end->port = end->port ? end->port : port;
    return end->port ? STATUS_OK : BAD_NODE(item, why, "expected NODE:PORT, found '%.80s'", item->text);
}

static const char *speed_of(const document_node *link)
{
    const document_node *const places[] = {link, document_find(link, "vars"), document_find(link, "labels")};
    for (int i = 0; i < COUNT_OF(places); i++)
        if (document_find(places[i], "speed"))
            return text_of(places[i], "speed");
    return "";
}

/* A link with one `endpoint` leads out of the lab. */
static status take_link(const document_node *link, cabling *cabled, message *why)
{
    const document_items listed = document_as_list(document_find(link, "endpoints"));
    cable_end ends[2] = {[1] = {.name = "mgmt-net", .port = ""}};
    if (document_find(link, "endpoint"))
        TRY(read_end(document_find(link, "endpoint"), cabled, &ends[0], why));
    else if (listed.count != 2)
        return BAD_NODE(link, why, "expected a link with two endpoints");
    for (int side = 0; side < listed.count && side < 2; side++) {
        TRY(read_end(&listed.items[side], cabled, &ends[side], why));
        if (names_find(KEYS("host", "macvlan"), ends[side].name) >= 0)
            ends[side].name = "mgmt-net";
    }
    return document_blame(cabling_add(cabled, ends[0], ends[1], speed_of(link), why), link, why);
}

status containerlab_read(const text_file *file, cabling *cabled, message *why)
{
    document_node root;
    const status code = document_parse(file, cabled->found->noticed.memory, &root, why);
    if (code == STATUS_BAD_INPUT && strstr(file->text, "{{"))
        message_append(why, "; if this is a template, give the topology that containerlab makes of it");
    TRY(code);
    const document_node *topology = document_find(&root, "topology"),
                        *nodes = document_find(topology, "nodes");
    TRY(document_require(topology ? topology : &root, KEYS("nodes"), why));
    TRY(document_expect(nodes, NODE_MAP, why));
    for (const document_node *node = nodes->children.items; node < LIST_END(&nodes->children); node++)
        take_node(topology, node, cabled);
    const document_items links = document_as_list(document_find(topology, "links"));
    for (const document_node *link = links.items; link < LIST_END(&links); link++)
        TRY(take_link(link, cabled, why));
    return STATUS_OK;
}
