/* Counters of NICs and switches at one moment, as their own tools and Prometheus exporters print them.
 * docs/diagnosing.md lists the forms. A counter that is absent, or N/A, has no reading. */
#pragma once

#include "models/readers/topology/cabling.h"

enum { COUNTERS_LIMIT_BYTES = 256 << 20, MAX_COUNTER_READINGS = 1 << 22 };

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
    const char *device, *port; /* either may be "" */
    const char *path;
    uint64_t value;
    float grain; /* to which the value was rounded, or 0 */
    int line;
    int order;   /* of reading */
    short queue; /* the RoCE queue or ANY_QUEUE; or, of COUNTER_SENT_BYTES, another */
    uint8_t id, source;
    bool is_nic;
} counter_reading;

/* Set `noticed`, in whose arena all of it lives, and `queue`; zero the rest. */
typedef struct {
    warnings *noticed;
    int queue;
    LIST_OF(counter_reading) readings;
} snapshot;

/* Adds the file's counters, if it has any. Where it does not say whose they are, `name` does: that is its
 * path within a snapshot's folder, or "". */
status counters_read(const text_file *file, const char *name, snapshot *taken, message *why);

/* Sorts the readings, and keeps one of each counter. Refuses two values from one source. */
status counters_settle(snapshot *taken, message *why);

/* The order of settled readings: by device, port, counter and queue. */
int counters_compare(const counter_reading *a, const counter_reading *b);

typedef struct {
    char device[MAX_DEVICE_NAME + 1], port[MAX_PORT_NAME + 1];
} counter_place;

/* The readings' one spelling for "Et1/1" and "Ethernet1/1", and for "mlx5_0/1" and "mlx5_0". */
counter_place counter_port_spelled(const char *port);

extern const file_format counters_format;
