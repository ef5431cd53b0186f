/* A flow's life: it joins its ports, coasts whenever it can, and leaves. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* ---- Joining and leaving ---- */

static void review_route(fluid_engine *engine, const sim_route *route)
{
    for (int hop = 0; hop < route->hop_count; hop++)
        fluid_review_port(engine, route->ports[hop]);
}

void fluid_flow_join(fluid_engine *engine, int flow_number, sim_ps now_ps)
{
    traffic_pair *pair = &engine->traffic->pairs[flow_number];
    fluid_flow *flow = &engine->flows[flow_number];
    flow->is_sparse &= !pair->is_renewed;
    pair->is_renewed = false;
    (void)traffic_run_sender(engine->traffic, pair, now_ps, now_ps);
    fluid_review_pacing(engine, flow_number, now_ps);
    flow->since_ps = now_ps;
    flow->watched_ports = 0;
    for (int hop = 0; hop < pair->route->hop_count; hop++)
        if (!fluid_add_entry(engine, flow_number, hop, now_ps))
            return;
    review_route(engine, pair->route);
    fluid_book_rate(engine, flow_number, pair->sender.rate);
    if (flow->watched_ports > 0 || pair->delivered_bytes < pair->sender.sent_bytes) {
        fluid_take_lane(engine, flow_number);
    } else {
        flow->mode = FLOW_COASTING;
        fluid_plan_coasting(engine, flow_number);
    }
}

void fluid_flow_start(fluid_engine *engine, int flow_number, sim_ps now_ps)
{
    fluid_flow *flow = &engine->flows[flow_number];
    if (flow->mode == FLOW_IDLE) {
        fluid_flow_join(engine, flow_number, now_ps);
    } else if (flow->mode == FLOW_STEPPED) {
        if (LANE(engine, flow->lane, LANE_SENT) == LANE(engine, flow->lane, LANE_POSTED)) {
            flow->since_ps = now_ps;
            LANE(engine, flow->lane, LANE_DUE_PS) = 0;
            engine->is_calm = false;
        }
        LANE(engine, flow->lane, LANE_POSTED) = engine->traffic->pairs[flow_number].posted_bytes;
    }
}

void fluid_flow_leave(fluid_engine *engine, int flow_number)
{
    const sim_route *route = engine->traffic->pairs[flow_number].route;
    if (engine->flows[flow_number].mode == FLOW_STEPPED)
        fluid_leave_lane(engine, flow_number);
    engine->flows[flow_number].mode = FLOW_IDLE;
    for (int hop = 0; hop < route->hop_count; hop++)
        fluid_remove_entry(engine, flow_number, hop);
    fluid_book_rate(engine, flow_number, 0);
    review_route(engine, route);
}

/* ---- Coasting ---- */

static void deliver_coasting(fluid_engine *engine, traffic_pair *pair, double allowed_bytes)
{
    const double bytes = lesser(allowed_bytes, pair->posted_bytes - pair->delivered_bytes);
    pair->sender.sent_bytes = pair->delivered_bytes += bytes;
    engine->traffic->delivered_bytes += bytes;
}

/* Up to its next event a coasting flow keeps one pace, and delivers what it sends. */
void fluid_coast_to(fluid_engine *engine, int flow_number, sim_ps until_ps)
{
    fluid_flow *flow = &engine->flows[flow_number];
    traffic_pair *pair = &engine->traffic->pairs[flow_number];
    if (until_ps <= flow->since_ps)
        return;
    deliver_coasting(engine, pair, on_grid(flow->pace * (double)(until_ps - flow->since_ps)));
    flow->since_ps = until_ps;
}

void fluid_plan_coasting(fluid_engine *engine, int flow_number)
{
    sim_traffic *traffic = engine->traffic;
    fluid_flow *flow = &engine->flows[flow_number];
    const traffic_pair *pair = &traffic->pairs[flow_number];
    flow->pace =
        lesser(lesser(fluid_steady_rate(engine, flow_number), engine->ports[pair->route->ports[0]].free_rate),
               pair->window_bytes / (double)traffic_round_trip_ps(pair));
    const double end_bytes = lesser(traffic_message_end_bytes(traffic, pair), pair->sender.increase_at_bytes);
    const double left_bytes = end_bytes - pair->delivered_bytes;
    const double sending_ps = left_bytes > 0 ? lesser(ceil(left_bytes / flow->pace), 0x1p60) : 0;
    flow->due_ps = sim_earlier(flow->since_ps + (sim_ps)sending_ps,
                               sim_later(fluid_sender_due_ps(engine, flow_number), flow->since_ps));
    sim_agenda_add(&engine->coasting, traffic->memory, flow->due_ps, 0, flow_number);
}

void fluid_run_coasting_event(fluid_engine *engine)
{
    sim_traffic *traffic = engine->traffic;
    const sim_event event = sim_agenda_take(&engine->coasting);
    const int flow_number = (int)event.subject;
    if (engine->flows[flow_number].mode != FLOW_COASTING || engine->flows[flow_number].due_ps != event.at_ps)
        return; /* planned before something changed */

    traffic_pair *pair = &traffic->pairs[flow_number];
    fluid_catch_up(engine, event.at_ps);
    traffic->result->work_count++;
    fluid_coast_to(engine, flow_number, event.at_ps);
    dcqcn_count_bytes(&pair->sender, pair->rules);
    const bool was_sparse = engine->flows[flow_number].is_sparse;
    const double bytes = fluid_run_sender(engine, flow_number, event.at_ps, event.at_ps);
    if (was_sparse)
        deliver_coasting(engine, pair, bytes);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, event.at_ps + traffic_round_trip_ps(pair));
    if (!pair->messages.first) {
        fluid_flow_leave(engine, flow_number);
        return;
    }
    fluid_book_rate(engine, flow_number, pair->sender.rate);
    fluid_plan_coasting(engine, flow_number);
}

void fluid_flow_count_watched(fluid_engine *engine, int flow_number, int change)
{
    fluid_flow *flow = &engine->flows[flow_number];
    flow->watched_ports += change;
    if (flow->mode == FLOW_COASTING) {
        fluid_coast_to(engine, flow_number, engine->now_ps);
        fluid_take_lane(engine, flow_number);
    } else if (flow->mode == FLOW_STEPPED && flow->watched_ports == 0 &&
               LANE(engine, flow->lane, LANE_SENT) == LANE(engine, flow->lane, LANE_DELIVERED) &&
               !fluid_lane_is_eventful(engine, flow->lane)) {
        fluid_leave_lane(engine, flow_number);
        flow->mode = FLOW_COASTING;
        flow->since_ps = sim_later(flow->since_ps, engine->now_ps);
        fluid_plan_coasting(engine, flow_number);
    }
}

/* ---- Saving ---- */

/* Brings the queue pair up to the present, and lists where its undelivered bytes are. */
void fluid_flow_save(fluid_engine *engine, int flow_number, sim_backlogs *backlogs)
{
    sim_traffic *traffic = engine->traffic;
    const fluid_flow *flow = &engine->flows[flow_number];
    traffic_pair *pair = &traffic->pairs[flow_number];
    if (flow->mode == FLOW_COASTING)
        fluid_coast_to(engine, flow_number, engine->now_ps);
    else
        fluid_copy_lane_to_pair(engine, flow->lane, pair);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, engine->now_ps + traffic_round_trip_ps(pair));

    double unplaced_bytes = pair->sender.sent_bytes - pair->delivered_bytes;
    for (int hop = 1; hop < pair->route->hop_count; hop++) {
        const fluid_port *port = &engine->ports[pair->route->ports[hop]];
        const double bytes = hop + 1 < pair->route->hop_count
                                 ? port->entries.items[flow->entries[hop]].held_bytes
                                 : unplaced_bytes;
        if (bytes > 0)
            (void)LIST_PUSH(traffic->memory, backlogs, (sim_backlog){flow_number, hop, bytes});
        unplaced_bytes -= bytes;
    }
}
