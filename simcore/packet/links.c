/* Packets at switches and on links: FIFO queues, marking at dequeue, and shared-buffer PFC. */
#include "simcore/packet/state.h"

#include "common/units.h"

#include <math.h>

/* ---- Links ---- */

static void deliver(packet_engine *engine, int packet_number, sim_ps at_ps)
{
    sim_traffic *traffic = engine->traffic;
    wheel_node *packet = &engine->wheel.nodes.items[packet_number];
    traffic_pair *pair = &traffic->pairs[packet->subject];
    pair->delivered_bytes += packet->bytes;
    traffic->delivered_bytes += packet->bytes;
    if (packet->is_marked)
        traffic_see_mark(traffic, pair, at_ps, 0);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, at_ps + pair->return_ps);

    if (engine->setup->window_bytes < INFINITY) {
        packet->kind = PACKET_ACKED;
        packet->at_ps = at_ps + pair->return_ps;
        wheel_add(&engine->wheel, packet_number);
    } else {
        wheel_free_node(&engine->wheel, packet_number);
    }
}

void packet_transmit(packet_engine *engine, int port_number, int packet_number, sim_ps now_ps)
{
    packet_port *port = &engine->ports[port_number], *reverse = &engine->ports[sim_reverse(port_number)];
    wheel_node *packet = &engine->wheel.nodes.items[packet_number];
    const sim_ps end_ps =
        sim_later(now_ps, port->free_at_ps) + (sim_ps)(packet->bytes * port->ps_per_byte + 0.5);
    port->free_at_ps = end_ps + port->ack_debt_ps;
    port->ack_debt_ps = 0;
    reverse->ack_debt_ps +=
        reverse->free_at_ps > now_ps ? reverse->ack_ps : 0; /* an idle link has the time */

    packet->at_ps = end_ps + port->delay_ps;
    if (++packet->hop == engine->traffic->pairs[packet->subject].route->hop_count)
        deliver(engine, packet_number, packet->at_ps);
    else
        wheel_add(&engine->wheel, packet_number);
}

/* ---- PFC ---- */

static double shared_use_bytes(const packet_port *feeder)
{
    return greater(feeder->held_bytes - SIM_RESERVED_BYTES, 0);
}

static double threshold_bytes(const packet_engine *engine, const sim_port *link)
{
    return link->pfc_alpha *
           (engine->setup->network->nodes[link->peer].shared_bytes - engine->shared_bytes[link->peer]);
}

static void change_held(packet_engine *engine, const sim_port *link, packet_port *feeder, double change_bytes)
{
    const double earlier_bytes = shared_use_bytes(feeder);
    feeder->held_bytes += change_bytes;
    engine->shared_bytes[link->peer] += shared_use_bytes(feeder) - earlier_bytes;
}

/* The frame waits for the packet that is on the reverse link, and never overtakes an earlier frame. */
static void call_neighbour(packet_engine *engine, int feeder_number, bool pause, sim_ps now_ps)
{
    packet_port *feeder = &engine->ports[feeder_number];
    const packet_port *reverse = &engine->ports[sim_reverse(feeder_number)];
    feeder->pause_is_called = pause;
    feeder->frame_ps = sim_later(feeder->frame_ps, sim_later(now_ps, reverse->free_at_ps) + reverse->ack_ps +
                                                       reverse->delay_ps);
    packet_schedule(engine, pause ? PORT_HEARS_PAUSE : PORT_HEARS_RESUME, feeder_number, feeder->frame_ps);
}

/* A real switch drops what overflows the headroom. It is counted and kept: such a run is unfit anyway. */
static void admit(packet_engine *engine, int feeder_number, double bytes, sim_ps now_ps, bool may_overflow)
{
    const sim_port *link = &engine->setup->network->ports[feeder_number];
    packet_port *feeder = &engine->ports[feeder_number];
    if (feeder->held_bytes + bytes - SIM_RESERVED_BYTES <= greater(threshold_bytes(engine, link), 0) ||
        !may_overflow) {
        change_held(engine, link, feeder, bytes);
    } else {
        feeder->headroom_bytes += bytes;
        if (feeder->headroom_bytes > link->headroom_bytes)
            engine->traffic->result->overflow_bytes += bytes;
    }
    if (!feeder->pause_is_called &&
        (feeder->headroom_bytes > 0 || shared_use_bytes(feeder) > greater(threshold_bytes(engine, link), 0)))
        call_neighbour(engine, feeder_number, true, now_ps);
}

static void release(packet_engine *engine, int feeder_number, double bytes, sim_ps now_ps)
{
    const sim_port *link = &engine->setup->network->ports[feeder_number];
    packet_port *feeder = &engine->ports[feeder_number];
    const double from_headroom = lesser(feeder->headroom_bytes, bytes);
    feeder->headroom_bytes -= from_headroom;
    change_held(engine, link, feeder, from_headroom - bytes);
    const double use_bytes = shared_use_bytes(feeder);
    if (feeder->pause_is_called && feeder->headroom_bytes == 0 &&
        (use_bytes == 0 || use_bytes + SIM_RESUME_GAP_BYTES <= threshold_bytes(engine, link)))
        call_neighbour(engine, feeder_number, false, now_ps);
}

/* ---- Queues ---- */

static void wake_when_free(packet_engine *engine, int port_number, sim_ps now_ps)
{
    packet_port *port = &engine->ports[port_number];
    if (port->has_free_event || port->is_paused)
        return;
    port->has_free_event = true;
    packet_schedule(engine, PORT_IS_FREE, port_number, sim_later(port->free_at_ps, now_ps));
}

void packet_arrive(packet_engine *engine, int packet_number, sim_ps now_ps, bool may_overflow)
{
    const wheel_node *packet = &engine->wheel.nodes.items[packet_number];
    const int *route = engine->traffic->pairs[packet->subject].route->ports;
    const int port_number = route[packet->hop], feeder = route[packet->hop - 1];
    const double bytes = packet->bytes;
    packet_port *port = &engine->ports[port_number];
    if (!port->queue.first && port->free_at_ps <= now_ps && !port->is_paused) {
        packet_transmit(engine, port_number, packet_number, now_ps);
        return;
    }

    sim_port_counters *counters = &engine->traffic->result->ports[port_number];
    wheel_chain_append(engine->wheel.nodes.items, &port->queue, packet_number);
    port->queue_bytes += bytes;
    counters->peak_queue_bytes = greater(counters->peak_queue_bytes, port->queue_bytes);
    admit(engine, feeder, bytes, now_ps, may_overflow);
    wake_when_free(engine, port_number, now_ps);
}

void packet_count_wait(packet_engine *engine, int port, const wheel_node *packet, sim_ps now_ps)
{
    engine->traffic->result->ports[port].queue_byte_ps +=
        packet->bytes * (double)sim_later(now_ps - packet->at_ps, 0);
}

void packet_serve_queue(packet_engine *engine, int port_number, sim_ps now_ps)
{
    packet_port *port = &engine->ports[port_number];
    const int packet_number = port->queue.first;
    if (!packet_number || port->is_paused)
        return;
    if (port->free_at_ps <= now_ps) {
        wheel_node *packet = &engine->wheel.nodes.items[packet_number];
        const int feeder = engine->traffic->pairs[packet->subject].route->ports[packet->hop - 1];
        const double bytes = packet->bytes;
        port->queue.first = packet->next;
        port->queue_bytes -= bytes;
        packet_count_wait(engine, port_number, packet, now_ps);
        const double probability =
            dcqcn_mark_probability(&engine->setup->marking[port_number], port->queue_bytes);
        if (probability > 0)
            packet->is_marked |= random_unit(&engine->random) < probability;
        packet_transmit(engine, port_number, packet_number, now_ps);
        release(engine, feeder, bytes, now_ps);
    }
    if (port->queue.first)
        wake_when_free(engine, port_number, now_ps);
}
