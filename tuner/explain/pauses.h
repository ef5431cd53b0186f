/* Pause, traced back to the ports where it starts. */
#pragma once

#include "models/fabric/fabric.h"

/* The share of all pause that starts at one kind of port. */
typedef struct {
    const char *from, *to;
    int port_count;
    double share;
} tier_pause;

typedef struct {
    const char *link;
    double share;
} port_pause;

typedef struct {
    double total_us;
    LIST_OF(tier_pause) tiers;
    LIST_OF(port_pause) ports; /* with the largest shares */
    double explained;          /* the share of those together */
} pause_trace;

status pauses_trace(const fabric *net, const sim_port_counters *counters, double total_us, arena *memory,
                    pause_trace *trace, message *why);
