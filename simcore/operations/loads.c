#include "simcore/operations/loads.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

struct pair_load {
    double wire_bytes;
    unsigned tenants;              /* a bit for the one that uses it, from its first use on */
    double placed_bytes, *by_path; /* [choice_count] of the simulated messages, if the pair can move */
};

pair_load *loads_open(const sim_setup *setup, arena *memory)
{
    pair_load *loads = ARENA_NEW(memory, pair_load, setup->route_count);
    for (int r = 0; loads && r < setup->route_count; r++)
        if (setup->routes[r].choice_count > 0)
            loads[r].by_path = ARENA_NEW(memory, double, setup->routes[r].choice_count);
    return loads;
}

void loads_clear(pair_load *loads, const sim_setup *setup)
{
    for (int r = 0; r < setup->route_count; r++) {
        pair_load *load = &loads[r];
        *load = (pair_load){.tenants = load->tenants, .by_path = load->by_path};
        if (load->by_path)
            memset(load->by_path, 0, (size_t)setup->routes[r].choice_count * sizeof *load->by_path);
    }
}

static double payload_bytes(const sim_setup *setup, const sim_operation *operation,
                            const sim_transfer *transfer, int route)
{
    return greater(round(operation->bytes * transfer->share * setup->routes[route].share), 1);
}

double loads_wire_bytes(const sim_setup *setup, const sim_operation *operation, const sim_transfer *transfer,
                        int route)
{
    const sim_network *network = setup->network;
    const double bytes =
        round(payload_bytes(setup, operation, transfer, route) * (1 + operation->flag_share));
    return bytes + ceil(bytes / network->payload_bytes) * network->header_bytes;
}

/* Only a transfer that would on the slowest link there can be is looked at. */
static bool outlasts_clock(const sim_transport *transport, const sim_route *route, double wire_bytes)
{
    const double left_ps = (double)(CLOCK_LIMIT_PS - transport->now_ps),
                 least_bytes_per_ps = sim_from_bps(1e3);
    for (int hop = 0; hop < route->hop_count && wire_bytes > left_ps * least_bytes_per_ps; hop++)
        if (wire_bytes > left_ps * transport->traffic.setup->network->ports[route->ports[hop]].bytes_per_ps)
            return true;
    return false;
}

bool loads_count(pair_load *loads, sim_transport *transport, const sim_operation *operation, int tenant)
{
    const sim_setup *setup = transport->traffic.setup;
    sim_result *result = transport->traffic.result;
    const double messages = sim_step_count(operation);
    bool can_end = true;
    FOR_EACH_ROUTE (setup, operation->pattern, transfer, r) {
        const double wire_bytes = messages * loads_wire_bytes(setup, operation, transfer, r);
        const double bytes = messages * payload_bytes(setup, operation, transfer, r);
        result->payload_bytes += bytes;
        transport->tallies[tenant].payload_bytes += bytes;
        loads[r].tenants = 1U << tenant;
        result->wire_bytes += wire_bytes;
        loads[r].wire_bytes += wire_bytes;
        can_end &= !outlasts_clock(transport, &setup->routes[r], wire_bytes);
    }
    return can_end;
}

void loads_note_path(pair_load *loads, const sim_traffic *traffic, int pair, double wire_bytes)
{
    loads[pair].by_path[traffic->pairs[pair].route - traffic->setup->routes[pair].choices] += wire_bytes;
    loads[pair].placed_bytes += wire_bytes;
}

static void lay_on(const sim_route *path, double wire_bytes, unsigned tenants, sim_port_counters *ports)
{
    for (int hop = 0; hop < path->hop_count; hop++) {
        ports[path->ports[hop]].wire_bytes += wire_bytes;
        ports[path->ports[hop]].tenants |= tenants;
    }
}

/* Among tenants, the span begins and ends in the middle of operations, whose bytes count whole or not at all.
 */
static void even_out_ends(const sim_traffic *traffic)
{
    const sim_result *result = traffic->result;
    for (int p = 0; p < traffic->setup->network->port_count; p++) {
        sim_port_counters *port = &result->ports[p];
        const double open_ps = greater((double)result->span_ps - port->paused_ps, 0);
        port->wire_bytes =
            greater(lesser(port->wire_bytes, open_ps * traffic->setup->network->ports[p].bytes_per_ps),
                    port->tenants != 0);
    }
}

void loads_lay_on_ports(const pair_load *loads, const sim_traffic *traffic, bool has_tenants)
{
    sim_port_counters *ports = traffic->result->ports;
    for (int r = 0; r < traffic->setup->route_count; r++) {
        const pair_load *load = &loads[r];
        const sim_route *home = &traffic->setup->routes[r];
        if (load->placed_bytes == 0)
            lay_on(traffic->pairs[r].route, load->wire_bytes, load->tenants, ports);
        for (int c = 0; load->placed_bytes > 0 && c < home->choice_count; c++)
            lay_on(&home->choices[c], load->wire_bytes * load->by_path[c] / load->placed_bytes,
                   load->by_path[c] > 0 ? load->tenants : 0, ports);
    }
    if (has_tenants)
        even_out_ends(traffic);
}
