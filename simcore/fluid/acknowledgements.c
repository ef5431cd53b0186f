#include "simcore/fluid/acknowledgements.h"

#include "common/units.h"
#include "simcore/fluid/coasting.h"

#include <math.h>

/* A flow's acknowledgements are rebooked when its rate has moved by this share of the line rate. They take
 * a few percent of a link at most, so the error is a thousandth or two. */
static const double REBOOK_SHARE = 0.05;

static void follow_nic_rate(fluid_state *state, const fluid_port *nic)
{
    for (int s = 0; s < nic->entries.count; s++) {
        const int flow = nic->entries.items[s].flow;
        if (state->flows[flow].mode == FLOW_STEPPED) {
            LANE(&state->lanes, state->flows[flow].lane, LANE_CEILING) = nic->free_rate;
        } else if (state->flows[flow].mode == FLOW_COASTING) {
            fluid_coast_to(state, flow, state->clock.now_ps);
            fluid_plan_coasting(state, flow);
        }
    }
}

/* Takes the bandwidth of the flow's acknowledgements from the ports that run against its route. */
void fluid_book_rate(fluid_state *state, int flow_number, double rate)
{
    const traffic_pair *pair = &state->traffic->pairs[flow_number];
    const double change = rate - state->flows[flow_number].booked_rate;
    if (change == 0 || (rate > 0 && fabs(change) < REBOOK_SHARE * pair->sender.line_rate))
        return;
    state->flows[flow_number].booked_rate = rate;
    state->is_calm = false;
    const double ack_share = SIM_ACK_BYTES / sim_packet_bytes(state->network);
    for (int hop = 0; hop < pair->route->hop_count; hop++) {
        const int port = pair->route->ports[hop];
        fluid_port *against = &state->ports.all[sim_reverse(port)];
        const double line_rate = sim_from_bps(state->ports.all[port].speed_bps);
        state->ports.all[port].booked_rate += change;
        const double against_rate = sim_from_bps(against->speed_bps); /* a host may be slower than its link */
        const double free_rate = against_rate - ack_share * clamped(state->ports.all[port].booked_rate, 0,
                                                                    lesser(line_rate, against_rate));
        if (free_rate == against->free_rate)
            continue;
        against->free_rate = free_rate;
        if (against->rank == 0 && against->watch_index < 0)
            follow_nic_rate(state, against);
    }
}

void fluid_rebook_lanes(fluid_state *state)
{
    for (int lane = 0; lane < state->lanes.count; lane++)
        if (state->flows[state->lanes.flows[lane]].since_ps <= state->clock.from_ps)
            fluid_book_rate(state, state->lanes.flows[lane], LANE(&state->lanes, lane, LANE_ARRIVAL_RATE));
}
