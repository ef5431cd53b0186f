/* Hosts' links that change speed in mid-run. An engine takes speeds as fixed, so it is saved and loaded again
 * on the runtime's own copy of the ports. */
#pragma once

#include "simcore/network.h"

/* Zeroed but for the first member. */
typedef struct {
    const sim_network *given;
    sim_network *limited; /* NULL until there is a limit */
    double *limits_bps;   /* [node_count] 0 for none */
    bool is_changed;
} host_limits;

/* A speed of 0 lifts the limit. The arena tells if memory ran out. */
void host_limits_set(host_limits *self, int host, double speed_bps, arena *memory);

/* Brings `limited` up to date. No engine may be running. */
void host_limits_apply(host_limits *self);
