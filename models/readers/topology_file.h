/* ns-3 RDMA topology files, as HPCC and its descendants read them: the counts of nodes, switches and links,
 * the switches' ids, and "A B RATE DELAY LOSS" for each link. Line ends carry no meaning. */
#pragma once

#include "models/fabric/fabric.h"
#include "models/readers/files.h"

/* Fills the plan's nodes and links. */
status topology_file_read(const text_file *file, arena *memory, warnings *noticed, sim_network_plan *plan,
                          message *why);
