#include "simcore/fluid/stepped.h"

#include "common/units.h"
#include "simcore/fluid/pacing.h"

#include <math.h>

/* A flow is brief for this many times the most by which a base step can make it late. */
enum { BRIEF_STEPS = 24 };

/* A step holds at most this part of a short message, or one packet. */
enum { MESSAGE_PARTS = 8 };

void fluid_copy_pair_to_lane(fluid_state *state, const traffic_pair *pair, int lane)
{
    LANE(&state->lanes, lane, LANE_RATE) = fluid_steady_rate(state, state->lanes.flows[lane]);
    LANE(&state->lanes, lane, LANE_DUE_PS) = (double)fluid_sender_due_ps(state, state->lanes.flows[lane]);
    LANE(&state->lanes, lane, LANE_POSTED) = pair->posted_bytes;
    LANE(&state->lanes, lane, LANE_MESSAGE_END) = traffic_message_end_bytes(state->traffic, pair);
    LANE(&state->lanes, lane, LANE_COUNTER_END) = pair->sender.increase_at_bytes;
    LANE(&state->lanes, lane, LANE_WINDOW) = pair->window_bytes;
}

void fluid_copy_lane_to_pair(const fluid_state *state, int lane, traffic_pair *pair)
{
    pair->sender.sent_bytes = LANE(&state->lanes, lane, LANE_SENT);
    pair->delivered_bytes = LANE(&state->lanes, lane, LANE_DELIVERED);
}

static parcel *lane_cell(const fluid_state *state, int lane, int segment)
{
    return &state->lanes.cells[(size_t)segment * (size_t)state->lanes.capacity + (size_t)lane];
}

static void point_entries_at_lane(fluid_state *state, int flow_number, int lane)
{
    fluid_flow *flow = &state->flows[flow_number];
    const sim_route *route = state->traffic->pairs[flow_number].route;
    flow->lane = lane;
    state->lanes.flows[lane] = flow_number;
    for (int hop = 0, segment = 0; hop < route->hop_count; hop++) {
        fluid_port *port = &state->ports.all[route->ports[hop]];
        segment += hop > 0 && port->rank <= state->ports.all[route->ports[hop - 1]].rank;
        port->entries.items[flow->entries[hop]].cell = lane_cell(state, lane, segment);
    }
}

/* A lane that sends nothing and never needs attention. */
static void clear_lane(fluid_state *state, int lane)
{
    for (int field = 0; field < LANE_FIELD_COUNT; field++)
        LANE(&state->lanes, lane, field) = 0;
    LANE(&state->lanes, lane, LANE_DUE_PS) = LANE(&state->lanes, lane, LANE_MESSAGE_END) = INFINITY;
    LANE(&state->lanes, lane, LANE_COUNTER_END) = INFINITY;
    LANE(&state->lanes, lane, LANE_ROUND_TRIP_PS) = 1;
    for (int segment = 0; segment < state->lanes.segment_count; segment++)
        *lane_cell(state, lane, segment) = (parcel){0};
}

static void set_short(fluid_state *state, int flow, bool is_short)
{
    state->short_count += is_short - state->flows[flow].is_short;
    state->flows[flow].is_short = is_short;
}

/* A step mixes all that is sent in it, so one that held whole messages would hide their collisions and their
 * order. A flow that shares its NIC sends so much less in each. */
void fluid_size_up_message(fluid_state *state, int lane)
{
    const int flow = state->lanes.flows[lane];
    const traffic_pair *pair = &state->traffic->pairs[flow];
    const double message_bytes = LANE(&state->lanes, lane, LANE_MESSAGE_END) - pair->completed_bytes;
    const double part_bytes = greater(message_bytes / MESSAGE_PARTS, sim_packet_bytes(state->network));
    const double flows_per_nic =
        greater((double)state->lanes.count / greater(state->ports.busy_nic_count, 1), 1);
    const double rate = lesser(pair->sender.rate, pair->sender.line_rate / flows_per_nic);
    const double step_ps =
        lesser(ENDING_ROUND_TRIPS * (double)traffic_round_trip_ps(pair), part_bytes / rate);
    const double lateness_ps = (double)state->clock.base_step_ps -
                               lesser(step_ps, ENDING_ROUND_TRIPS * (double)state->clock.short_step_ps);
    set_short(state, flow, step_ps < (double)traffic_round_trip_ps(pair));
    LANE(&state->lanes, lane, LANE_ENDING_STEP_PS) = step_ps;
    LANE(&state->lanes, lane, LANE_BRIEF_UNTIL_PS) =
        (double)state->flows[flow].since_ps + BRIEF_STEPS * lateness_ps;
}

/* The kernel's look ahead, for a message that has just come to the front. */
void fluid_expect_end(fluid_state *state, int lane, double rate)
{
    const double to_deliver =
        LANE(&state->lanes, lane, LANE_MESSAGE_END) - LANE(&state->lanes, lane, LANE_DELIVERED);
    const double step_ps = LANE(&state->lanes, lane, LANE_ENDING_STEP_PS);
    if (LANE(&state->lanes, lane, LANE_BRIEF_UNTIL_PS) > (double)state->clock.now_ps &&
        to_deliver < rate * ((double)state->clock.base_step_ps - step_ps))
        state->lanes.ending_step_ps = lesser(state->lanes.ending_step_ps, step_ps);
}

void fluid_take_lane(fluid_state *state, int flow_number)
{
    const traffic_pair *pair = &state->traffic->pairs[flow_number];
    const int lane = state->lanes.count++;
    if (lane % BLOCK_LANES == 0)
        for (int i = 0; i < BLOCK_LANES; i++)
            clear_lane(state, lane + i);
    state->flows[flow_number].mode = FLOW_STEPPED;
    state->is_calm = false;
    state->lanes_changed_ps = state->clock.now_ps;
    point_entries_at_lane(state, flow_number, lane);
    fluid_copy_pair_to_lane(state, pair, lane);
    LANE(&state->lanes, lane, LANE_DUE_PS) = 0; /* its first step may be a part of one */
    LANE(&state->lanes, lane, LANE_SENT) = pair->sender.sent_bytes;
    LANE(&state->lanes, lane, LANE_DELIVERED) = pair->delivered_bytes;
    LANE(&state->lanes, lane, LANE_CEILING) = fluid_ceiling_rate(&state->ports.all[pair->route->ports[0]]);
    LANE(&state->lanes, lane, LANE_ROUND_TRIP_PS) = (double)traffic_round_trip_ps(pair);
    LANE(&state->lanes, lane, LANE_UNTIL_MARK) =
        sim_packet_bytes(state->network) * random_exponential(&state->random);
    fluid_size_up_message(state, lane);
    fluid_expect_end(state, lane, pair->sender.rate);
}

/* The last lane fills the hole, so that the kernel's range stays dense. */
void fluid_leave_lane(fluid_state *state, int flow_number)
{
    const int lane = state->flows[flow_number].lane, last = --state->lanes.count;
    fluid_copy_lane_to_pair(state, lane, &state->traffic->pairs[flow_number]);
    set_short(state, flow_number, false);
    if (lane != last) {
        for (int field = 0; field < LANE_FIELD_COUNT; field++)
            LANE(&state->lanes, lane, field) = LANE(&state->lanes, last, field);
        for (int segment = 0; segment < state->lanes.segment_count; segment++)
            *lane_cell(state, lane, segment) = *lane_cell(state, last, segment);
        point_entries_at_lane(state, state->lanes.flows[last], lane);
    }
    clear_lane(state, last);
    state->is_calm = false;
    state->lanes_changed_ps = state->clock.now_ps;
}

void fluid_run_due_senders(fluid_state *state, const index_list *due)
{
    for (int i = 0; i < due->count; i++) {
        const int lane = due->items[i], flow = state->lanes.flows[lane];
        traffic_pair *pair = &state->traffic->pairs[flow];
        if (i + FETCH_AHEAD < due->count)
            fluid_prefetch_flow(state, state->lanes.flows[due->items[i + FETCH_AHEAD]]);
        const sim_ps from_ps = sim_later(state->clock.from_ps, state->flows[flow].since_ps);
        pair->sender.sent_bytes = LANE(&state->lanes, lane, LANE_SENT);
        LANE(&state->lanes, lane, LANE_STEP_SENT) =
            fluid_run_sender(state, flow, from_ps, state->clock.now_ps);
        fluid_copy_pair_to_lane(state, pair, lane);
    }
}
