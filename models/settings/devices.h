/* Which settings each switch and NIC holds in one run: the same on all, or in a fleet that is halfway through
 * a change, the old ones on some. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/settings/settings.h"

typedef struct {
    const settings *values;
    const settings *earlier; /* or NULL */
    const bool *is_behind;   /* [node_count] it still has the earlier ones; NULL with them */
} device_settings;

/* With earlier settings, each switch and each server keeps them by the toss of a coin. */
status devices_assign(const fabric *net, const settings *values, const settings *earlier, uint64_t seed,
                      arena *memory, device_settings *held, message *why);

static inline const settings *devices_settings_at(const device_settings *held, int node)
{
    return held->earlier && held->is_behind[node] ? held->earlier : held->values;
}

/* Fills the setup's marking and its NICs' rules. */
status devices_configure(const fabric *net, const device_settings *held, arena *memory, sim_setup *setup,
                         message *why);

/* Gives the fabric ports of its own, if any switch has another PFC threshold than it was built with. */
status devices_set_pfc(const device_settings *held, arena *memory, fabric *net, message *why);
