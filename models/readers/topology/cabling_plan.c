#include "models/readers/topology/cabling_plan.h"

#include "models/fabric/fabric.h"

#include <stdlib.h>

enum { MOST_SERVER_CABLES = 2048, LEFT_OUT = -1 };

/* One end of a cable, at a server. */
typedef struct {
    const cable_end *own, *far;
    int number; /* twice the cable's, plus the side */
} socket;

typedef struct {
    const cabling *cabled;
    cabling_frame *frame;
    LIST_OF(socket) sockets; /* by server, and in the order of its NICs */
    int *cable_counts;       /* [server_count] */
    int *nodes;              /* [2 * cables] at each end, or LEFT_OUT */
    int host_count;
} planner;

/* A MAC address says nothing of a NIC's place, so then the switches' order decides. */
static int by_server_and_nic(const void *a, const void *b)
{
    const socket *own = a, *other = b;
    if (own->own->device != other->own->device)
        return own->own->device - other->own->device;
    const int order = cabling_compare_names(cabling_is_mac(own->own->port) ? "" : own->own->port,
                                            cabling_is_mac(other->own->port) ? "" : other->own->port);
    return order != 0                               ? order
           : own->far->device != other->far->device ? own->far->device - other->far->device
                                                    : own->number - other->number;
}

/* A server on a spine is no part of a job, and would make a leaf of that spine. */
static void find_sockets(planner *self)
{
    const cabling *cabled = self->cabled;
    bool has_leaves = false;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        has_leaves |= each->ends[0].device < cabled->server_count &&
                      cabled->devices.items[each->ends[1].device].role == DEVICE_SWITCH;
    for (int number = 0; number < 2 * cabled->cables.count; number++) {
        const cable_end *ends = cabled->cables.items[number / 2].ends;
        const socket found = {&ends[number % 2], &ends[!(number % 2)], number};
        if (found.own->device >= cabled->server_count ||
            (has_leaves && cabled->devices.items[found.far->device].role == DEVICE_UPPER_SWITCH))
            continue;
        (void)LIST_PUSH(cabled->found->noticed.memory, &self->sockets, found);
        self->cable_counts[found.own->device]++;
    }
    if (self->sockets.count > 0)
        qsort(self->sockets.items, (size_t)self->sockets.count, sizeof(socket), by_server_and_nic);
}

/* The number of cables that most of the servers' cables are one of. */
static int usual_cable_count(const planner *self)
{
    int cables_by_count[MOST_SERVER_CABLES + 1] = {0}, usual = 1;
    for (int s = 0; s < self->cabled->server_count; s++)
        if (self->cable_counts[s] <= MOST_SERVER_CABLES)
            cables_by_count[self->cable_counts[s]] += self->cable_counts[s];
    for (int count = 1; count <= MOST_SERVER_CABLES; count++)
        usual =
            cables_by_count[count] > 0 && cables_by_count[count] >= cables_by_count[usual] ? count : usual;
    return usual;
}

static status shape_servers(cabling_frame *frame, int cables, message *why)
{
    const int most_nics = frame->nics_per_server   ? frame->nics_per_server
                          : frame->gpus_per_server ? frame->gpus_per_server
                                                   : 1;
    frame->nic_ports = frame->nic_ports ? frame->nic_ports : cables == 2 * most_nics ? 2 : 1;
    const int cabled_nics = cables > frame->nic_ports ? cables / frame->nic_ports : 1;
    frame->nics_per_server = frame->nics_per_server ? frame->nics_per_server : cabled_nics;
    frame->gpus_per_server = frame->gpus_per_server ? frame->gpus_per_server : frame->nics_per_server;
    if (frame->nics_per_server * frame->nic_ports == cables &&
        frame->gpus_per_server % frame->nics_per_server == 0)
        return STATUS_OK;
    return BAD_INPUT(
        why,
        "its servers have %d cables each, which does not fit gpus_per_server: %d, nics_per_server: %d and nic_ports: %d",
        cables, frame->gpus_per_server, frame->nics_per_server, frame->nic_ports);
}

/* A job cannot run on a server with a NIC that has no cable. One NIC with two ports can lose one. */
static void place_servers(planner *self, const char **names)
{
    const cabling *cabled = self->cabled;
    const cabling_frame *frame = self->frame;
    const int cables = frame->nics_per_server * frame->nic_ports;
    const socket *next = self->sockets.items;
    message lacking = {""}, surplus = {""};
    for (int s = 0; s < cabled->server_count; next += self->cable_counts[s++]) {
        const int count = self->cable_counts[s];
        const bool is_kept = count >= cables || (frame->nics_per_server == 1 && count > 0);
        message *remark = !is_kept ? &lacking : count > cables ? &surplus : NULL;
        if (remark)
            message_append(remark, "%s%s (%d)", *remark->text ? ", " : "", cabled->devices.items[s].name,
                           count);
        for (int i = 0; is_kept && i < count && i < cables; i++)
            self->nodes[next[i].number] = self->host_count + i / frame->nic_ports;
        for (int nic = 0; is_kept && nic < frame->nics_per_server; nic++)
            names[self->host_count++] = cabled->devices.items[s].name;
    }
    if (*lacking.text)
        warnings_note(
            &cabled->found->noticed,
            "%s: these servers have fewer cables to leaves than the usual %d, and are left out: %.300s",
            cabled->path, cables, lacking.text);
    if (*surplus.text)
        warnings_note(
            &cabled->found->noticed,
            "%s: these servers have more cables than the usual %d, and only the first are used: %.300s",
            cabled->path, cables, surplus.text);
}

static status lay_links(const planner *self, sim_link *links, int *count, message *why)
{
    const cabling *cabled = self->cabled;
    cabling_frame *frame = self->frame;
    for (int c = 0; c < cabled->cables.count; c++) {
        const cable *each = &cabled->cables.items[c];
        const bool is_uplink = each->ends[0].device >= cabled->server_count;
        const double usual_bps = is_uplink ? frame->uplink_bps : frame->link_bps;
        int nodes[2];
        for (int side = 0; side < 2; side++) {
            const int switch_number = each->ends[side].device - cabled->server_count;
            nodes[side] = switch_number < 0 ? self->nodes[2 * c + side] : self->host_count + switch_number;
        }
        if (nodes[0] == LEFT_OUT || nodes[1] == LEFT_OUT)
            continue;
        if (each->speed_bps == 0 && usual_bps == 0)
            return BAD_INPUT(
                why,
                "it gives no speed for %s:%s; say link: 400G, and uplink if the links between switches differ",
                each->ends[0].name, each->ends[0].port);
        frame->link_use_count += each->speed_bps == 0 && !is_uplink;
        frame->uplink_use_count += each->speed_bps == 0 && is_uplink;
        for (int side = 0; side < 2; side++)
            frame->port_aliases[2 * *count + side] = each->ends[side].alias;
        links[(*count)++] = (sim_link){nodes[0],
                                       nodes[1],
                                       each->speed_bps > 0 ? each->speed_bps : usual_bps,
                                       frame->delay_s,
                                       {each->ends[0].port, each->ends[1].port}};
    }
    return STATUS_OK;
}

status cabling_plan(const cabling *cabled, cabling_frame *frame, sim_network_plan *plan, message *why)
{
    arena *memory = cabled->found->noticed.memory;
    const int end_count = 2 * cabled->cables.count, most_nodes = end_count + cabled->devices.count;
    planner self = {cabled, frame, .cable_counts = ARENA_NEW(memory, int, cabled->server_count),
                    .nodes = ARENA_NEW(memory, int, end_count)};
    const char **names = ARENA_NEW(memory, const char *, most_nodes);
    bool *is_switch = ARENA_NEW(memory, bool, most_nodes);
    sim_link *links = ARENA_NEW(memory, sim_link, cabled->cables.count);
    frame->port_aliases = ARENA_NEW(memory, const char *, end_count);
    if (!memory->exhausted)
        find_sockets(&self);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (self.sockets.count == 0)
        return BAD_INPUT(why, "it has no servers; LLDP shows them only if they run it");
    for (int end = 0; end < end_count; end++)
        self.nodes[end] = LEFT_OUT;
    TRY(shape_servers(frame, usual_cable_count(&self), why));
    place_servers(&self, names);
    plan->node_count = self.host_count;
    for (int d = cabled->server_count; d < cabled->devices.count; d++) {
        is_switch[plan->node_count] = true;
        names[plan->node_count++] = cabled->devices.items[d].name;
    }
    if (plan->node_count > FABRIC_MAX_NODES)
        return BAD_INPUT(why, "it has more than %d NICs and switches", FABRIC_MAX_NODES);
    plan->node_names = names;
    plan->is_switch = is_switch;
    plan->links = links;
    return lay_links(&self, links, &plan->link_count, why);
}
