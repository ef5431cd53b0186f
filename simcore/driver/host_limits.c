/* Hosts' links that change speed in mid-run. An engine takes speeds as fixed, so it is saved and loaded again
 * on the driver's own copy of the ports. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <string.h>

static bool copy_network(sim_driver *driver)
{
    const sim_network *given = driver->given_network;
    sim_network *own = ARENA_NEW(driver->traffic.memory, sim_network, 1);
    sim_port *ports = ARENA_NEW(driver->traffic.memory, sim_port, given->port_count);
    driver->host_limits_bps = ARENA_NEW(driver->traffic.memory, double, given->node_count);
    if (driver->traffic.memory->exhausted)
        return false;
    *own = *given;
    own->ports = memcpy(ports, given->ports, (size_t)given->port_count * sizeof *ports);
    driver->setup.network = own;
    return true;
}

void sim_limit_host(sim_driver *driver, int host, double speed_bps)
{
    if (!driver->engine || driver->traffic.memory->exhausted ||
        (!driver->host_limits_bps && (speed_bps == 0 || !copy_network(driver))))
        return;
    driver->limits_changed |= driver->host_limits_bps[host] != speed_bps;
    driver->host_limits_bps[host] = speed_bps;
}

void host_limits_apply(sim_driver *driver)
{
    const sim_network *given = driver->given_network;
    for (int p = 0; driver->limits_changed && p < given->port_count; p++) {
        const sim_port *nominal = &given->ports[p];
        const double limit_bps =
            greater(driver->host_limits_bps[nominal->node], driver->host_limits_bps[nominal->peer]);
        sim_set_port_speed(&driver->setup.network->ports[p],
                           limit_bps > 0 ? lesser(limit_bps, nominal->speed_bps) : nominal->speed_bps);
    }
    driver->limits_changed = false;
}
