/* The flow lists of the ns-3 RDMA simulators: a count, and then that many records in one of three dialects.
 *
 *     hpcc      src dst priority port bytes start
 *     ns3-rdma  src dst priority packets start stop
 *     conweave  src dst priority bytes start */
#pragma once

#include "models/readers/reading.h"

typedef struct {
    int source, target, line;
    double size;    /* in packets for ns3-rdma, and otherwise in bytes */
    double start_s; /* after the first flow's */
} ns3_flow;

typedef struct {
    LIST_OF(ns3_flow) flows;
    dialect speaks;
} ns3_flow_list;

status ns3_flows_read(const text_file *file, reading *found, ns3_flow_list *list, message *why);

extern const file_format ns3_flows_format;
