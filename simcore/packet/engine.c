/* The packet engine's set-up, main loop and hand-over; state.h describes the method. */
#include "simcore/packet/state.h"

#include "common/units.h"

#include <math.h>

enum { SLOTS_PER_CHECK = 4096, RANDOM_PURPOSE = 0xBAC };

void packet_schedule(packet_engine *engine, packet_event kind, int subject, sim_ps at_ps)
{
    const int node = wheel_new_node(&engine->wheel);
    if (!node)
        return;
    engine->wheel.nodes.items[node] = (wheel_node){.at_ps = at_ps, .subject = subject, .kind = (uint8_t)kind};
    wheel_add(&engine->wheel, node);
}

static void count_pause(packet_engine *engine, int port, sim_ps now_ps)
{
    engine->traffic->result->ports[port].paused_ps +=
        (double)sim_later(now_ps - engine->ports[port].paused_at_ps, 0);
    engine->ports[port].is_paused = false;
}

static void run_event(packet_engine *engine, int node)
{
    const wheel_node event = engine->wheel.nodes.items[node];
    if (event.kind == PACKET_ARRIVES) {
        packet_arrive(engine, node, event.at_ps, true);
        return;
    }
    wheel_free_node(&engine->wheel, node);
    switch ((packet_event)event.kind) {
    case PORT_IS_FREE:
        engine->ports[event.subject].has_free_event = false;
        packet_serve_queue(engine, event.subject, event.at_ps);
        break;
    case NIC_WAKES:
        if (engine->ports[event.subject].wake_ps == event.at_ps)
            packet_nic_send(engine, event.subject, event.at_ps);
        break;
    case PACKET_ACKED:
        if (engine->flows[event.subject].unacked_bytes >= engine->setup->window_bytes)
            packet_nic_wake(engine, engine->traffic->pairs[event.subject].route->ports[0], event.at_ps);
        engine->flows[event.subject].unacked_bytes -= event.bytes;
        break;
    case PORT_HEARS_PAUSE:
        engine->ports[event.subject].is_paused = true;
        engine->ports[event.subject].paused_at_ps = event.at_ps;
        break;
    case PORT_HEARS_RESUME:
        count_pause(engine, event.subject, event.at_ps);
        packet_nic_wake(engine, event.subject, event.at_ps);
        packet_serve_queue(engine, event.subject, event.at_ps);
        break;
    case PACKET_ARRIVES:
        break;
    }
}

/* With no event left, a port that still holds packets will never send them. */
static status check_for_deadlock(const packet_engine *engine, message *why)
{
    for (int p = 0; p < engine->setup->network->port_count; p++)
        if (engine->ports[p].queue.first)
            return traffic_deadlock(engine->traffic, p, engine->now_ps, why);
    return STATUS_OK;
}

static status advance(void *state, sim_ps *stopped_ps, message *why)
{
    packet_engine *engine = state;
    sim_traffic *traffic = engine->traffic;
    for (unsigned turns = 1; traffic->delivered_bytes < traffic->stop_bytes; turns++) {
        if (turns % SLOTS_PER_CHECK == 0 || traffic->memory->exhausted)
            TRY(traffic_check(traffic, why));
        const sim_ps until_ps = sim_agenda_next_ps(&traffic->agenda);
        if (!wheel_turn(&engine->wheel, until_ps))
            return until_ps == SIM_NEVER ? check_for_deadlock(engine, why) : STATUS_OK;
        engine->now_ps = engine->wheel.slot << WHEEL_SLOT_BITS;
        for (int node; (node = wheel_take(&engine->wheel)) != 0; traffic->result->work_count++)
            run_event(engine, node);
    }
    *stopped_ps = engine->now_ps;
    return STATUS_OK;
}

static void start(void *state, int pair, sim_ps now_ps)
{
    packet_nic_add(state, pair, now_ps);
}

/* ---- Hand-over ---- */

static void save_packet(packet_engine *engine, const wheel_node *packet, sim_backlogs *backlogs)
{
    if (packet->kind == PACKET_ARRIVES)
        (void)LIST_PUSH(engine->traffic->memory, backlogs,
                        (sim_backlog){packet->subject, packet->hop, packet->bytes});
}

/* Packets on links count as queued at the switch that they are about to reach. */
static void save(void *state, sim_ps now_ps, sim_backlogs *backlogs)
{
    packet_engine *engine = state;
    event_wheel *wheel = &engine->wheel;
    for (int p = 0; p < engine->setup->network->port_count; p++) {
        if (engine->ports[p].is_paused)
            count_pause(engine, p, now_ps);
        for (int node = engine->ports[p].queue.first; node; node = wheel->nodes.items[node].next) {
            packet_count_wait(engine, p, &wheel->nodes.items[node], now_ps);
            save_packet(engine, &wheel->nodes.items[node], backlogs);
        }
    }
    while (wheel_turn(wheel, SIM_NEVER))
        for (int node; (node = wheel_take(wheel)) != 0;)
            save_packet(engine, &wheel->nodes.items[node], backlogs);
}

/* Packets are whole bytes. The fractions that a fluid leaves in queues count as not yet sent, and so does
 * the fraction that it has delivered. */
static void round_down(sim_traffic *traffic, const sim_backlogs *backlogs)
{
    for (traffic_pair *pair = traffic->pairs; pair < traffic->pairs + traffic->setup->route_count; pair++) {
        traffic->delivered_bytes -= pair->delivered_bytes - floor(pair->delivered_bytes);
        pair->sender.sent_bytes = pair->delivered_bytes = floor(pair->delivered_bytes);
    }
    for (int i = 0; i < backlogs->count; i++)
        traffic->pairs[backlogs->items[i].pair].sender.sent_bytes += floor(backlogs->items[i].bytes);
}

/* Cuts the backlogs into packets and queues them evenly mixed, by sorting on their place in the backlog. */
static void load_backlogs(packet_engine *engine, sim_ps now_ps, const sim_backlogs *backlogs)
{
    arena *memory = engine->traffic->memory;
    sim_agenda mixed = {0};
    for (const sim_backlog *backlog = backlogs->items; backlog < backlogs->items + backlogs->count;
         backlog++) {
        const double total = floor(backlog->bytes);
        const int count = (int)ceil(total / engine->packet_bytes);
        engine->flows[backlog->pair].unacked_bytes += total;
        for (int i = 0, node; i < count && (node = wheel_new_node(&engine->wheel)) != 0; i++) {
            engine->wheel.nodes.items[node] =
                (wheel_node){.at_ps = now_ps,
                             .bytes = (float)lesser(engine->packet_bytes, total - i * engine->packet_bytes),
                             .subject = backlog->pair,
                             .kind = PACKET_ARRIVES,
                             .hop = (uint8_t)backlog->hop};
            sim_agenda_add(&mixed, memory, (sim_ps)((i + 0.5) / count * 0x1p40), 0, node);
        }
    }
    while (mixed.heap.count > 0)
        packet_arrive(engine, (int)sim_agenda_take(&mixed).subject, now_ps, false);
}

static void *load(sim_traffic *traffic, sim_ps now_ps, const sim_backlogs *backlogs)
{
    const sim_setup *setup = traffic->setup;
    arena *memory = traffic->memory;
    packet_engine *engine = ARENA_NEW(memory, packet_engine, 1);
    if (!engine)
        return NULL;
    engine->traffic = traffic;
    engine->setup = setup;
    engine->random = random_open(setup->seed, RANDOM_PURPOSE + (uint64_t)now_ps);
    engine->ports = ARENA_NEW(memory, packet_port, setup->network->port_count);
    engine->flows = ARENA_NEW(memory, packet_flow, setup->route_count);
    engine->shared_bytes = ARENA_NEW(memory, double, setup->network->node_count);
    engine->packet_bytes = sim_packet_bytes(setup->network);
    engine->now_ps = now_ps;
    engine->wheel.memory = memory;
    engine->wheel.slot = now_ps >> WHEEL_SLOT_BITS;
    if (memory->exhausted || !LIST_PUSH(memory, &engine->wheel.nodes, (wheel_node){0}))
        return NULL;

    for (int p = 0; p < setup->network->port_count; p++) {
        const sim_port *link = &setup->network->ports[p];
        engine->ports[p] = (packet_port){.ack_ps = (sim_ps)(SIM_ACK_BYTES / link->bytes_per_ps + 0.5),
                                         .ps_per_byte = 1 / link->bytes_per_ps,
                                         .delay_ps = link->delay_ps,
                                         .turn = -1,
                                         .wake_ps = SIM_NEVER};
    }
    round_down(traffic, backlogs);
    load_backlogs(engine, now_ps, backlogs);
    for (int pair = 0; pair < setup->route_count; pair++)
        if (traffic->pairs[pair].sender.sent_bytes < traffic->pairs[pair].posted_bytes)
            packet_nic_add(engine, pair, now_ps);
    return engine;
}

const sim_engine sim_packet_engine = {"packet", load, start, advance, save};
