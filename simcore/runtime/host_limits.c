/* Hosts' links that change speed in mid-run. An engine takes speeds as fixed, so it is saved and loaded again
 * on the runtime's own copy of the ports. */
#include "simcore/runtime/state.h"

#include "common/units.h"

#include <string.h>

static bool copy_network(sim_runtime *runtime)
{
    const sim_network *given = runtime->given_network;
    sim_network *own = ARENA_NEW(runtime->traffic.memory, sim_network, 1);
    sim_port *ports = ARENA_NEW(runtime->traffic.memory, sim_port, given->port_count);
    runtime->host_limits_bps = ARENA_NEW(runtime->traffic.memory, double, given->node_count);
    if (runtime->traffic.memory->exhausted)
        return false;
    *own = *given;
    own->ports = memcpy(ports, given->ports, (size_t)given->port_count * sizeof *ports);
    runtime->setup.network = own;
    return true;
}

void sim_limit_host(sim_runtime *runtime, int host, double speed_bps)
{
    if (!runtime->engine || runtime->traffic.memory->exhausted ||
        (!runtime->host_limits_bps && (speed_bps == 0 || !copy_network(runtime))))
        return;
    runtime->limits_changed |= runtime->host_limits_bps[host] != speed_bps;
    runtime->host_limits_bps[host] = speed_bps;
}

void host_limits_apply(sim_runtime *runtime)
{
    const sim_network *given = runtime->given_network;
    for (int p = 0; runtime->limits_changed && p < given->port_count; p++) {
        const sim_port *nominal = &given->ports[p];
        const double limit_bps =
            greater(runtime->host_limits_bps[nominal->node], runtime->host_limits_bps[nominal->peer]);
        sim_set_port_speed(&runtime->setup.network->ports[p],
                           limit_bps > 0 ? lesser(limit_bps, nominal->speed_bps) : nominal->speed_bps);
    }
    runtime->limits_changed = false;
}
