/* The packet engine's private state.
 *
 * A packet costs one event at each switch that it reaches, and one more where it has to queue. The last link
 * needs none: delivery is booked when the packet is put on it. Acknowledgements are not packets here. They
 * have their delay and take their time on the reverse links, but never wait in a queue. */
#pragma once

#include "common/random.h"
#include "simcore/engine.h"
#include "simcore/packet/wheel.h"

typedef enum {
    PACKET_ARRIVES,   /* at the switch that owns the port of its `hop`; subject: queue pair */
    PACKET_ACKED,     /* only with a window; subject: queue pair */
    PORT_IS_FREE,     /* subject: port */
    NIC_WAKES,        /* subject: port */
    PORT_HEARS_PAUSE, /* subject: port */
    PORT_HEARS_RESUME,
} packet_event;

typedef struct {
    sim_ps free_at_ps;
    sim_ps ack_debt_ps; /* acknowledgements that take their turn after the next packet */
    sim_ps ack_ps;      /* the time that one takes */
    double ps_per_byte;
    sim_ps delay_ps;
    bool is_paused;
    sim_ps paused_at_ps;

    /* A switch port's queue. */
    wheel_chain queue;
    double queue_bytes;
    bool has_free_event;

    /* A NIC's busy queue pairs, in a ring. */
    int turn;       /* the one that sent last, or -1 */
    sim_ps wake_ps; /* of the one NIC_WAKES event that counts, or SIM_NEVER */

    /* What this port has sent into its peer's buffer, and whether the peer has called for a pause. */
    double held_bytes, headroom_bytes;
    bool pause_is_called;
    sim_ps frame_ps; /* when the latest pause or resume frame arrives */
} packet_port;

typedef struct {
    sim_ps next_send_ps;
    double unacked_bytes;
    int next_in_ring;
    bool is_in_ring;
} packet_flow;

typedef struct {
    sim_traffic *traffic;
    const sim_setup *setup;
    random_stream random;
    packet_port *ports;   /* [port_count] */
    packet_flow *flows;   /* [route_count] */
    double *shared_bytes; /* [node_count] in use */
    double packet_bytes;
    sim_ps now_ps; /* the latest event */
    event_wheel wheel;
} packet_engine;

/* Makes an event that carries no packet. */
void packet_schedule(packet_engine *engine, packet_event kind, int subject, sim_ps at_ps);

/* links.c: puts the packet on the port's link no sooner than `now_ps`, and owns it from then on. */
void packet_transmit(packet_engine *engine, int port, int packet, sim_ps now_ps);
void packet_count_wait(packet_engine *engine, int port, const wheel_node *packet, sim_ps now_ps);
void packet_arrive(packet_engine *engine, int packet, sim_ps now_ps, bool may_overflow);
void packet_serve_queue(packet_engine *engine, int port, sim_ps now_ps);

/* nic.c */
void packet_nic_add(packet_engine *engine, int pair, sim_ps now_ps);
void packet_nic_wake(packet_engine *engine, int port, sim_ps at_ps);
void packet_nic_send(packet_engine *engine, int port, sim_ps now_ps);
