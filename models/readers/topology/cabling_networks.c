#include "models/readers/topology/cabling_networks.h"

#include <stdlib.h>

/* Planes differ only by the odd missing cable. */
static const double LEAST_PLANE_SHARE = 0.75;

/* Switches that are joined by cables. It has the number of one of them. */
typedef struct {
    int switch_count, server_cable_count;
    double weight;       /* the sum over servers of the square of their cables to it */
    bool shares_servers; /* with the main one */
} network;

typedef struct {
    int server, network;
} attachment;

typedef struct {
    cabling *cabled;
    int *parents;      /* [devices] disjoint sets */
    network *networks; /* [devices] */
    LIST_OF(attachment) attachments;
    int main;
} survey;

static int network_of(const survey *self, int device)
{
    while (self->parents[device] != device)
        device = self->parents[device] = self->parents[self->parents[device]];
    return device;
}

static bool is_at_switch(const survey *self, const cable_end *end)
{
    return cabling_is_switch(&self->cabled->devices.items[end->device]);
}

static int by_server_and_network(const void *a, const void *b)
{
    const attachment *own = a, *other = b;
    return own->server != other->server ? own->server - other->server : own->network - other->network;
}

static void find_networks(survey *self, arena *scratch)
{
    const cabling *cabled = self->cabled;
    for (int d = 0; d < cabled->devices.count; d++)
        self->parents[d] = d;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        if (is_at_switch(self, &each->ends[0]) && is_at_switch(self, &each->ends[1])) {
            const int joined = network_of(self, each->ends[1].device);
            self->parents[joined] = network_of(self, each->ends[0].device);
        }
    for (int d = 0; d < cabled->devices.count; d++)
        self->networks[network_of(self, d)].switch_count += cabling_is_switch(&cabled->devices.items[d]);
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (int side = 0; side < 2; side++)
            if (!is_at_switch(self, &each->ends[side]) && is_at_switch(self, &each->ends[!side]))
                (void)LIST_PUSH(
                    scratch, &self->attachments,
                    (attachment){each->ends[side].device, network_of(self, each->ends[!side].device)});
}

/* The fabric is where servers have many NICs, and it more likely has spines than not. */
static double claim_of(const network *own)
{
    return own->switch_count > 1 ? 2 * own->weight : own->weight;
}

static void find_main(survey *self)
{
    attachment *all = self->attachments.items;
    const int count = self->attachments.count;
    qsort(all, (size_t)count, sizeof *all, by_server_and_network);
    self->main = all->network;
    for (int first = 0, next = 1; first < count; first = next) {
        network *own = &self->networks[all[first].network];
        while (next < count && by_server_and_network(&all[first], &all[next]) == 0)
            next++;
        own->server_cable_count += next - first;
        own->weight += (double)(next - first) * (next - first);
        self->main = claim_of(own) > claim_of(&self->networks[self->main]) ? all[first].network : self->main;
    }
    for (int first = 0, next = 0; first < count; first = next) {
        bool is_on_main = false;
        for (; next < count && all[next].server == all[first].server; next++)
            is_on_main |= all[next].network == self->main;
        for (int i = first; i < next; i++)
            self->networks[all[i].network].shares_servers |= is_on_main;
    }
}

/* It has clearly fewer of each server's NICs, or is a lone switch beside a fabric with spines. */
static bool is_front_end(const survey *self, const network *own)
{
    const network *back_end = &self->networks[self->main];
    return own->server_cable_count > 0 &&
           (own->weight / own->server_cable_count <
                LEAST_PLANE_SHARE * back_end->weight / back_end->server_cable_count ||
            (own->shares_servers && own->switch_count == 1 && back_end->switch_count > 1));
}

static void drop_front_ends(const survey *self)
{
    cabling *cabled = self->cabled;
    int kept = 0, nic_count = 0, plane_count = 0;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        if (!is_front_end(self, &self->networks[network_of(self, each->ends[0].device)]) &&
            !is_front_end(self, &self->networks[network_of(self, each->ends[1].device)]))
            cabled->cables.items[kept++] = *each;
    cabled->cables.count = kept;
    message names = {""};
    for (int d = 0; d < cabled->devices.count; d++) {
        const network *own = &self->networks[d];
        nic_count += is_front_end(self, own) ? own->server_cable_count : 0;
        plane_count += own->shares_servers && !is_front_end(self, own);
        if (is_front_end(self, &self->networks[network_of(self, d)]))
            message_append(&names, "%s%s", *names.text ? ", " : "", cabled->devices.items[d].name);
    }
    if (nic_count > 0)
        warnings_note(
            &cabled->found->noticed,
            "%s: %d NICs are on switches that are not joined to the fabric, as front-end ones are, and are left out: those on %.300s",
            cabled->path, nic_count, names.text);
    if (plane_count > 1)
        warnings_note(
            &cabled->found->noticed,
            "%s: servers are on %d networks that are not joined, and all are taken for planes of the fabric; if one is a front-end network, remove its cables",
            cabled->path, plane_count);
}

status cabling_drop_front_ends(cabling *cabled, message *why)
{
    arena scratch = {0};
    survey self = {cabled, .parents = ARENA_NEW(&scratch, int, cabled->devices.count),
                   .networks = ARENA_NEW(&scratch, network, cabled->devices.count)};
    if (!scratch.exhausted)
        find_networks(&self, &scratch);
    const status code = scratch.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
    if (code == STATUS_OK && self.attachments.count > 0) {
        find_main(&self);
        drop_front_ends(&self);
    }
    arena_release(&scratch);
    return code;
}
