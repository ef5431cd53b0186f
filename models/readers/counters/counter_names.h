/* What devices call their counters, ports and queues. */
#pragma once

#include "models/readers/topology/cabling_names.h"

/* Of the RoCE priority or queue, where a device tells them apart. */
typedef enum {
    COUNTER_SENT_BYTES,
    COUNTER_SENT_PACKETS,
    COUNTER_RECEIVED_BYTES,  /* by a NIC */
    COUNTER_PORT_SENT_BYTES, /* this and the next two are of all queues together */
    COUNTER_PORT_SENT_PACKETS,
    COUNTER_PORT_DROPS,
    COUNTER_MARKED_PACKETS, /* by a switch */
    COUNTER_MARKED_ARRIVALS,
    COUNTER_HOST_MARKS, /* by a NIC, because its own host is behind */
    COUNTER_CNPS_SENT,
    COUNTER_CNPS_HANDLED,
    COUNTER_CNPS_IGNORED,
    COUNTER_SLOW_RESTART_CNPS,
    COUNTER_PAUSES_RECEIVED,
    COUNTER_PAUSES_SENT,
    COUNTER_PAUSED_US,
    COUNTER_PAUSING_US,
    COUNTER_INGRESS_DROPS,
    COUNTER_HOST_DROPS, /* by a NIC, for want of its host's buffers */
    COUNTER_EGRESS_DROPS,
    COUNTER_WRED_DROPS,
    COUNTER_OUT_OF_SEQUENCE,
    COUNTER_SEQUENCE_ERRORS,
    COUNTER_ACK_TIMEOUTS,
    COUNTER_LINK_ERRORS,
    COUNTER_COUNT,

    /* A device's times, in milliseconds since 1970. Their port is "". */
    COUNTER_CLOCK_MS = COUNTER_COUNT,
    COUNTER_CLEARED_AT_MS
} counter_id;

typedef struct {
    const char *name; /* in JSON */
    int bits;         /* at which it wraps */
} counter_info;

extern const counter_info counter_table[COUNTER_COUNT];

/* Where two give the same counter of one port, the earlier is taken. */
typedef enum {
    SOURCE_ETHTOOL,
    SOURCE_RDMA,
    SOURCE_SYSFS,
    SOURCE_ROCE_TREE, /* Cumulus Linux's `qos roce counters` */
    SOURCE_QUEUES,
    SOURCE_PORTS,
    SOURCE_PROMETHEUS
} counter_source;

enum { ANY_QUEUE = -1 };

typedef struct {
    char device[MAX_DEVICE_NAME + 1], port[MAX_PORT_NAME + 1];
} counter_place;

/* The readings' one spelling for "Et1/1" and "Ethernet1/1", and for "mlx5_0/1" and "mlx5_0". */
counter_place counter_port_spelled(const char *port);

typedef struct {
    const char *name; /* a # stands for the queue's digit */
    counter_id id;
    counter_source source;
    int scale; /* by which a value is multiplied, or 0 */
} counter_rule;

typedef struct {
    const counter_rule *rule;
    const char *port;
    int queue;
    bool is_nic;
} counter_key;

/* The rule is NULL for a name that is of no interest. */
counter_key counter_of_nic(const char *name, const char *port);
const counter_rule *counter_of_switch(const char *name, bool is_by_queue);
const counter_rule *counter_in_tree(const char *branch, const char *name);

/* Of "3", "UC3" or "TC3". For multicast it is over any that can be asked for, and else ANY_QUEUE. */
int counter_queue_named(const char *word);
bool counter_is_port(const char *word);

/* What a path or a heading such as "gpu1/ethtool-eth0.txt" names, without the words that name the output. */
counter_place counter_place_named(const char *name);
