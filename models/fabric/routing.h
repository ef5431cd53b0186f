/* Paths: the one that a flow is given, or a shortest one chosen by a seeded hash at every node (ECMP).
 * Only switches forward. */
#pragma once

#include "models/fabric/fabric.h"

/* Two hosts that need a connection. */
typedef struct {
    int source, target;
    const int *path; /* [path_length] switches; none for ECMP */
    int path_length;
} demand;

/* Computes what routing this demand takes, or says why it cannot be routed. Call it while loading: after
 * that the fabric is shared, and no call fails. */
status routing_prepare(fabric *net, arena *memory, const demand *wanted, message *why);

/* Writes the ports, SIM_MAX_HOPS at most, and returns how many. `flow_hash` stands for the packet header. */
int routing_find(const fabric *net, const demand *wanted, uint64_t flow_hash, int *ports);
