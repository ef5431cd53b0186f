/* What happened when, in the measured span of a run. Recording does not change the run. Times are from the
 * start of measuring. A projected operation adds its mean load to the readings. */
#pragma once

#include "simcore/network.h"

enum {
    TIMELINE_MAX_PORTS = 8,
    TIMELINE_MAX_WORKERS = 32,
    TIMELINE_MAX_SPANS = 60000,
    TIMELINE_NO_WORKER = -1
};

/* A stretch of compute, or an operation. */
typedef struct {
    const char *name;
    int worker; /* or stage; TIMELINE_NO_WORKER for an operation */
    sim_ps from_ps, until_ps;
    double bytes;
    int transfer_count; /* 0 if it stays inside servers */
    int source, target; /* the nodes of its first transfer */
    int64_t tag;        /* the workload's */
} timeline_span;

/* Means since the reading before. */
typedef struct {
    sim_ps until_ps;
    struct {
        double queue_bytes, paused_share;
        double offered_bps; /* what the senders whose paths cross the port put on the wire */
    } ports[TIMELINE_MAX_PORTS];
} timeline_reading;

/* The caller sets the first four members, and zeroes the rest. A failed allocation shows in the arena. */
typedef struct {
    arena *memory;
    int port_count, ports[TIMELINE_MAX_PORTS];
    sim_ps interval_ps; /* the least between readings */

    LIST_OF(timeline_span) spans; /* by their start */
    LIST_OF(timeline_reading) readings;
    bool is_cut; /* later spans, or those of further workers, are left out */
} sim_timeline;

/* How a file that holds one begins. */
#define TIMELINE_MARK "{\"producer\":\"rocetune\""
