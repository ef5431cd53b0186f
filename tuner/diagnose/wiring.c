#include "tuner/diagnose/wiring.h"

#include "models/parsing/ordering.h"
#include "models/readers/topology/cabling_files.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    fabric_changes *changes;
    named_item *devices, *ports;
} directory;

/* An address has no domain. */
static place_name key_of(const char *device, const char *port)
{
    place_name key;
    const char *name = strrchr(device, '/') ? strrchr(device, '/') + 1 : device;
    text_format(key.text, sizeof key.text, "%.*s:%s",
                (int)strcspn(name, isdigit((unsigned char)*name) ? "" : "."), name,
                counter_port_spelled(port).port);
    for (char *letter = key.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return key;
}

static status open_directory(fabric_changes *changes, arena *memory, directory *self, message *why)
{
    *self = (directory){changes, ARENA_NEW(memory, named_item, changes->devices.count),
                        ARENA_NEW(memory, named_item, changes->ports.count)};
    for (int d = 0; self->devices && d < changes->devices.count; d++)
        self->devices[d] =
            (named_item){arena_format(memory, "%s", key_of(changes->devices.items[d].name, "").text), d};
    for (int p = 0; self->ports && p < changes->ports.count; p++) {
        const port_change *port = &changes->ports.items[p];
        self->ports[p] =
            (named_item){arena_format(memory, "%s", key_of(port->device->name, port->name).text), p};
    }
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    (void)named_items_sort(self->devices, changes->devices.count);
    (void)named_items_sort(self->ports, changes->ports.count);
    return STATUS_OK;
}

static int find_device(const directory *self, const char *name)
{
    return named_items_find(self->devices, self->changes->devices.count, key_of(name, "").text);
}

static port_change *find_switch_port(const directory *self, const char *device, const char *port)
{
    const int found = named_items_find(self->ports, self->changes->ports.count, key_of(device, port).text);
    return found >= 0 && *port && !self->changes->ports.items[found].is_nic
               ? &self->changes->ports.items[found]
               : NULL;
}

/* Servers are tier 0, and a switch is one above its lowest neighbour. Where no server shows, as when they run
 * no LLDP, names tell leaves from spines. */
static void find_tiers(const cabling *cabled, int *tiers)
{
    for (int d = 0; d < cabled->devices.count; d++)
        tiers[d] = d < cabled->server_count   ? 0
                   : cabled->server_count > 0 ? FABRIC_TOP_TIER
                                              : 1 + (cabled->devices.items[d].role == DEVICE_UPPER_SWITCH);
    for (int round = 1; round < FABRIC_TOP_TIER; round++)
        for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
            for (int end = 0; end < 2; end++)
                if (tiers[each->ends[end].device] > tiers[each->ends[!end].device] + 1)
                    tiers[each->ends[end].device] = tiers[each->ends[!end].device] + 1;
}

static peer_kind peer_at(int tier, int peer_tier)
{
    return peer_tier == 0 ? PEER_HOST : peer_tier > tier ? PEER_ABOVE : PEER_SWITCH;
}

status wiring_from_files(const text_file *files, int count, fabric_changes *changes, arena *memory,
                         message *why)
{
    reading found = {.noticed.memory = memory};
    cabling cabled = {.found = &found};
    directory known;
    TRY(cabling_read(files, count, &cabled, why));
    TRY(open_directory(changes, memory, &known, why));
    int *tiers = ARENA_NEW(memory, int, cabled.devices.count);
    if (!tiers)
        return OUT_OF_MEMORY(why);
    find_tiers(&cabled, tiers);
    for (const cable *each = cabled.cables.items; each < LIST_END(&cabled.cables); each++)
        for (int end = 0; end < 2; end++) {
            const cable_end *near = &each->ends[end], *far = &each->ends[!end];
            port_change *port = find_switch_port(&known, near->name, near->port);
            if (port) {
                port->peer = peer_at(tiers[near->device], tiers[far->device]);
                port->peer_name = far->name;
                port->speed_bps = each->speed_bps;
            }
        }
    return STATUS_OK;
}

status wiring_from_scenario(const scenario *model, fabric_changes *changes, arena *memory, int **node_devices,
                            message *why)
{
    const fabric *net = &model->net;
    const sim_network *network = &net->network;
    directory known;
    TRY(open_directory(changes, memory, &known, why));
    int *devices = *node_devices = ARENA_NEW(memory, int, network->node_count);
    if (!devices)
        return OUT_OF_MEMORY(why);
    for (int n = 0; n < network->node_count; n++)
        devices[n] = network->node_names ? find_device(&known, network->node_names[n]) : -1;
    for (int s = 0; model->server_names && s < fabric_server_count(net); s++)
        for (int rail = 0; rail < net->nics_per_server; rail++)
            devices[fabric_nic(net, model->server_names[s].number, rail)] =
                find_device(&known, model->server_names[s].name);
    for (int p = 0; network->node_names && p < network->port_count; p++) {
        const sim_port *link = &network->ports[p];
        port_change *port = find_switch_port(&known, network->node_names[link->node], network->port_names[p]);
        if (port) {
            port->peer = peer_at(network->nodes[link->node].tier, network->nodes[link->peer].tier);
            port->peer_name = network->node_names[link->peer];
            port->speed_bps = link->speed_bps;
            port->model_port = p;
        }
    }
    return STATUS_OK;
}
