/* Generators of Clos fabrics. Nodes are numbered hosts first, then leaves, spines and cores. */
#pragma once

#include "models/fabric/fabric.h"

typedef enum { CLOS_LEAF_SPINE, CLOS_RAIL, CLOS_FAT_TREE } clos_type;

/* Counts are totals. Two tiers are one pod without cores. */
typedef struct {
    clos_type type;
    int servers, nics_per_server, pods, leaves, spines, cores;
    int nic_ports;        /* each to a leaf of its own, at link_bps */
    int parallel_uplinks; /* links between each pair of switches that are joined */
    double link_bps, uplink_bps, delay_s;
} clos_shape;

/* Fills the plan's nodes and links, or says which numbers do not fit. */
status clos_generate(const clos_shape *shape, arena *memory, sim_network_plan *plan, message *why);
