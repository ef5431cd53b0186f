#include "simcore/sampling/communicator.h"

#include "common/random.h"

#include <stdlib.h>

static void add_ports(communicator_set *set, communicator *self, const sim_route *route, arena *memory)
{
    for (const int *port = route->ports; port < route->ports + route->hop_count; port++)
        if (set->port_marks[*port] != 1 + self->index && LIST_PUSH(memory, &self->ports, *port))
            set->port_marks[*port] = 1 + self->index;
    for (int c = 0; c < route->choice_count; c++)
        add_ports(set, self, &route->choices[c], memory);
}

static bool shares_a_port(const communicator_set *set, const communicator *newest, const communicator *other)
{
    for (int i = 0; i < other->ports.count; i++)
        if (set->port_marks[other->ports.items[i]] == 1 + newest->index)
            return true;
    return false;
}

static void add_communicator(communicator_set *set, const sim_pattern *pattern, const sim_traffic *traffic)
{
    const sim_setup *setup = traffic->setup;
    arena *memory = traffic->memory;
    communicator *added = ARENA_NEW(memory, communicator, 1);
    set->port_marks = set->port_marks ? set->port_marks : ARENA_NEW(memory, int, setup->network->port_count);
    if (!added || !set->port_marks || !LIST_PUSH(memory, &set->all, added))
        return;
    *added =
        (communicator){.index = set->all.count - 1,
                       .pattern = pattern,
                       .shape = hash_pair((uint64_t)pattern->transfer_count, (uint64_t)pattern->step_count)};
    FOR_EACH_ROUTE (setup, pattern, transfer, r) {
        added->route_count++;
        added->share += transfer->share * setup->routes[r].share;
        add_ports(set, added, &setup->routes[r], memory);
    }
    for (int c = 0; c < set->all.count; c++) {
        communicator *other = set->all.items[c];
        if (shares_a_port(set, added, other) && LIST_PUSH(memory, &added->neighbours, c) && other != added)
            (void)LIST_PUSH(memory, &other->neighbours, added->index);
    }
}

int communicator_find(communicator_set *set, const sim_pattern *pattern, const sim_traffic *traffic)
{
    for (int c = 0; c < set->all.count; c++) {
        const sim_pattern *known = set->all.items[c]->pattern;
        if (known->transfers->connection == pattern->transfers->connection &&
            known->transfer_count == pattern->transfer_count)
            return c;
    }
    add_communicator(set, pattern, traffic);
    return traffic->memory->exhausted ? -1 : set->all.count - 1;
}

static int compare_indices(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

bool communicator_meets(const communicator *self, int other)
{
    return bsearch(&other, self->neighbours.items, (size_t)self->neighbours.count, sizeof other,
                   compare_indices) != NULL;
}
