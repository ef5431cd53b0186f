/* The topologies of the ns-3 RDMA simulators. Line ends carry no meaning.
 *
 *     HPCC   NODES SWITCHES LINKS                                         SWITCH_ID...
 *     SimAI  NODES GPUS_PER_SERVER NVSWITCHES SWITCHES LINKS GPU_TYPE     NVSWITCH_ID... SWITCH_ID...
 *
 * Both go on with "A B RATE DELAY LOSS" for each link. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/readers/reading.h"

/* What only a SimAI file gives; else zero. */
typedef struct {
    int gpus_per_server;
    double nvlink_bps;
} topology_servers;

/* Fills the plan's nodes and links. NVSwitches keep their ids, as switches without links. */
status topology_file_read(const text_file *file, reading *found, sim_network_plan *plan,
                          topology_servers *servers, message *why);

extern const file_format ns3_topology_format, simai_topology_format;
