/* From settled cabling to a network: a server becomes its NICs, and each cable gets a speed. */
#pragma once

#include "models/readers/topology/cabling.h"

/* Counts that are 0 follow from the cables, and are filled in. */
typedef struct {
    int gpus_per_server, nics_per_server, nic_ports;
    double link_bps, uplink_bps; /* for cables without a speed: servers', and the others. May be 0 */
    double delay_s;

    /* Results. */
    int link_use_count, uplink_use_count; /* the cables that took each of those speeds */
    const char **port_aliases;            /* [2 * link_count] some are NULL */
} cabling_frame;

/* The hosts come first, server by server, and then the switches in the cabling's order. */
status cabling_plan(const cabling *cabled, cabling_frame *frame, sim_network_plan *plan, message *why);
