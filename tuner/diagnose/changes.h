/* What each port counted between two snapshots. NaN stands for a counter that either of them lacks. */
#pragma once

#include "models/readers/counters/counters.h"

#include <math.h>

/* What a packet is taken to hold where only packets or only bytes are counted: RoCE's largest payload. */
#define ASSUMED_PACKET_BYTES 4096.0

typedef struct {
    double of[COUNTER_COUNT];
} counts;

typedef enum { PEER_UNKNOWN, PEER_HOST, PEER_ABOVE, PEER_SWITCH } peer_kind;

typedef struct device_change device_change;

typedef struct {
    const device_change *device;
    const char *name;
    counts counted;
    bool is_nic;
    bool is_rdma_traffic; /* its traffic is an RDMA device's, which the host's Ethernet port counts too */
    bool was_cleared;     /* so its counts cover only a part of the time */

    /* From wiring.h. */
    peer_kind peer;
    const char *peer_name;
    double speed_bps; /* or 0 */
    int model_port;   /* in the scenario's network, or -1 */
} port_change;

struct device_change {
    const char *name;
    port_change *ports; /* [port_count] */
    int port_count;
    counts counted; /* by all of them */
    double seconds; /* NaN if the snapshots have no times */
    bool is_host, was_cleared;
};

typedef struct {
    LIST_OF(device_change) devices;
    LIST_OF(port_change) ports;
    counts at_nics, at_switches;
    int host_count, queue;
    double seconds;                                /* the devices' median, or NaN */
    int risen_count, wrapped_count, cleared_count; /* of counters */
    int busiest_queue; /* of the others, if one sent far more than the RoCE queue; else -1 */
} fabric_changes;

/* Refuses snapshots that share no counter, or seem swapped. Memory and notes are those of `after`. */
status changes_between(const snapshot *before, const snapshot *after, fabric_changes *changes, message *why);

counts counts_unknown(void);

/* A sum is known if either part is. */
static inline double known_sum(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

/* From the best counter that there is; NaN without any. */
double counts_sent_bytes(const counts *counted);
double counts_sent_packets(const counts *counted);

typedef struct {
    char text[MAX_DEVICE_NAME + MAX_PORT_NAME + 2];
} place_name;

/* "leaf1:swp7", or as much of that as is known. `port` may be "". */
place_name place_of(const device_change *device, const char *port);
