/* The lanes of stepped flows: taking one, giving it back, and keeping it in step with its queue pair. */
#include "simcore/fluid/state.h"

#include "common/units.h"

#include <math.h>

/* A flow is brief for this many times the most by which a base step can make it late. */
enum { BRIEF_STEPS = 24 };

/* A step holds at most this part of a short message, or one packet. */
enum { MESSAGE_PARTS = 8 };

void fluid_copy_pair_to_lane(fluid_engine *engine, const traffic_pair *pair, int lane)
{
    LANE(engine, lane, LANE_RATE) = fluid_steady_rate(engine, engine->lane_flows[lane]);
    LANE(engine, lane, LANE_DUE_PS) = (double)fluid_sender_due_ps(engine, engine->lane_flows[lane]);
    LANE(engine, lane, LANE_POSTED) = pair->posted_bytes;
    LANE(engine, lane, LANE_MESSAGE_END) = traffic_message_end_bytes(engine->traffic, pair);
    LANE(engine, lane, LANE_COUNTER_END) = pair->sender.increase_at_bytes;
    LANE(engine, lane, LANE_WINDOW) = pair->window_bytes;
}

void fluid_copy_lane_to_pair(const fluid_engine *engine, int lane, traffic_pair *pair)
{
    pair->sender.sent_bytes = LANE(engine, lane, LANE_SENT);
    pair->delivered_bytes = LANE(engine, lane, LANE_DELIVERED);
}

static parcel *lane_cell(const fluid_engine *engine, int lane, int segment)
{
    return &engine->cells[(size_t)segment * (size_t)engine->lane_capacity + (size_t)lane];
}

static void point_entries_at_lane(fluid_engine *engine, int flow_number, int lane)
{
    fluid_flow *flow = &engine->flows[flow_number];
    const sim_route *route = engine->traffic->pairs[flow_number].route;
    flow->lane = lane;
    engine->lane_flows[lane] = flow_number;
    for (int hop = 0, segment = 0; hop < route->hop_count; hop++) {
        fluid_port *port = &engine->ports[route->ports[hop]];
        segment += hop > 0 && port->rank <= engine->ports[route->ports[hop - 1]].rank;
        port->entries.items[flow->entries[hop]].cell = lane_cell(engine, lane, segment);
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

static void set_short(fluid_engine *engine, int flow, bool is_short)
{
    engine->short_count += is_short - engine->flows[flow].is_short;
    engine->flows[flow].is_short = is_short;
}

/* A step mixes all that is sent in it, so one that held whole messages would hide their collisions and their
 * order. A flow that shares its NIC sends so much less in each. */
void fluid_size_up_message(fluid_engine *engine, int lane)
{
    const int flow = engine->lane_flows[lane];
    const traffic_pair *pair = &engine->traffic->pairs[flow];
    const double message_bytes = LANE(engine, lane, LANE_MESSAGE_END) - pair->completed_bytes;
    const double part_bytes = greater(message_bytes / MESSAGE_PARTS, sim_packet_bytes(engine->network));
    const double flows_per_nic = greater((double)engine->lane_count / greater(engine->busy_nic_count, 1), 1);
    const double rate = lesser(pair->sender.rate, pair->sender.line_rate / flows_per_nic);
    const double step_ps =
        lesser(ENDING_ROUND_TRIPS * (double)traffic_round_trip_ps(pair), part_bytes / rate);
    const double lateness_ps =
        (double)engine->base_step_ps - lesser(step_ps, ENDING_ROUND_TRIPS * (double)engine->short_step_ps);
    set_short(engine, flow, step_ps < (double)traffic_round_trip_ps(pair));
    LANE(engine, lane, LANE_ENDING_STEP_PS) = step_ps;
    LANE(engine, lane, LANE_BRIEF_UNTIL_PS) =
        (double)engine->flows[flow].since_ps + BRIEF_STEPS * lateness_ps;
}

/* The kernel's look ahead, for a message that has just come to the front. */
void fluid_expect_end(fluid_engine *engine, int lane, double rate)
{
    const double to_deliver = LANE(engine, lane, LANE_MESSAGE_END) - LANE(engine, lane, LANE_DELIVERED);
    const double step_ps = LANE(engine, lane, LANE_ENDING_STEP_PS);
    if (LANE(engine, lane, LANE_BRIEF_UNTIL_PS) > (double)engine->now_ps &&
        to_deliver < rate * ((double)engine->base_step_ps - step_ps))
        engine->ending_step_ps = lesser(engine->ending_step_ps, step_ps);
}

void fluid_take_lane(fluid_engine *engine, int flow_number)
{
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    const int lane = engine->lane_count++;
    if (lane % BLOCK_LANES == 0)
        for (int i = 0; i < BLOCK_LANES; i++)
            clear_lane(engine, lane + i);
    engine->flows[flow_number].mode = FLOW_STEPPED;
    engine->is_calm = false;
    engine->lanes_changed_ps = engine->now_ps;
    point_entries_at_lane(engine, flow_number, lane);
    fluid_copy_pair_to_lane(engine, pair, lane);
    LANE(engine, lane, LANE_DUE_PS) = 0; /* its first step may be a part of one */
    LANE(engine, lane, LANE_SENT) = pair->sender.sent_bytes;
    LANE(engine, lane, LANE_DELIVERED) = pair->delivered_bytes;
    LANE(engine, lane, LANE_CEILING) = fluid_ceiling_rate(&engine->ports[pair->route->ports[0]]);
    LANE(engine, lane, LANE_ROUND_TRIP_PS) = (double)traffic_round_trip_ps(pair);
    LANE(engine, lane, LANE_UNTIL_MARK) =
        sim_packet_bytes(engine->network) * random_exponential(&engine->random);
    fluid_size_up_message(engine, lane);
    fluid_expect_end(engine, lane, pair->sender.rate);
}

/* The last lane fills the hole, so that the kernel's range stays dense. */
void fluid_leave_lane(fluid_engine *engine, int flow_number)
{
    const int lane = engine->flows[flow_number].lane, last = --engine->lane_count;
    fluid_copy_lane_to_pair(engine, lane, &engine->traffic->pairs[flow_number]);
    set_short(engine, flow_number, false);
    if (lane != last) {
        for (int field = 0; field < LANE_FIELD_COUNT; field++)
            LANE(engine, lane, field) = LANE(engine, last, field);
        for (int segment = 0; segment < engine->segment_count; segment++)
            *lane_cell(engine, lane, segment) = *lane_cell(engine, last, segment);
        point_entries_at_lane(engine, engine->lane_flows[last], lane);
    }
    clear_lane(engine, last);
    engine->is_calm = false;
    engine->lanes_changed_ps = engine->now_ps;
}

/* Works out the bytes of the lanes whose step holds a CNP, a timer or their start. */
void fluid_run_due_senders(fluid_engine *engine)
{
    for (int i = 0; i < engine->due.count; i++) {
        const int lane = engine->due.items[i], flow = engine->lane_flows[lane];
        traffic_pair *pair = &engine->traffic->pairs[flow];
        if (i + FETCH_AHEAD < engine->due.count)
            fluid_prefetch_flow(engine, engine->lane_flows[engine->due.items[i + FETCH_AHEAD]]);
        const sim_ps from_ps = sim_later(engine->step_from_ps, engine->flows[flow].since_ps);
        pair->sender.sent_bytes = LANE(engine, lane, LANE_SENT);
        LANE(engine, lane, LANE_STEP_SENT) = fluid_run_sender(engine, flow, from_ps, engine->now_ps);
        fluid_copy_pair_to_lane(engine, pair, lane);
    }
    engine->is_calm &= engine->due.count == 0;
}
