/* The bytes that crossed each port. They are counted by queue pair, projected operations too, and laid on the
 * ports at the end, in the shares in which the simulated messages took the pair's paths. */
#include "simcore/runtime/state.h"

#include "common/units.h"

#include <string.h>

void loads_open(sim_runtime *runtime)
{
    const sim_setup *setup = &runtime->setup;
    runtime->loads = ARENA_NEW(runtime->traffic.memory, pair_load, setup->route_count);
    for (int r = 0; runtime->loads && r < setup->route_count; r++)
        if (setup->routes[r].choice_count > 0)
            runtime->loads[r].by_path =
                ARENA_NEW(runtime->traffic.memory, double, setup->routes[r].choice_count);
}

void loads_clear(sim_runtime *runtime)
{
    for (int r = 0; r < runtime->setup.route_count; r++) {
        pair_load *load = &runtime->loads[r];
        *load = (pair_load){.tenants = load->tenants, .by_path = load->by_path};
        if (load->by_path)
            memset(load->by_path, 0, (size_t)runtime->setup.routes[r].choice_count * sizeof *load->by_path);
    }
}

void loads_note_path(sim_runtime *runtime, int pair, double wire_bytes)
{
    runtime->loads[pair].by_path[runtime->traffic.pairs[pair].route - runtime->setup.routes[pair].choices] +=
        wire_bytes;
    runtime->loads[pair].placed_bytes += wire_bytes;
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
static void even_out_ends(const sim_runtime *runtime)
{
    const sim_result *result = runtime->traffic.result;
    for (int p = 0; p < runtime->setup.network->port_count; p++) {
        sim_port_counters *port = &result->ports[p];
        const double open_ps = greater((double)result->span_ps - port->paused_ps, 0);
        port->wire_bytes =
            greater(lesser(port->wire_bytes, open_ps * runtime->setup.network->ports[p].bytes_per_ps),
                    port->tenants != 0);
    }
}

void loads_lay_on_ports(const sim_runtime *runtime)
{
    sim_port_counters *ports = runtime->traffic.result->ports;
    for (int r = 0; r < runtime->setup.route_count; r++) {
        const pair_load *load = &runtime->loads[r];
        const sim_route *home = &runtime->setup.routes[r];
        if (load->placed_bytes == 0)
            lay_on(runtime->traffic.pairs[r].route, load->wire_bytes, load->tenants, ports);
        for (int c = 0; load->placed_bytes > 0 && c < home->choice_count; c++)
            lay_on(&home->choices[c], load->wire_bytes * load->by_path[c] / load->placed_bytes,
                   load->by_path[c] > 0 ? load->tenants : 0, ports);
    }
    if (runtime->has_tenants)
        even_out_ends(runtime);
}
