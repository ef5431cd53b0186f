/* The ports' half of a step: NICs share their link, switch ports queue in order and mark. */
#pragma once

#include "simcore/fluid/lanes.h"
#include "simcore/fluid/slabs.h"
#include "simcore/traffic.h"

/* One flow's place at one port. */
typedef struct {
    parcel *cell; /* where its parcel is, while it is stepped */
    double held_bytes;
    int feeder; /* the port before this one on its route, or -1 */
    int flow, hop;
} flow_entry;

/* A switch's shared buffer. */
typedef struct {
    double size_bytes, queued_bytes;
    double pressure_bytes;             /* below this total, no ingress port can be near its threshold */
    double surge_rate;                 /* of a queue that would gain as much in one base step */
    double reserved_bytes, near_alpha; /* sums over its ingress ports, in the latest step */
    double growth_rate;                /* of all its queues, likewise */
} fluid_switch;

/* A large fabric's ports overflow the cache, so the fields lie in three lines, by what touches them. */
typedef struct {
    /* A step that finds no queue. */
    _Alignas(64) LIST_OF(flow_entry) entries;
    double queue_bytes;
    double free_rate;    /* the line rate less acknowledgements */
    double allowed_rate; /* by PFC; infinity when not paused */
    double sent_rate;    /* in step `sent_step` */
    int64_t sent_step;
    sim_ps busy_from_ps; /* when its first entry was taken */

    /* A flow that comes or goes. */
    double speed_bps;
    double feed_bps; /* the summed speed of its entries' distinct feeders */
    double booked_rate;
    fluid_switch *buffer; /* its own switch's */
    int watch_index;      /* in its rank's list, or -1 */
    short rank;           /* ports are visited by rising rank, which follows every up-then-down route */
    bool is_near;         /* its PFC account's gap could close before long */
    slab_ring slabs;

    /* A queue or a pause. */
    double queue_growth_rate;
    double overdraft_bytes;    /* of a slow port: what rounding has let it send beyond its rate */
    double queue_change_bytes; /* in the latest step that found or left a queue */
    sim_port_counters *counters;
} fluid_port;

typedef struct {
    sim_traffic *traffic;
    const sim_network *network;
    const step_clock *clock;
    lane_set *lanes;

    fluid_port *all;        /* [port_count] */
    fluid_switch *switches; /* [node_count] */
    index_list *watched;    /* [rank_count] */
    int rank_count, watched_count, busy_nic_count;
    index_list backlogged, slack; /* watched ports with a queue; with no more reason to be watched */
    int *queueing;                /* [port_count] scratch */
    bool queue_may_surge;         /* in a base step it could go from empty to pausing, unseen by PFC */
} port_set;

/* False when memory runs out. */
bool ports_open(port_set *ports, sim_traffic *traffic, const step_clock *clock, lane_set *lanes);

/* Turns what senders have put in the cells into what reaches the receivers. */
void ports_serve(port_set *ports);

/* Bytes of unknown order go into one well-mixed slab. */
void ports_load_backlog(port_set *ports, int port_number, int entry, double bytes);

/* How long until a queue's marking or its service could change in kind. */
double ports_calm_ps(const port_set *ports);

/* As sim_traffic's queue_wait_ps, for a port_set. */
double ports_queue_wait_ps(const void *ports, int port_number, sim_ps now_ps);

/* The port's queue may grow at this rate in the next step. */
static inline void ports_expect_growth(port_set *ports, const fluid_port *port, double rate)
{
    ports->queue_may_surge |= rate > port->buffer->surge_rate;
}
