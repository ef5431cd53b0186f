#include "simcore/runtime/host_limits.h"

#include "common/units.h"

#include <string.h>

static bool copy_network(host_limits *self, arena *memory)
{
    const sim_network *given = self->given;
    sim_network *own = ARENA_NEW(memory, sim_network, 1);
    sim_port *ports = ARENA_NEW(memory, sim_port, given->port_count);
    self->limits_bps = ARENA_NEW(memory, double, given->node_count);
    if (memory->exhausted)
        return false;
    *own = *given;
    own->ports = memcpy(ports, given->ports, (size_t)given->port_count * sizeof *ports);
    self->limited = own;
    return true;
}

void host_limits_set(host_limits *self, int host, double speed_bps, arena *memory)
{
    if (!self->limited && (speed_bps == 0 || !copy_network(self, memory)))
        return;
    self->is_changed |= self->limits_bps[host] != speed_bps;
    self->limits_bps[host] = speed_bps;
}

void host_limits_apply(host_limits *self)
{
    const sim_network *given = self->given;
    for (int p = 0; self->is_changed && p < given->port_count; p++) {
        const sim_port *nominal = &given->ports[p];
        const double limit_bps = greater(self->limits_bps[nominal->node], self->limits_bps[nominal->peer]);
        sim_set_port_speed(&self->limited->ports[p],
                           limit_bps > 0 ? lesser(limit_bps, nominal->speed_bps) : nominal->speed_bps);
    }
    self->is_changed = false;
}
