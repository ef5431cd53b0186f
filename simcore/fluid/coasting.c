#include "simcore/fluid/coasting.h"

#include "common/units.h"
#include "simcore/fluid/stepped.h"

#include <math.h>

void fluid_deliver_coasting(fluid_state *state, traffic_pair *pair, double allowed_bytes)
{
    const double bytes = lesser(allowed_bytes, pair->posted_bytes - pair->delivered_bytes);
    pair->sender.sent_bytes = pair->delivered_bytes += bytes;
    state->traffic->delivered_bytes += bytes;
}

/* Up to its next event a coasting flow keeps one pace, and delivers what it sends. */
void fluid_coast_to(fluid_state *state, int flow_number, sim_ps until_ps)
{
    fluid_flow *flow = &state->flows[flow_number];
    traffic_pair *pair = &state->traffic->pairs[flow_number];
    if (until_ps <= flow->since_ps)
        return;
    fluid_deliver_coasting(state, pair, on_grid(flow->pace * (double)(until_ps - flow->since_ps)));
    flow->since_ps = until_ps;
}

void fluid_plan_coasting(fluid_state *state, int flow_number)
{
    sim_traffic *traffic = state->traffic;
    fluid_flow *flow = &state->flows[flow_number];
    const traffic_pair *pair = &traffic->pairs[flow_number];
    flow->pace = lesser(
        lesser(fluid_steady_rate(state, flow_number), state->ports.all[pair->route->ports[0]].free_rate),
        pair->window_bytes / (double)traffic_round_trip_ps(pair));
    const double end_bytes = lesser(traffic_message_end_bytes(traffic, pair), pair->sender.increase_at_bytes);
    const double left_bytes = end_bytes - pair->delivered_bytes;
    const double sending_ps = left_bytes > 0 ? lesser(ceil(left_bytes / flow->pace), 0x1p60) : 0;
    flow->due_ps = sim_earlier(flow->since_ps + (sim_ps)sending_ps,
                               sim_later(fluid_sender_due_ps(state, flow_number), flow->since_ps));
    sim_agenda_add(&state->coasting, traffic->memory, flow->due_ps, 0, flow_number);
}

void fluid_flow_count_watched(fluid_state *state, int flow_number, int change)
{
    fluid_flow *flow = &state->flows[flow_number];
    flow->watched_ports += change;
    if (flow->mode == FLOW_COASTING) {
        fluid_coast_to(state, flow_number, state->clock.now_ps);
        fluid_take_lane(state, flow_number);
    } else if (flow->mode == FLOW_STEPPED && flow->watched_ports == 0 &&
               LANE(&state->lanes, flow->lane, LANE_SENT) ==
                   LANE(&state->lanes, flow->lane, LANE_DELIVERED) &&
               !fluid_lane_is_eventful(state, flow->lane)) {
        fluid_leave_lane(state, flow_number);
        flow->mode = FLOW_COASTING;
        flow->since_ps = sim_later(flow->since_ps, state->clock.now_ps);
        fluid_plan_coasting(state, flow_number);
    }
}
