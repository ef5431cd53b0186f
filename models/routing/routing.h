/* Paths: the one that a flow is given, or a shortest one chosen by a seeded hash at every node (ECMP).
 * Only switches forward. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/settings/settings.h"

/* Two hosts that need a connection. */
typedef struct {
    int source, target;
    const int *path; /* [path_length] switches; none for ECMP */
    int path_length;
} demand;

/* Computes what routing this demand takes, or says why it cannot be routed. Call it while loading: after
 * that the fabric is shared, and no call fails. */
status routing_prepare(fabric *net, arena *memory, const demand *wanted, message *why);

/* The check alone, for a demand whose target has been prepared. */
status routing_check(const fabric *net, const demand *wanted, message *why);

enum { ROUTING_MAX_PATHS = 32 };

typedef struct {
    int count, hop_count;
    int ports[ROUTING_MAX_PATHS][SIM_MAX_HOPS];
    double shares[ROUTING_MAX_PATHS]; /* of packets that every switch sprays evenly */
} path_set;

/* The path that `flow_hash`, which stands for the packet header, picks; and after it the others that leave by
 * the same NIC port. If there are more than `most`, they are a sample. */
void routing_list(const fabric *net, const demand *wanted, uint64_t flow_hash, int most, path_set *paths);
