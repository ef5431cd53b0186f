/* Where adaptive routing settles. A switch that gives each packet to its emptiest uplink loads all its
 * uplinks alike, whatever their speeds and whatever else they must carry. It cannot see further. */
#pragma once

#include "simcore/runs/run.h"

/* Gives strands the shares that do so when all connections are equally busy. The arena tells if memory ran
 * out. */
void adaptive_balance(const sim_network *network, sim_route *routes, int route_count, arena *memory);
