/* What goes into a simulation. It is only read, so threads may share it. */
#pragma once

#include "common/team.h"
#include "simcore/dcqcn.h"
#include "simcore/operation.h"
#include "simcore/timeline.h"

#include <stdatomic.h>

/* One queue pair's way through the fabric. */
typedef struct sim_route {
    const int *ports; /* [hop_count] from the sender's NIC to the port that faces the receiver */
    double share;     /* of its connection's bytes */
    int hop_count;
    /* The paths between which it may be moved, each as long and from the same NIC port; it starts on the
     * first. */
    int choice_count; /* 0 if it stays */
    const struct sim_route *choices;
    /* A sprayed queue pair is several routes in a row, its strands. Each has a share of its rate, and all
     * hear the CNPs of any. */
    int first_strand, strand_count; /* 0 and 0 if it is whole */
    double strand_share;
} sim_route;

/* The last is for strands: on packets, each takes the emptiest port that any strand of its pair does. */
typedef enum { SIM_FIXED_PATHS, SIM_FLOWLETS, SIM_TENSOR_AWARE, SIM_ADAPTIVE } sim_policy;

typedef struct {
    sim_policy policy;
    sim_ps flowlet_gap_ps;  /* the silence after which a queue pair may move */
    sim_ps report_delay_ps; /* until a leaf knows what the others have sent */
    sim_ps reorder_ps;      /* what a receiver needs to put a sprayed message in order */
} sim_balancing;

/* What a CNP meets on its way back, beyond the links. */
typedef struct {
    sim_ps delay_ps;
    bool waits_in_queues; /* behind the data, since it has no priority */
} sim_feedback;

/* What a workload sends on. Every transfer is split among the routes. */
typedef struct {
    int first_route, route_count;
} sim_connection;

typedef struct sim_engine sim_engine;

/* Hears now and then, on the run's own thread, how many bytes a long run has simulated or projected. The
 * count starts again with each pass. */
typedef struct {
    void (*hear)(void *context, double done_bytes);
    void *context;
} sim_listener;

typedef struct {
    const sim_network *network;
    const dcqcn_marking *marking;    /* [port_count] */
    const dcqcn_rules *const *rules; /* [node_count] of each host's NIC */
    sim_feedback feedback;
    bool has_windows; /* some operations cap their unacknowledged bytes */

    int route_count;
    const sim_route *routes; /* [route_count] */
    int connection_count;
    const sim_connection *connections; /* [connection_count] */
    sim_balancing balancing;
    const sim_workload *workload;
    const void *workload_plan;

    const sim_engine *engine; /* NULL for an infinitely fast fabric, which gives only the span */
    uint64_t seed;
    double tolerance;     /* the error allowed in the span, as a share of it; 0 simulates everything */
    double window_effort; /* docs/methods/sampling.md; 0 is the usual, and less samples even a small job */
    bool plain_steps;  /* the fluid engine steps every busy port, at a round trip: the check on its short cuts
                        */
    bool no_avx2;      /* use the portable kernel on any processor */
    thread_team *team; /* for the fluid engine's large steps, or NULL; the result is the same */
    const atomic_bool *cancel; /* may be NULL; once true, the run returns STATUS_INTERRUPTED */
    sim_listener listener;     /* or zero */
    sim_timeline *timeline;    /* to fill, or NULL */
} sim_setup;
