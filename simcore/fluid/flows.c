#include "simcore/fluid/flows.h"

#include "simcore/fluid/acknowledgements.h"
#include "simcore/fluid/coasting.h"
#include "simcore/fluid/entries.h"
#include "simcore/fluid/pacing.h"
#include "simcore/fluid/stepped.h"

static void review_route(fluid_state *state, const sim_route *route)
{
    for (int hop = 0; hop < route->hop_count; hop++)
        fluid_review_port(state, route->ports[hop]);
}

void fluid_flow_join(fluid_state *state, int flow_number, sim_ps now_ps)
{
    traffic_pair *pair = &state->traffic->pairs[flow_number];
    fluid_flow *flow = &state->flows[flow_number];
    flow->is_sparse &= !pair->is_renewed;
    pair->is_renewed = false;
    (void)traffic_run_sender(state->traffic, pair, now_ps, now_ps);
    fluid_review_pacing(state, flow_number, now_ps);
    flow->since_ps = now_ps;
    flow->watched_ports = 0;
    for (int hop = 0; hop < pair->route->hop_count; hop++)
        if (!fluid_add_entry(state, flow_number, hop, now_ps))
            return;
    review_route(state, pair->route);
    fluid_book_rate(state, flow_number, pair->sender.rate);
    if (flow->watched_ports > 0 || pair->delivered_bytes < pair->sender.sent_bytes) {
        fluid_take_lane(state, flow_number);
    } else {
        flow->mode = FLOW_COASTING;
        fluid_plan_coasting(state, flow_number);
    }
}

void fluid_flow_start(fluid_state *state, int flow_number, sim_ps now_ps)
{
    fluid_flow *flow = &state->flows[flow_number];
    if (flow->mode == FLOW_IDLE) {
        fluid_flow_join(state, flow_number, now_ps);
    } else if (flow->mode == FLOW_STEPPED) {
        if (LANE(&state->lanes, flow->lane, LANE_SENT) == LANE(&state->lanes, flow->lane, LANE_POSTED)) {
            flow->since_ps = now_ps;
            LANE(&state->lanes, flow->lane, LANE_DUE_PS) = 0;
            state->is_calm = false;
        }
        LANE(&state->lanes, flow->lane, LANE_POSTED) = state->traffic->pairs[flow_number].posted_bytes;
    }
}

void fluid_flow_leave(fluid_state *state, int flow_number)
{
    const sim_route *route = state->traffic->pairs[flow_number].route;
    if (state->flows[flow_number].mode == FLOW_STEPPED)
        fluid_leave_lane(state, flow_number);
    state->flows[flow_number].mode = FLOW_IDLE;
    for (int hop = 0; hop < route->hop_count; hop++)
        fluid_remove_entry(state, flow_number, hop);
    fluid_book_rate(state, flow_number, 0);
    review_route(state, route);
}

void fluid_run_coasting_event(fluid_state *state)
{
    sim_traffic *traffic = state->traffic;
    const sim_event event = sim_agenda_take(&state->coasting);
    const int flow_number = (int)event.subject;
    if (state->flows[flow_number].mode != FLOW_COASTING || state->flows[flow_number].due_ps != event.at_ps)
        return; /* planned before something changed */

    traffic_pair *pair = &traffic->pairs[flow_number];
    fluid_catch_up(state, event.at_ps);
    traffic->result->work_count++;
    fluid_coast_to(state, flow_number, event.at_ps);
    dcqcn_count_bytes(&pair->sender, pair->rules);
    const bool was_sparse = state->flows[flow_number].is_sparse;
    const double bytes = fluid_run_sender(state, flow_number, event.at_ps, event.at_ps);
    if (was_sparse)
        fluid_deliver_coasting(state, pair, bytes);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, event.at_ps + traffic_round_trip_ps(pair));
    if (!pair->messages.first) {
        fluid_flow_leave(state, flow_number);
        return;
    }
    fluid_book_rate(state, flow_number, pair->sender.rate);
    fluid_plan_coasting(state, flow_number);
}

void fluid_flow_save(fluid_state *state, int flow_number, sim_backlogs *backlogs)
{
    sim_traffic *traffic = state->traffic;
    const fluid_flow *flow = &state->flows[flow_number];
    traffic_pair *pair = &traffic->pairs[flow_number];
    if (flow->mode == FLOW_COASTING)
        fluid_coast_to(state, flow_number, state->clock.now_ps);
    else
        fluid_copy_lane_to_pair(state, flow->lane, pair);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, state->clock.now_ps + traffic_round_trip_ps(pair));

    double unplaced_bytes = pair->sender.sent_bytes - pair->delivered_bytes;
    for (int hop = 1; hop < pair->route->hop_count; hop++) {
        const fluid_port *port = &state->ports.all[pair->route->ports[hop]];
        const double bytes = hop + 1 < pair->route->hop_count
                                 ? port->entries.items[flow->entries[hop]].held_bytes
                                 : unplaced_bytes;
        if (bytes > 0)
            (void)LIST_PUSH(traffic->memory, backlogs, (sim_backlog){flow_number, hop, bytes});
        unplaced_bytes -= bytes;
    }
}
