#include "simcore/packet/events.h"

#include "common/units.h"

enum { SLOTS_PER_CHECK = 4096 };

#define HOT static inline __attribute__((always_inline))

HOT void schedule(packet_engine *engine, packet_event kind, packet_port *port, sim_ps at_ps)
{
    wheel_node *event = wheel_new_node(&engine->wheel);
    if (!event)
        return;
    event->kind = (uint8_t)kind;
    event->at_ps = at_ps;
    event->port = &port->self;
    wheel_add(&engine->wheel, event);
}

/* ---- Links ---- */

HOT void deliver(packet_engine *engine, wheel_node *packet, sim_ps at_ps)
{
    sim_traffic *traffic = engine->traffic;
    traffic_pair *pair = &traffic->pairs[packet->pair];
    pair->delivered_bytes += packet->bytes;
    traffic->delivered_bytes += packet->bytes;
    if (packet->is_marked)
        traffic_see_mark(traffic, pair, at_ps, 1, 1);
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, at_ps + pair->return_ps);

    if (engine->has_window) {
        packet->kind = PACKET_ACKED;
        packet->at_ps = at_ps + pair->return_ps;
        wheel_add(&engine->wheel, packet);
    } else {
        wheel_free_node(&engine->wheel, packet);
    }
}

/* The port is free at `now_ps`. The caller gives the packet up. */
HOT void transmit(packet_engine *engine, packet_port *port, wheel_node *packet, sim_ps now_ps)
{
    packet_port *reverse = port->reverse;
    const sim_ps end_ps = now_ps + (packet->bytes == engine->packet_bytes
                                        ? port->full_packet_ps
                                        : port->full_packet_ps * packet->bytes / engine->packet_bytes);
    port->free_at_ps = end_ps + port->ack_debt_ps;
    port->ack_debt_ps = 0;
    reverse->ack_debt_ps += (reverse->free_at_ps > now_ps) * reverse->ack_ps; /* an idle link has the time */

    packet->at_ps = end_ps + port->delay_ps;
    if (*++packet->port)
        wheel_add(&engine->wheel, packet);
    else
        deliver(engine, packet, packet->at_ps);
}

/* ---- PFC ---- */

HOT int64_t shared_use_bytes(int64_t held_bytes)
{
    return held_bytes > SIM_RESERVED_BYTES ? held_bytes - SIM_RESERVED_BYTES : 0;
}

HOT bool is_over_threshold(const packet_port *feeder, int64_t use_bytes)
{
    return (double)use_bytes > feeder->pfc_alpha * (double)*feeder->peer_free_bytes;
}

HOT void change_held(packet_port *feeder, int64_t change_bytes)
{
    *feeder->peer_free_bytes -=
        shared_use_bytes(feeder->held_bytes + change_bytes) - shared_use_bytes(feeder->held_bytes);
    feeder->held_bytes += change_bytes;
}

/* The frame waits for the packet that is on the reverse link, and never overtakes an earlier frame. */
static void call_neighbour(packet_engine *engine, packet_port *feeder, bool pause, sim_ps now_ps)
{
    const packet_port *reverse = feeder->reverse;
    const sim_ps arrival_ps = sim_later(now_ps, reverse->free_at_ps) + reverse->ack_ps + reverse->delay_ps;
    feeder->pause_is_called = pause;
    feeder->frame_ps = sim_later(feeder->frame_ps, arrival_ps);
    schedule(engine, pause ? PORT_HEARS_PAUSE : PORT_HEARS_RESUME, feeder, feeder->frame_ps);
}

/* A real switch drops what overflows the headroom. It is counted and kept: such a run is unfit anyway. */
HOT void admit(packet_engine *engine, packet_port *feeder, int64_t bytes, sim_ps now_ps)
{
    const int64_t use_bytes = shared_use_bytes(feeder->held_bytes + bytes);
    if (use_bytes == 0 || !is_over_threshold(feeder, use_bytes)) {
        change_held(feeder, bytes);
        return;
    }
    feeder->headroom_bytes += bytes;
    if ((double)feeder->headroom_bytes > feeder->link->headroom_bytes)
        feeder->counters->overflow_bytes += (double)bytes;
    if (!feeder->pause_is_called)
        call_neighbour(engine, feeder, true, now_ps);
}

HOT void release(packet_engine *engine, packet_port *feeder, int64_t bytes, sim_ps now_ps)
{
    if (!feeder->pause_is_called) {
        change_held(feeder, -bytes);
        return;
    }
    const int64_t from_headroom = feeder->headroom_bytes < bytes ? feeder->headroom_bytes : bytes;
    feeder->headroom_bytes -= from_headroom;
    change_held(feeder, from_headroom - bytes);
    const int64_t use_bytes = shared_use_bytes(feeder->held_bytes);
    if (feeder->headroom_bytes == 0 &&
        (use_bytes == 0 || !is_over_threshold(feeder, use_bytes + SIM_RESUME_GAP_BYTES)))
        call_neighbour(engine, feeder, false, now_ps);
}

/* ---- Queues ---- */

HOT void wake_when_free(packet_engine *engine, packet_port *port, sim_ps now_ps)
{
    if (port->has_free_event || port->is_paused)
        return;
    port->has_free_event = true;
    port->free_event.at_ps = sim_later(port->free_at_ps, now_ps);
    wheel_add(&engine->wheel, &port->free_event);
}

HOT void enqueue(packet_engine *engine, packet_port *port, wheel_node *packet)
{
    chain_append(&port->queue, packet);
    port->queue_bytes += packet->bytes;
    port->counters->peak_queue_bytes = greater(port->counters->peak_queue_bytes, (double)port->queue_bytes);
    wake_when_free(engine, port, packet->at_ps);
}

static sim_ps clearing_ps(const packet_engine *engine, const packet_port *port, sim_ps now_ps)
{
    return sim_later(port->free_at_ps - now_ps, 0) +
           port->full_packet_ps * (port->queue_bytes + engine->packet_bytes) / engine->packet_bytes;
}

/* Of the strands that come in by the same link, the packet follows the one whose port would send it first. */
static void adapt(const packet_engine *engine, wheel_node *packet)
{
    const sim_route *own = engine->flows[packet->pair].path;
    const packet_flow *strands = &engine->flows[own->first_strand];
    sim_ps best_ps = clearing_ps(engine, *packet->port, packet->at_ps);
    const int hop = packet_hop(engine, packet);
    for (const packet_flow *each = strands; hop + 1 < own->hop_count && each < strands + own->strand_count;
         each++) {
        if (each->route[hop - 1] != packet->port[-1])
            continue;
        const sim_ps port_ps = clearing_ps(engine, each->route[hop], packet->at_ps);
        if (port_ps < best_ps) {
            best_ps = port_ps;
            packet->port = each->route + hop;
        }
    }
}

HOT void arrive(packet_engine *engine, wheel_node *packet)
{
    if (engine->is_adaptive)
        adapt(engine, packet);
    packet_port *port = *packet->port;
    if (!port->queue.first && port->free_at_ps <= packet->at_ps && !port->is_paused) {
        transmit(engine, port, packet, packet->at_ps);
    } else {
        enqueue(engine, port, packet);
        admit(engine, packet->port[-1], packet->bytes, packet->at_ps);
    }
}

void packet_restore(packet_engine *engine, wheel_node *packet)
{
    enqueue(engine, *packet->port, packet);
    change_held(packet->port[-1], packet->bytes);
}

HOT void dequeue(packet_engine *engine, packet_port *port, sim_ps free_ps)
{
    port->has_free_event = false;
    if (port->is_paused)
        return;
    wheel_node *packet = port->queue.first;
    const sim_ps now_ps = sim_later(free_ps, packet->at_ps);
    port->queue.first = packet->next;
    port->queue_bytes -= packet->bytes;
    port->counters->queue_byte_ps += (double)packet->bytes * (double)(now_ps - packet->at_ps);
    if ((double)port->queue_bytes > port->marking.kmin_bytes) {
        const bool marks =
            random_unit(&engine->random) < dcqcn_mark_probability(&port->marking, (double)port->queue_bytes);
        port->counters->signals[SIM_MARKED_PACKETS] += marks & !packet->is_marked;
        packet->is_marked |= marks;
    }
    release(engine, packet->port[-1], packet->bytes, now_ps);
    transmit(engine, port, packet, now_ps);
    if (port->queue.first)
        wake_when_free(engine, port, now_ps);
    else
        chain_clear(&port->queue);
}

/* ---- NICs ---- */

HOT void wake_nic(packet_engine *engine, packet_port *port, sim_ps at_ps)
{
    at_ps = sim_later(at_ps, port->free_at_ps);
    if (at_ps < port->wake_ps) {
        port->wake_ps = at_ps;
        schedule(engine, NIC_WAKES, port, at_ps);
    }
}

/* A newcomer goes last in the round. */
void packet_start(void *state, int pair, sim_ps now_ps)
{
    packet_engine *engine = state;
    packet_flow *flow = &engine->flows[pair];
    packet_port *port = flow->route[0];
    if (flow->next_in_ring)
        return;
    if (flow->pair->is_renewed)
        flow->ready_ps = flow->paced_ps = now_ps;
    flow->pair->is_renewed = false;
    if (flow->path != flow->pair->route)
        packet_follow_path(engine, flow);
    flow->next_in_ring = port->turn ? port->turn->next_in_ring : flow;
    if (port->turn)
        port->turn->next_in_ring = flow;
    port->turn = flow;
    wake_nic(engine, port, now_ps);
}

/* The wake-up event becomes the packet. */
HOT void send_packet(packet_engine *engine, packet_flow *flow, wheel_node *packet, sim_ps now_ps)
{
    traffic_pair *pair = flow->pair;
    dcqcn_sender *sender = &pair->sender;
    if (traffic_sender_due_ps(engine->traffic, pair) <= now_ps)
        (void)traffic_run_sender(engine->traffic, pair, now_ps, now_ps);
    const double bytes = lesser(engine->packet_bytes, pair->posted_bytes - sender->sent_bytes);
    sender->sent_bytes += bytes;
    if (sender->sent_bytes >= sender->increase_at_bytes)
        dcqcn_count_bytes(sender, pair->rules);
    flow->paced_ps = dcqcn_gap_end_ps(sender, pair->rules, now_ps, bytes);
    flow->unacked_bytes += bytes;
    flow->ready_ps = flow->unacked_bytes < pair->window_bytes ? flow->paced_ps : SIM_NEVER;

    packet->port = flow->route;
    packet->pair = (int)(flow - engine->flows);
    packet->bytes = (uint16_t)bytes;
    packet->kind = PACKET_ARRIVES;
    packet->is_marked = false;
    transmit(engine, flow->route[0], packet, now_ps);
}

/* The flow before the first one in the round that is ready by `at_ps`, or else before the soonest. */
HOT packet_flow *before_next_sender(const packet_port *port, sim_ps at_ps)
{
    packet_flow *best = port->turn;
    for (packet_flow *before = best->next_in_ring;
         before != port->turn && best->next_in_ring->ready_ps > at_ps; before = before->next_in_ring)
        best = before->next_in_ring->ready_ps < best->next_in_ring->ready_ps ? before : best;
    return best;
}

HOT void serve_nic(packet_engine *engine, packet_port *port, wheel_node *event)
{
    const sim_ps now_ps = event->at_ps;
    const bool is_current = port->wake_ps == now_ps;
    if (is_current)
        port->wake_ps = SIM_NEVER;
    if (!is_current || port->is_paused || !port->turn) {
        wheel_free_node(&engine->wheel, event);
        return;
    }

    packet_flow *before = before_next_sender(port, now_ps), *flow = before->next_in_ring;
    if (flow->ready_ps > now_ps) {
        wheel_free_node(&engine->wheel, event);
        wake_nic(engine, port, flow->ready_ps);
        return;
    }
    send_packet(engine, flow, event, now_ps);
    port->turn = flow;
    if (flow->pair->sender.sent_bytes == flow->pair->posted_bytes) {
        before->next_in_ring = flow->next_in_ring;
        flow->next_in_ring = NULL;
        port->turn = before == flow ? NULL : before;
    }
    if (port->turn)
        wake_nic(engine, port, before_next_sender(port, port->free_at_ps)->next_in_ring->ready_ps);
}

/* ---- The loop ---- */

static void run_rare_event(packet_engine *engine, wheel_node *node)
{
    const wheel_node event = *node;
    packet_port *port = *event.port;
    wheel_free_node(&engine->wheel, node);
    if (event.kind == PACKET_ACKED) {
        packet_flow *flow = &engine->flows[event.pair];
        flow->unacked_bytes -= event.bytes;
        if (flow->ready_ps == SIM_NEVER && flow->unacked_bytes < flow->pair->window_bytes) {
            flow->ready_ps = flow->paced_ps;
            wake_nic(engine, flow->route[0], event.at_ps);
        }
    } else if (event.kind == PORT_HEARS_PAUSE) {
        port->is_paused = true;
        port->paused_at_ps = event.at_ps;
        port->counters->signals[SIM_PAUSES_RECEIVED]++;
    } else {
        port->is_paused = false;
        port->counters->paused_ps += (double)(event.at_ps - port->paused_at_ps);
        port->free_at_ps = sim_later(port->free_at_ps, event.at_ps);
        if (port->turn)
            wake_nic(engine, port, event.at_ps);
        if (port->queue.first)
            wake_when_free(engine, port, event.at_ps);
    }
}

static sim_ps slot_start_ps(const packet_engine *engine)
{
    return engine->wheel.slot << engine->wheel.slot_bits;
}

/* With no event left, a port that still holds packets will never send them. */
static status check_for_deadlock(const packet_engine *engine, message *why)
{
    for (int p = 0; p < engine->setup->network->port_count; p++)
        if (engine->ports[p].queue.first)
            return traffic_deadlock(engine->traffic, p, slot_start_ps(engine), why);
    return STATUS_OK;
}

status packet_advance(void *state, sim_ps *stopped_ps, message *why)
{
    packet_engine *engine = state;
    sim_traffic *traffic = engine->traffic;
    for (unsigned turns = 1; traffic->delivered_bytes < traffic->stop_bytes; turns++) {
        if (turns % SLOTS_PER_CHECK == 0)
            TRY(traffic_check(traffic, why));
        traffic_pass_time(traffic, slot_start_ps(engine));
        const sim_ps until_ps = sim_agenda_next_ps(&traffic->agenda);
        wheel_node *event = wheel_take_slot(&engine->wheel, until_ps);
        if (!event)
            return until_ps == SIM_NEVER && !traffic->memory->exhausted ? check_for_deadlock(engine, why)
                                                                        : STATUS_OK;
        for (wheel_node *next; event; event = next) {
            next = event->next;
            if (event->kind == PACKET_ARRIVES)
                arrive(engine, event);
            else if (event->kind == PORT_IS_FREE)
                dequeue(engine, *event->port, sim_later(event->at_ps, (*event->port)->free_at_ps));
            else if (event->kind == NIC_WAKES)
                serve_nic(engine, *event->port, event);
            else
                run_rare_event(engine, event);
        }
    }
    *stopped_ps = slot_start_ps(engine);
    return STATUS_OK;
}
