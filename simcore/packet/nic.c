/* A NIC serves its queue pairs round robin, each paced at its own rate. */
#include "simcore/packet/state.h"

#include "common/units.h"

#include <math.h>

void packet_nic_wake(packet_engine *engine, int port_number, sim_ps at_ps)
{
    packet_port *port = &engine->ports[port_number];
    at_ps = sim_later(at_ps, port->free_at_ps);
    if (at_ps >= port->wake_ps || port->turn < 0)
        return;
    port->wake_ps = at_ps;
    packet_schedule(engine, NIC_WAKES, port_number, at_ps);
}

/* A newcomer goes last in the round. */
void packet_nic_add(packet_engine *engine, int pair, sim_ps now_ps)
{
    const int port_number = engine->traffic->pairs[pair].route->ports[0];
    packet_port *port = &engine->ports[port_number];
    packet_flow *flow = &engine->flows[pair];
    if (flow->is_in_ring)
        return;
    flow->is_in_ring = true;
    flow->next_in_ring = port->turn < 0 ? pair : engine->flows[port->turn].next_in_ring;
    if (port->turn >= 0)
        engine->flows[port->turn].next_in_ring = pair;
    port->turn = pair;
    packet_nic_wake(engine, port_number, now_ps);
}

static sim_ps ready_ps(const packet_engine *engine, const packet_flow *flow)
{
    return flow->unacked_bytes < engine->setup->window_bytes ? flow->next_send_ps : SIM_NEVER;
}

/* Returns whether the pair has more to send. */
static bool send_packet(packet_engine *engine, int port_number, int pair_number, sim_ps now_ps)
{
    sim_traffic *traffic = engine->traffic;
    traffic_pair *pair = &traffic->pairs[pair_number];
    dcqcn_sender *sender = &pair->sender;
    const int packet = wheel_new_node(&engine->wheel);
    if (!packet)
        return false;
    if (traffic_sender_due_ps(traffic, pair) <= now_ps)
        (void)traffic_run_sender(traffic, pair, now_ps, now_ps);

    const double bytes = lesser(engine->packet_bytes, pair->posted_bytes - sender->sent_bytes);
    sender->sent_bytes += bytes;
    if (sender->sent_bytes >= sender->increase_at_bytes)
        dcqcn_count_bytes(sender, &engine->setup->rules);
    engine->flows[pair_number].next_send_ps = now_ps + (sim_ps)(bytes / sender->rate + 0.5);
    engine->flows[pair_number].unacked_bytes += bytes;
    engine->wheel.nodes.items[packet] =
        (wheel_node){.bytes = (float)bytes, .subject = pair_number, .kind = PACKET_ARRIVES};
    packet_transmit(engine, port_number, packet, now_ps);
    return sender->sent_bytes < pair->posted_bytes;
}

/* The pair before the first ready one in the round; or -1, and when one will be ready. */
static int find_ready(const packet_engine *engine, const packet_port *port, sim_ps now_ps, sim_ps *soonest_ps)
{
    *soonest_ps = SIM_NEVER;
    int before = port->turn;
    do {
        const int pair = engine->flows[before].next_in_ring;
        const sim_ps at_ps = ready_ps(engine, &engine->flows[pair]);
        if (at_ps <= now_ps)
            return before;
        *soonest_ps = sim_earlier(*soonest_ps, at_ps);
        before = pair;
    } while (before != port->turn);
    return -1;
}

void packet_nic_send(packet_engine *engine, int port_number, sim_ps now_ps)
{
    packet_port *port = &engine->ports[port_number];
    port->wake_ps = SIM_NEVER;
    if (port->is_paused || port->turn < 0)
        return;

    sim_ps soonest_ps;
    const int before = find_ready(engine, port, now_ps, &soonest_ps);
    if (before >= 0) {
        const int pair = port->turn = engine->flows[before].next_in_ring;
        if (!send_packet(engine, port_number, pair, now_ps)) {
            engine->flows[pair].is_in_ring = false;
            engine->flows[before].next_in_ring = engine->flows[pair].next_in_ring;
            port->turn = before == pair ? -1 : before;
        }
        if (port->turn >= 0 && find_ready(engine, port, port->free_at_ps, &soonest_ps) >= 0)
            soonest_ps = port->free_at_ps;
    }
    packet_nic_wake(engine, port_number, soonest_ps);
}
