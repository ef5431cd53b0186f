/* The fluid engine's flows, and what they move over.
 *
 * Time advances in steps. In each, every flow offers a parcel of bytes, which crosses the ports of its route
 * in order and is changed in place by those that queue. Only two kinds of thing cost time:
 *   - a *watched* port: its feeders could outrun it, or it holds a queue, or PFC is about to act on it;
 *   - a *stepped* flow: one that crosses a watched port. It has a lane in the vector kernel.
 * Every other busy flow *coasts*: it moves in closed form from one rate change to the next. */
#pragma once

#include "common/random.h"
#include "simcore/engine.h"
#include "simcore/fluid/ports.h"

#include <math.h>

typedef enum { FLOW_IDLE, FLOW_COASTING, FLOW_STEPPED } flow_mode;

typedef struct {
    flow_mode mode;
    int lane;
    int watched_ports;
    bool is_short;      /* stepped, with a message that calls for steps under a round trip */
    bool is_sparse;     /* so slow that it sends packet by packet */
    int *entries;       /* [hop_count] its index among each port's entries */
    sim_ps since_ps;    /* coasting: its bytes are counted up to here; stepped: it sends from here on */
    sim_ps due_ps;      /* coasting: its next event */
    sim_ps paced_ps;    /* sparse: when its next packet may leave */
    double pace;        /* coasting: bytes per picosecond */
    double booked_rate; /* what the reverse ports reckon with, for acknowledgements */
} fluid_flow;

/* A message's end is found when its step is over, so what waits for it may start late. The traffic makes up
 * for that, and with steps of up to so many round trips the delays along a chain do not add up. */
enum { ENDING_ROUND_TRIPS = 2 };

typedef struct {
    sim_traffic *traffic;
    const sim_network *network;
    step_clock clock;
    lane_set lanes;
    port_set ports;
    random_stream random;

    fluid_flow *flows; /* [route_count] */
    sim_agenda coasting;
    int short_count;
    double sparse_rate;       /* flows under it are sparse */
    double least_packet_rate; /* but not on a NIC so slow that a packet would outlast a short step */
    sim_ps latest_ps;         /* the latest start or coasting event */
    sim_ps lanes_changed_ps;  /* when a flow last took a lane or left one */
    bool is_calm;             /* nothing has changed a rate since the latest step began */
} fluid_state;

/* The kernel's test for a lane that needs attention, one lane at a time. */
static inline bool fluid_lane_is_eventful(const fluid_state *state, int lane)
{
    return LANE(&state->lanes, lane, LANE_UNTIL_MARK) < 0 ||
           LANE(&state->lanes, lane, LANE_DELIVERED) >= LANE(&state->lanes, lane, LANE_MESSAGE_END) ||
           LANE(&state->lanes, lane, LANE_SENT) >= LANE(&state->lanes, lane, LANE_COUNTER_END);
}

static inline bool fluid_is_stepping(const fluid_state *state)
{
    return state->lanes.count > 0 || state->ports.watched_count > 0;
}

/* The NIC's rate, less acknowledgements. One that is watched sees to that itself. */
static inline double fluid_ceiling_rate(const fluid_port *nic)
{
    return nic->watch_index < 0 ? nic->free_rate : INFINITY;
}

static inline void fluid_prefetch_flow(const fluid_state *state, int flow)
{
    const char *pair = (const char *)&state->traffic->pairs[flow];
    __builtin_prefetch(&state->flows[flow]);
    for (size_t offset = 0; offset < sizeof(traffic_pair); offset += 64)
        __builtin_prefetch(pair + offset);
}

/* A sparse flow sends nothing between its packets. */
static inline double fluid_steady_rate(const fluid_state *state, int flow)
{
    return state->flows[flow].is_sparse ? 0 : state->traffic->pairs[flow].sender.rate;
}

/* The sender's next CNP, timer or sparse packet. */
static inline sim_ps fluid_sender_due_ps(const fluid_state *state, int flow_number)
{
    const fluid_flow *flow = &state->flows[flow_number];
    const traffic_pair *pair = &state->traffic->pairs[flow_number];
    const bool has_packet = flow->is_sparse && pair->sender.sent_bytes < pair->posted_bytes;
    return sim_earlier(traffic_sender_due_ps(state->traffic, pair), has_packet ? flow->paced_ps : SIM_NEVER);
}

/* Something happens at `at_ps`. With nothing to step, the clock jumps there. */
static inline void fluid_catch_up(fluid_state *state, sim_ps at_ps)
{
    state->latest_ps = sim_later(state->latest_ps, at_ps);
    if (!fluid_is_stepping(state))
        state->clock.now_ps = sim_later(state->clock.now_ps, at_ps);
}
