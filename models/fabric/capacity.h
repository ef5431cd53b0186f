/* What a fabric's links can carry, against what their like can and what the tier below can send. */
#pragma once

#include "models/fabric/fabric.h"

static inline bool port_goes_up(const sim_network *network, int port)
{
    return network->nodes[network->ports[port].peer].tier > network->nodes[network->ports[port].node].tier;
}

static inline bool port_joins_switches(const sim_network *network, int port)
{
    return network->nodes[network->ports[port].node].is_switch &&
           network->nodes[network->ports[port].peer].is_switch;
}

/* The commonest speed of the links down from each tier. */
typedef struct {
    double bps[FABRIC_TOP_TIER + 1];
} usual_speeds;

usual_speeds capacity_usual_speeds(const fabric *net);

/* The speed that the port's link was set up for, or the usual one if that is more. */
double capacity_due_bps(const fabric *net, const usual_speeds *usual, int port);

/* A switch's links down over its links up; 0 if it has none up. */
double capacity_ratio(const sim_network *network, int node);
