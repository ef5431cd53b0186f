/* The packet engine's private state.
 *
 * A packet costs one event at its NIC and one at each switch that it reaches, and one more where it has to
 * queue. The last link needs none: delivery is booked when the packet is put on it. Acknowledgements are not
 * packets here. They have their delay and take their time on the reverse links, but never wait in a queue. */
#pragma once

#include "common/random.h"
#include "simcore/engine.h"
#include "simcore/packet/wheel.h"

typedef enum {
    PACKET_ARRIVES, /* at the switch that owns its port */
    PORT_IS_FREE,
    NIC_WAKES,
    PACKET_ACKED, /* only with a window */
    PORT_HEARS_PAUSE,
    PORT_HEARS_RESUME,
} packet_event;

typedef struct packet_flow {
    sim_ps ready_ps;                  /* when it may send; SIM_NEVER while its window is full */
    sim_ps paced_ps;                  /* the same, were there no window */
    struct packet_flow *next_in_ring; /* NULL while it has nothing to send */
    struct packet_port **route;       /* ends with NULL */
    const sim_route *path;            /* the one that `route` follows */
    traffic_pair *pair;
    double unacked_bytes;
} packet_flow;

typedef struct packet_port {
    sim_ps free_at_ps;
    sim_ps full_packet_ps, delay_ps;
    sim_ps ack_ps;      /* the time that one acknowledgement takes */
    sim_ps ack_debt_ps; /* those that take their turn after the next packet */
    struct packet_port *reverse;
    bool is_paused, has_free_event;

    /* A switch port's queue. */
    node_chain queue;
    int64_t queue_bytes;
    dcqcn_marking marking;
    sim_port_counters *counters;
    wheel_node free_event;

    /* What this port has sent into its peer's buffer, and whether the peer has called for a pause. */
    int64_t held_bytes, headroom_bytes;
    int64_t *peer_free_bytes;
    double pfc_alpha;
    bool pause_is_called;
    sim_ps frame_ps; /* when the latest pause or resume frame arrives */
    sim_ps paused_at_ps;

    /* A NIC's busy queue pairs, in a ring. */
    packet_flow *turn; /* the one that sent last, or NULL */
    sim_ps wake_ps;    /* of the one NIC_WAKES event that counts, or SIM_NEVER */

    struct packet_port *self; /* a route of one port, for the port's own events */
    const sim_port *link;
} packet_port;

typedef struct {
    sim_traffic *traffic;
    const sim_setup *setup;
    random_stream random;
    packet_port *ports;  /* [port_count] */
    packet_flow *flows;  /* [route_count] */
    int64_t *free_bytes; /* [node_count] of each shared buffer */
    int packet_bytes;
    bool has_window, is_adaptive;
    event_wheel wheel;
} packet_engine;

/* Counted back to its NIC, since an adaptive packet may be on another strand's route. */
static inline int packet_hop(const packet_engine *engine, const wheel_node *packet)
{
    int hop = 0;
    while (packet->port[-hop] != engine->flows[packet->pair].route[0])
        hop++;
    return hop;
}

/* The flow has no packet in the fabric, unless it is on its pair's path already. */
static inline void packet_follow_path(packet_engine *engine, packet_flow *flow)
{
    flow->path = flow->pair->route;
    for (int hop = 0; hop < flow->path->hop_count; hop++)
        flow->route[hop] = &engine->ports[flow->path->ports[hop]];
}
