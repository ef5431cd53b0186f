/* A communicator is a set of connections that operations use together, as in NCCL. Those that share a port
 * are neighbours. An operation without a running neighbour can be simulated, or left out, on its own. */
#pragma once

#include "simcore/traffic.h"

typedef struct {
    int index;
    const sim_pattern *pattern; /* the first that used it */
    uint64_t shape;             /* a hash of its numbers of transfers and steps */
    int route_count;
    double share; /* of an operation's bytes, sent by all transfers in one step */
    LIST_OF(int) ports;
    LIST_OF(int) neighbours; /* by rising index; itself too */
} communicator;

typedef struct {
    LIST_OF(communicator *) all;
    int *port_marks; /* [port_count] 1 + the latest communicator to use it */
} communicator_set;

/* The index of the pattern's communicator, which is added if it is new; -1 when memory runs out. */
int communicator_find(communicator_set *set, const sim_pattern *pattern, const sim_traffic *traffic);

bool communicator_meets(const communicator *self, int other);
