/* The fabric as the engines see it: nodes joined by full-duplex links. Immutable once built. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

#include <stdint.h>

typedef int64_t sim_ps; /* a time or a duration, in picoseconds */

#define SIM_NEVER INT64_MAX
#define PS_PER_US 1000000
#define PS_PER_S 1e12

static inline sim_ps sim_earlier(sim_ps a, sim_ps b)
{
    return a < b ? a : b;
}

static inline sim_ps sim_later(sim_ps a, sim_ps b)
{
    return a > b ? a : b;
}

static inline sim_ps sim_from_seconds(double seconds)
{
    return (sim_ps)(seconds * PS_PER_S + 0.5);
}

/* Rates inside the simulator are in bytes per picosecond. */
static inline double sim_from_bps(double bits_per_s)
{
    return bits_per_s / (8 * PS_PER_S);
}

enum {
    SIM_MAX_HOPS = 32,
    SIM_ACK_BYTES = 60,          /* one acknowledgement answers every packet, at strict priority */
    SIM_RESERVED_BYTES = 4096,   /* each ingress port's own buffer */
    SIM_RESUME_GAP_BYTES = 3072, /* a paused neighbour resumes this far under the threshold */
};

/* One direction of a link. PFC at the far end is described here too, since this is the port it pauses. */
typedef struct {
    int node, peer;
    double speed_bps;
    double bytes_per_ps;
    sim_ps delay_ps;
    double pfc_alpha;      /* the share of the peer's free shared buffer that this port may fill */
    double headroom_bytes; /* the peer's room for what arrives after it has sent a pause */
} sim_port;

static inline void sim_set_port_speed(sim_port *port, double speed_bps)
{
    port->speed_bps = speed_bps;
    port->bytes_per_ps = sim_from_bps(speed_bps);
}

typedef struct {
    bool is_switch;
    int tier;                   /* links from the nearest host: 0 host, 1 leaf, 2 spine, 3 core */
    int first_exit, exit_count; /* its part of sim_network.exits */
    double shared_bytes;        /* the buffer less every port's reserve and headroom */
} sim_node;

typedef struct {
    int node_count, port_count;
    sim_node *nodes; /* [node_count] */
    sim_port *ports; /* [port_count] ports 2k and 2k + 1 are the two directions of link k */
    int *exits;      /* [port_count] port numbers, grouped by node */
    int top_tier;
    double host_speed_bps; /* the commonest speed of hosts' links */
    double payload_bytes, header_bytes;
    const char *const *node_names; /* [node_count] or NULL. The NICs of a server all have its name */
    const char **port_names;       /* [port_count] with those; some may be "" */
} sim_network;

static inline int sim_reverse(int port)
{
    return port ^ 1;
}

static inline double sim_packet_bytes(const sim_network *network)
{
    return network->payload_bytes + network->header_bytes;
}

typedef struct {
    int a, b;
    double speed_bps, delay_s;
    const char *port_names[2]; /* at a and at b, if the nodes have names */
} sim_link;

/* Each switch's buffer. */
typedef struct {
    double size_bytes;
    double pool_bytes; /* the shared part; 0 for all that the ports' reserves and headroom leave */
    double pfc_alpha;  /* at the hosts' speed */
    double headroom_bytes, headroom_at_bps; /* a port's, at that speed, or for 0 at the hosts' */
    bool has_enough_headroom;               /* so it gets more if its link's delay calls for that */
} sim_buffer;

typedef struct {
    int node_count, link_count;
    const bool *is_switch; /* [node_count] */
    const sim_link *links; /* [link_count] between different nodes that exist */
    sim_buffer buffer;
    double payload_bytes, header_bytes;
    const char *const *node_names; /* [node_count] or NULL */
} sim_network_plan;

/* A faster port may fill more, but no more than all that is free unless the hosts' ports may. */
static inline double sim_port_alpha(double host_alpha, double relative_speed)
{
    const double most = host_alpha > 1 ? host_alpha : 1;
    return host_alpha * relative_speed < most ? host_alpha * relative_speed : most;
}

/* Refuses a plan without hosts, or with a switch whose ports need more than its buffer. */
status sim_network_build(const sim_network_plan *plan, arena *memory, sim_network *network, message *why);

/* "host", "leaf", "spine" or "core". */
const char *sim_tier_name(int tier);

typedef struct {
    char text[192];
} sim_name;

/* Its own if it has one, or else "host 3" or "spine 25". */
sim_name sim_node_name(const sim_network *network, int node);

/* The near end of a port's link: "leaf1:swp7", or else its node's name. */
sim_name sim_port_name(const sim_network *network, int port);
