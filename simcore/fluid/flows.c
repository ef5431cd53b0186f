/* A flow's life: it joins its ports, moves between coasting and a lane, meets marks, and leaves. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* A flow's acknowledgements are rebooked when its rate has moved by this share of the line rate. They take
 * a few percent of a link at most, so the error is under a thousandth. */
static const double REBOOK_SHARE = 0.02;

/* With this many marks in a sender's shortest period, nearly every period sees one; the rest are skipped. */
enum { DENSE_MARKS = 4 };

static void plan_coasting(fluid_engine *engine, int flow_number);
static void coast_to(fluid_engine *engine, int flow_number, sim_ps until_ps);

static sim_ps round_trip_ps(const traffic_pair *pair)
{
    return pair->forward_ps + pair->return_ps;
}

/* ---- Acknowledgements ---- */

static void follow_nic_rate(fluid_engine *engine, const fluid_port *nic)
{
    for (int s = 0; s < nic->seats.count; s++) {
        const int flow = nic->seats.items[s].flow;
        if (engine->flows[flow].mode == FLOW_STEPPED) {
            LANE(engine, engine->flows[flow].lane, LANE_CEILING) = nic->free_rate;
        } else if (engine->flows[flow].mode == FLOW_COASTING) {
            coast_to(engine, flow, engine->now_ps);
            plan_coasting(engine, flow);
        }
    }
}

/* Takes the bandwidth of the flow's acknowledgements from the ports that run against its route. */
static void book_rate(fluid_engine *engine, int flow_number, double rate)
{
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    const double change = rate - engine->flows[flow_number].booked_rate;
    if (change == 0 || (rate > 0 && fabs(change) < REBOOK_SHARE * pair->sender.line_rate))
        return;
    engine->flows[flow_number].booked_rate = rate;
    engine->is_calm = false;
    const double ack_share = SIM_ACK_BYTES / sim_packet_bytes(engine->network);
    for (int hop = 0; hop < pair->route->hop_count; hop++) {
        const int port = pair->route->ports[hop];
        fluid_port *against = &engine->ports[sim_reverse(port)];
        const double line_rate = engine->network->ports[port].bytes_per_ps;
        engine->ports[port].booked_rate += change;
        const double free_rate =
            line_rate - ack_share * clamped(engine->ports[port].booked_rate, 0, line_rate);
        if (free_rate == against->free_rate)
            continue;
        against->free_rate = free_rate;
        if (against->rank == 0)
            follow_nic_rate(engine, against);
    }
}

void fluid_rebook_lanes(fluid_engine *engine)
{
    for (int lane = 0; lane < engine->lane_count; lane++)
        if (engine->flows[engine->lane_flows[lane]].since_ps <= engine->step_from_ps)
            book_rate(engine, engine->lane_flows[lane], LANE(engine, lane, LANE_ARRIVAL_RATE));
}

/* ---- Lanes ---- */

static void copy_pair_to_lane(fluid_engine *engine, const traffic_pair *pair, int lane)
{
    LANE(engine, lane, LANE_RATE) = pair->sender.rate;
    LANE(engine, lane, LANE_DUE_PS) = (double)traffic_sender_due_ps(engine->traffic, pair);
    LANE(engine, lane, LANE_POSTED) = pair->posted_bytes;
    LANE(engine, lane, LANE_MESSAGE_END) = traffic_message_end_bytes(engine->traffic, pair);
    LANE(engine, lane, LANE_COUNTER_END) = pair->sender.increase_at_bytes;
}

static void copy_lane_to_pair(const fluid_engine *engine, int lane, traffic_pair *pair)
{
    pair->sender.sent_bytes = LANE(engine, lane, LANE_SENT);
    pair->delivered_bytes = LANE(engine, lane, LANE_DELIVERED);
}

static parcel *lane_cell(const fluid_engine *engine, int lane, int segment)
{
    return &engine->cells[(size_t)segment * (size_t)engine->lane_capacity + (size_t)lane];
}

static void point_seats_at_lane(fluid_engine *engine, int flow_number, int lane)
{
    fluid_flow *flow = &engine->flows[flow_number];
    const sim_route *route = engine->traffic->pairs[flow_number].route;
    flow->lane = lane;
    engine->lane_flows[lane] = flow_number;
    for (int hop = 0, segment = 0; hop < route->hop_count; hop++) {
        fluid_port *port = &engine->ports[route->ports[hop]];
        segment += hop > 0 && port->rank <= engine->ports[route->ports[hop - 1]].rank;
        port->seats.items[flow->seats[hop]].cell = lane_cell(engine, lane, segment);
    }
}

/* A lane that sends nothing and never needs attention. */
static void clear_lane(fluid_engine *engine, int lane)
{
    for (int field = 0; field < LANE_FIELD_COUNT; field++)
        LANE(engine, lane, field) = 0;
    LANE(engine, lane, LANE_DUE_PS) = LANE(engine, lane, LANE_MESSAGE_END) = INFINITY;
    LANE(engine, lane, LANE_COUNTER_END) = INFINITY;
    LANE(engine, lane, LANE_ROUND_TRIP_PS) = 1;
    for (int segment = 0; segment < engine->segment_count; segment++)
        *lane_cell(engine, lane, segment) = (parcel){0};
}

static void take_lane(fluid_engine *engine, int flow_number)
{
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    const int lane = engine->lane_count++;
    if (lane % BLOCK_LANES == 0)
        for (int i = 0; i < BLOCK_LANES; i++)
            clear_lane(engine, lane + i);
    engine->flows[flow_number].mode = FLOW_STEPPED;
    engine->is_calm = false;
    point_seats_at_lane(engine, flow_number, lane);
    copy_pair_to_lane(engine, pair, lane);
    LANE(engine, lane, LANE_DUE_PS) = 0; /* its first step may be a part of one */
    LANE(engine, lane, LANE_SENT) = pair->sender.sent_bytes;
    LANE(engine, lane, LANE_DELIVERED) = pair->delivered_bytes;
    LANE(engine, lane, LANE_CEILING) = engine->ports[pair->route->ports[0]].free_rate;
    LANE(engine, lane, LANE_ROUND_TRIP_PS) = (double)round_trip_ps(pair);
    LANE(engine, lane, LANE_UNTIL_MARK) =
        sim_packet_bytes(engine->network) * random_exponential(&engine->random);
}

/* The last lane fills the hole, so that the kernel's range stays dense. */
static void leave_lane(fluid_engine *engine, int flow_number)
{
    const int lane = engine->flows[flow_number].lane, last = --engine->lane_count;
    copy_lane_to_pair(engine, lane, &engine->traffic->pairs[flow_number]);
    if (lane != last) {
        for (int field = 0; field < LANE_FIELD_COUNT; field++)
            LANE(engine, lane, field) = LANE(engine, last, field);
        for (int segment = 0; segment < engine->segment_count; segment++)
            *lane_cell(engine, lane, segment) = *lane_cell(engine, last, segment);
        point_seats_at_lane(engine, engine->lane_flows[last], lane);
    }
    clear_lane(engine, last);
    engine->is_calm = false;
}

/* The bytes that the sender may put out in the step under way, which holds a CNP, a timer or its start. */
double fluid_run_lane_sender(fluid_engine *engine, int lane)
{
    const int flow = engine->lane_flows[lane];
    traffic_pair *pair = &engine->traffic->pairs[flow];
    const sim_ps from_ps = sim_later(engine->step_from_ps, engine->flows[flow].since_ps);
    pair->sender.sent_bytes = LANE(engine, lane, LANE_SENT);
    const double bytes = traffic_run_sender(engine->traffic, pair, from_ps, engine->now_ps);
    copy_pair_to_lane(engine, pair, lane);
    engine->is_calm = false;
    return bytes;
}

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
    (void)traffic_run_sender(engine->traffic, pair, now_ps, now_ps);
    flow->since_ps = now_ps;
    flow->watched_ports = 0;
    for (int hop = 0; hop < pair->route->hop_count; hop++)
        if (!fluid_take_seat(engine, flow_number, hop, now_ps))
            return;
    review_route(engine, pair->route);
    book_rate(engine, flow_number, pair->sender.rate);
    if (flow->watched_ports > 0 || pair->delivered_bytes < pair->sender.sent_bytes) {
        take_lane(engine, flow_number);
    } else {
        flow->mode = FLOW_COASTING;
        plan_coasting(engine, flow_number);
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

static void leave(fluid_engine *engine, int flow_number)
{
    const sim_route *route = engine->traffic->pairs[flow_number].route;
    if (engine->flows[flow_number].mode == FLOW_STEPPED)
        leave_lane(engine, flow_number);
    engine->flows[flow_number].mode = FLOW_IDLE;
    for (int hop = 0; hop < route->hop_count; hop++)
        fluid_leave_seat(engine, flow_number, hop);
    book_rate(engine, flow_number, 0);
    review_route(engine, route);
}

/* ---- Coasting ---- */

/* Up to its next event a coasting flow keeps one pace, and delivers what it sends. */
static void coast_to(fluid_engine *engine, int flow_number, sim_ps until_ps)
{
    fluid_flow *flow = &engine->flows[flow_number];
    traffic_pair *pair = &engine->traffic->pairs[flow_number];
    if (until_ps <= flow->since_ps)
        return;
    const double bytes = lesser(on_grid(flow->pace * (double)(until_ps - flow->since_ps)),
                                pair->posted_bytes - pair->delivered_bytes);
    pair->sender.sent_bytes = pair->delivered_bytes += bytes;
    engine->traffic->delivered_bytes += bytes;
    flow->since_ps = until_ps;
}

static void plan_coasting(fluid_engine *engine, int flow_number)
{
    sim_traffic *traffic = engine->traffic;
    fluid_flow *flow = &engine->flows[flow_number];
    const traffic_pair *pair = &traffic->pairs[flow_number];
    flow->pace = lesser(lesser(pair->sender.rate, engine->ports[pair->route->ports[0]].free_rate),
                        traffic->setup->window_bytes / (double)round_trip_ps(pair));
    const double end_bytes = lesser(traffic_message_end_bytes(traffic, pair), pair->sender.increase_at_bytes);
    const double sending_ps = clamped(ceil((end_bytes - pair->delivered_bytes) / flow->pace), 0, 0x1p60);
    flow->due_ps = sim_earlier(flow->since_ps + (sim_ps)sending_ps, traffic_sender_due_ps(traffic, pair));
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
    coast_to(engine, flow_number, event.at_ps);
    dcqcn_count_bytes(&pair->sender, &traffic->setup->rules);
    (void)traffic_run_sender(traffic, pair, event.at_ps, event.at_ps);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, event.at_ps + round_trip_ps(pair));
    if (!pair->messages.first) {
        leave(engine, flow_number);
        return;
    }
    book_rate(engine, flow_number, pair->sender.rate);
    plan_coasting(engine, flow_number);
}

void fluid_flow_count_watched(fluid_engine *engine, int flow_number, int change)
{
    fluid_flow *flow = &engine->flows[flow_number];
    flow->watched_ports += change;
    if (flow->mode == FLOW_COASTING) {
        coast_to(engine, flow_number, engine->now_ps);
        take_lane(engine, flow_number);
    } else if (flow->mode == FLOW_STEPPED && flow->watched_ports == 0 &&
               LANE(engine, flow->lane, LANE_SENT) == LANE(engine, flow->lane, LANE_DELIVERED) &&
               !fluid_lane_is_eventful(engine, flow->lane)) {
        leave_lane(engine, flow_number);
        flow->mode = FLOW_COASTING;
        flow->since_ps = sim_later(flow->since_ps, engine->now_ps);
        plan_coasting(engine, flow_number);
    }
}

/* ---- After a step ---- */

/* Turns the step's marked bytes into marked packets. With a share p of packets marked, the gap between two,
 * counted in marked bytes, has mean one packet: fixed when p is 1, and exponential as p nears 0. */
static void draw_marks(fluid_engine *engine, traffic_pair *pair, int lane)
{
    const dcqcn_rules *rules = &engine->traffic->setup->rules;
    const double packet_bytes = sim_packet_bytes(engine->network);
    const double marked_rate = LANE(engine, lane, LANE_MARKED_RATE);
    const double share = lesser(marked_rate / LANE(engine, lane, LANE_ARRIVAL_RATE), 1);
    const sim_ps period_ps =
        sim_later(sim_earlier(rules->alpha_period_ps, rules->cut_period_ps), rules->cnp_gap_ps);
    const double period_bytes = marked_rate * (double)period_ps;

    double until_mark = LANE(engine, lane, LANE_UNTIL_MARK);
    while (until_mark < 0) {
        const sim_ps at_ps = engine->now_ps + (sim_ps)greater(until_mark / marked_rate, -engine->step_ps);
        traffic_see_mark(engine->traffic, pair, at_ps + pair->forward_ps, engine->now_ps);
        if (period_bytes >= DENSE_MARKS * packet_bytes)
            until_mark = lesser(until_mark + period_bytes, 0);
        else
            until_mark +=
                packet_bytes * (share + (share < 1 ? (1 - share) * random_exponential(&engine->random) : 0));
    }
    LANE(engine, lane, LANE_UNTIL_MARK) = until_mark;
}

/* When, within the step, the oldest message's last byte came. A flow that runs dry fills only a part of the
 * step, so its rate is better known from the step before, or from its sender if it has just begun. */
static sim_ps arrival_ps(const fluid_engine *engine, int flow_number)
{
    const fluid_flow *flow = &engine->flows[flow_number];
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    const double step_rate = LANE(engine, flow->lane, LANE_ARRIVAL_RATE);
    const double surplus_bytes = pair->delivered_bytes - traffic_message_end_bytes(engine->traffic, pair);
    const double bytes = greater(step_rate * engine->step_ps - surplus_bytes, 0);
    const bool is_new = flow->since_ps + engine->base_step_ps > engine->step_from_ps;
    const double rate =
        greater(step_rate, is_new ? pair->sender.rate : LANE(engine, flow->lane, LANE_EARLIER_RATE));
    const sim_ps from_ps = sim_later(engine->step_from_ps, sim_earlier(flow->since_ps, engine->now_ps));
    return sim_earlier(from_ps + (bytes > 0 ? (sim_ps)(bytes / rate) : 0), engine->now_ps);
}

void fluid_flow_attend(fluid_engine *engine, int flow_number)
{
    sim_traffic *traffic = engine->traffic;
    traffic_pair *pair = &traffic->pairs[flow_number];
    const int lane = engine->flows[flow_number].lane;
    copy_lane_to_pair(engine, lane, pair);
    if (LANE(engine, lane, LANE_UNTIL_MARK) < 0)
        draw_marks(engine, pair, lane);
    if (pair->sender.sent_bytes >= pair->sender.increase_at_bytes) {
        dcqcn_count_bytes(&pair->sender, &traffic->setup->rules);
        engine->is_calm = false;
    }
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, arrival_ps(engine, flow_number) + round_trip_ps(pair));
    if (pair->messages.first)
        copy_pair_to_lane(engine, pair, lane);
    else
        leave(engine, flow_number);
}

/* Brings the queue pair up to the present, and lists where its undelivered bytes are. */
void fluid_flow_save(fluid_engine *engine, int flow_number, sim_backlogs *backlogs)
{
    sim_traffic *traffic = engine->traffic;
    const fluid_flow *flow = &engine->flows[flow_number];
    traffic_pair *pair = &traffic->pairs[flow_number];
    if (flow->mode == FLOW_COASTING)
        coast_to(engine, flow_number, engine->now_ps);
    else
        copy_lane_to_pair(engine, flow->lane, pair);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, engine->now_ps + round_trip_ps(pair));

    double unplaced_bytes = pair->sender.sent_bytes - pair->delivered_bytes;
    for (int hop = 1; hop < pair->route->hop_count; hop++) {
        const fluid_port *port = &engine->ports[pair->route->ports[hop]];
        const double bytes = hop + 1 < pair->route->hop_count ? port->seats.items[flow->seats[hop]].held_bytes
                                                              : unplaced_bytes;
        if (bytes > 0)
            (void)LIST_PUSH(traffic->memory, backlogs, (sim_backlog){flow_number, hop, bytes});
        unplaced_bytes -= bytes;
    }
}
