/* The bytes that crossed each port. They are counted by queue pair, projected operations too, and laid on the
 * ports at the end, in the shares in which the simulated messages took the pair's paths. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <string.h>

void loads_open(sim_driver *driver)
{
    const sim_setup *setup = &driver->setup;
    driver->loads = ARENA_NEW(driver->traffic.memory, pair_load, setup->route_count);
    for (int r = 0; driver->loads && r < setup->route_count; r++)
        if (setup->routes[r].choice_count > 0)
            driver->loads[r].by_path =
                ARENA_NEW(driver->traffic.memory, double, setup->routes[r].choice_count);
}

void loads_clear(sim_driver *driver)
{
    for (int r = 0; r < driver->setup.route_count; r++) {
        pair_load *load = &driver->loads[r];
        *load = (pair_load){.tenants = load->tenants, .by_path = load->by_path};
        if (load->by_path)
            memset(load->by_path, 0, (size_t)driver->setup.routes[r].choice_count * sizeof *load->by_path);
    }
}

void loads_note_path(sim_driver *driver, int pair, double wire_bytes)
{
    driver->loads[pair].by_path[driver->traffic.pairs[pair].route - driver->setup.routes[pair].choices] +=
        wire_bytes;
    driver->loads[pair].placed_bytes += wire_bytes;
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
static void even_out_ends(const sim_driver *driver)
{
    const sim_result *result = driver->traffic.result;
    for (int p = 0; p < driver->setup.network->port_count; p++) {
        sim_port_counters *port = &result->ports[p];
        const double open_ps = greater((double)result->span_ps - port->paused_ps, 0);
        port->wire_bytes =
            greater(lesser(port->wire_bytes, open_ps * driver->setup.network->ports[p].bytes_per_ps),
                    port->tenants != 0);
    }
}

void loads_lay_on_ports(const sim_driver *driver)
{
    sim_port_counters *ports = driver->traffic.result->ports;
    for (int r = 0; r < driver->setup.route_count; r++) {
        const pair_load *load = &driver->loads[r];
        const sim_route *home = &driver->setup.routes[r];
        if (load->placed_bytes == 0)
            lay_on(driver->traffic.pairs[r].route, load->wire_bytes, load->tenants, ports);
        for (int c = 0; load->placed_bytes > 0 && c < home->choice_count; c++)
            lay_on(&home->choices[c], load->wire_bytes * load->by_path[c] / load->placed_bytes,
                   load->by_path[c] > 0 ? load->tenants : 0, ports);
    }
    if (driver->has_tenants)
        even_out_ends(driver);
}
