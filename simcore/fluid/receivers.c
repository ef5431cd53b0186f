#include "simcore/fluid/receivers.h"

#include "common/units.h"
#include "simcore/fluid/coasting.h"
#include "simcore/fluid/flows.h"
#include "simcore/fluid/stepped.h"

#include <math.h>

/* With this many marks in a sender's shortest period, nearly every period sees one; the rest are only
 * counted. */
enum { DENSE_MARKS = 4 };

/* Turns the step's marked bytes into marked packets. With a share p of packets marked, the gap between two,
 * counted in marked bytes, has mean one packet: fixed when p is 1, and exponential as p nears 0. */
static void draw_marks(fluid_state *state, traffic_pair *pair, int lane)
{
    const dcqcn_rules *rules = pair->rules;
    const double packet_bytes = sim_packet_bytes(state->network);
    const double marked_rate = LANE(&state->lanes, lane, LANE_MARKED_RATE);
    const double share = lesser(marked_rate / LANE(&state->lanes, lane, LANE_ARRIVAL_RATE), 1);
    const sim_ps period_ps = sim_later(sim_earlier(rules->alpha_period_ps, rules->cut_period_ps),
                                       pair->receiver_rules->cnp_gap_ps);
    const double period_bytes = marked_rate * (double)period_ps;
    const double per_step_bytes = 1 / (marked_rate * state->clock.step_ps);
    /* In the step where a queue passes kmin, marks grow from nothing, so their total grows as a square. */
    const bool is_onset = LANE(&state->lanes, lane, LANE_EARLIER_MARKED_RATE) == 0;

    double until_mark = LANE(&state->lanes, lane, LANE_UNTIL_MARK);
    while (until_mark < 0) {
        const double part = greater(1 + until_mark * per_step_bytes, 0);
        const sim_ps at_ps =
            state->clock.from_ps + (sim_ps)((is_onset ? sqrt(part) : part) * state->clock.step_ps);
        double mark_count = 1, cnp_count = 1;
        if (period_bytes >= DENSE_MARKS * packet_bytes) {
            const double passed_bytes = lesser(period_bytes, -until_mark);
            const double gap_bytes = marked_rate * (double)pair->receiver_rules->cnp_gap_ps;
            mark_count = passed_bytes / packet_bytes;
            cnp_count = greater(passed_bytes / greater(gap_bytes, packet_bytes), gap_bytes > packet_bytes);
            until_mark = lesser(until_mark + period_bytes, 0);
        } else {
            until_mark +=
                packet_bytes * (share + (share < 1 ? (1 - share) * random_exponential(&state->random) : 0));
        }
        traffic_see_mark(state->traffic, pair, at_ps + pair->forward_ps, mark_count, cnp_count);
    }
    LANE(&state->lanes, lane, LANE_UNTIL_MARK) = until_mark;
}

/* The other strands of a sprayed queue pair have the same CNPs on their way. */
static void wake_strands(fluid_state *state, const sim_route *route)
{
    for (int strand = route->first_strand; strand < route->first_strand + route->strand_count; strand++) {
        const fluid_flow *flow = &state->flows[strand];
        const sim_ps due_ps = traffic_sender_due_ps(state->traffic, &state->traffic->pairs[strand]);
        if (flow->mode == FLOW_STEPPED) {
            LANE(&state->lanes, flow->lane, LANE_DUE_PS) =
                lesser(LANE(&state->lanes, flow->lane, LANE_DUE_PS), (double)due_ps);
        } else if (flow->mode == FLOW_COASTING && due_ps < flow->due_ps) {
            fluid_coast_to(state, strand, state->clock.now_ps);
            fluid_plan_coasting(state, strand);
        }
    }
}

/* When, within the step, the oldest message's last byte came. A flow that runs dry fills only a part of the
 * step, so its rate is better known from the step before, or from its sender if it has just begun. */
static sim_ps arrival_ps(const fluid_state *state, int flow_number)
{
    const fluid_flow *flow = &state->flows[flow_number];
    const traffic_pair *pair = &state->traffic->pairs[flow_number];
    const double step_rate = LANE(&state->lanes, flow->lane, LANE_ARRIVAL_RATE);
    const double surplus_bytes = pair->delivered_bytes - traffic_message_end_bytes(state->traffic, pair);
    const double bytes = greater(step_rate * state->clock.step_ps - surplus_bytes, 0);
    const bool is_new = flow->since_ps > state->clock.earlier_from_ps ||
                        LANE(&state->lanes, flow->lane, LANE_EARLIER_RATE) == 0;
    const double rate =
        greater(step_rate, is_new ? pair->sender.rate : LANE(&state->lanes, flow->lane, LANE_EARLIER_RATE));
    const sim_ps from_ps = sim_later(state->clock.from_ps, sim_earlier(flow->since_ps, state->clock.now_ps));
    return sim_earlier(from_ps + (bytes > 0 ? (sim_ps)(bytes / rate) : 0), state->clock.now_ps);
}

/* Fluids that share a queue end together, while their last packets leave it one by one, and the first of
 * them so much sooner. Without that difference the links of a ring would stay in step and collide in every
 * step; on packets they drift apart. */
static sim_ps packet_lead_ps(fluid_state *state, const traffic_pair *pair, int lane)
{
    const double rate =
        greater(LANE(&state->lanes, lane, LANE_ARRIVAL_RATE), LANE(&state->lanes, lane, LANE_EARLIER_RATE));
    const double lead_ps = sim_packet_bytes(state->network) * (1 / rate - 1 / pair->sender.rate);
    return (sim_ps)(random_unit(&state->random) * clamped(lead_ps, 0, (double)traffic_round_trip_ps(pair)));
}

void fluid_flow_attend(fluid_state *state, int flow_number)
{
    sim_traffic *traffic = state->traffic;
    traffic_pair *pair = &traffic->pairs[flow_number];
    const int lane = state->flows[flow_number].lane;
    fluid_copy_lane_to_pair(state, lane, pair);
    if (LANE(&state->lanes, lane, LANE_UNTIL_MARK) < 0) {
        draw_marks(state, pair, lane);
        wake_strands(state, pair->route);
    }
    if (pair->sender.sent_bytes >= pair->sender.increase_at_bytes) {
        dcqcn_count_bytes(&pair->sender, pair->rules);
        state->is_calm = false;
    }
    const bool has_ended_message = traffic_message_arrived(traffic, pair);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair,
                                 arrival_ps(state, flow_number) - packet_lead_ps(state, pair, lane) +
                                     traffic_round_trip_ps(pair));
    if (!pair->messages.first) {
        fluid_flow_leave(state, flow_number);
        return;
    }
    fluid_copy_pair_to_lane(state, pair, lane);
    if (!has_ended_message && !state->flows[flow_number].is_short &&
        LANE(&state->lanes, lane, LANE_BRIEF_UNTIL_PS) <= (double)state->clock.now_ps)
        return;
    fluid_size_up_message(state, lane);
    fluid_expect_end(state, lane, LANE(&state->lanes, lane, LANE_ARRIVAL_RATE));
}
