/* The packet engine's set-up, and its hand-over to and from a saved state; state.h describes the method. */
#include "simcore/packet/engine.h"

#include "common/units.h"
#include "simcore/packet/events.h"

#include <math.h>

enum { RANDOM_PURPOSE = 0xBAC };

/* ---- Saving ---- */

static void save_packet(packet_engine *engine, const wheel_node *packet, sim_backlogs *backlogs)
{
    const int hop = packet_hop(engine, packet);
    (void)LIST_PUSH(engine->traffic->memory, backlogs, (sim_backlog){packet->pair, hop, packet->bytes});
}

/* A fluid spends no time on links. In the time that the packets on them need to arrive, the queues ahead send
 * about as much, so they count as delivered. Queueing them would invent congestion. */
static void land_packet(sim_traffic *traffic, const wheel_node *packet, sim_ps now_ps)
{
    traffic_pair *pair = &traffic->pairs[packet->pair];
    pair->delivered_bytes += packet->bytes;
    traffic->delivered_bytes += packet->bytes;
    while (traffic_message_arrived(traffic, pair))
        traffic_complete_message(traffic, pair, now_ps + traffic_round_trip_ps(pair));
}

static void save(void *state, sim_ps now_ps, sim_backlogs *backlogs)
{
    packet_engine *engine = state;
    for (packet_port *port = engine->ports; port < engine->ports + engine->setup->network->port_count;
         port++) {
        if (port->is_paused)
            port->counters->paused_ps += (double)sim_later(now_ps - port->paused_at_ps, 0);
        for (const wheel_node *packet = port->queue.first; packet; packet = packet->next) {
            port->counters->queue_byte_ps += packet->bytes * (double)sim_later(now_ps - packet->at_ps, 0);
            save_packet(engine, packet, backlogs);
        }
    }
    for (const wheel_node *event; (event = wheel_take_slot(&engine->wheel, SIM_NEVER)) != NULL;)
        for (; event; event = event->next)
            if (event->kind == PACKET_ARRIVES)
                land_packet(engine->traffic, event, now_ps);
}

/* ---- Loading ---- */

/* Packets are whole bytes. The fractions that a fluid has left in queues, or delivered, are sent again. */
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
    sim_agenda mixed = {0}; /* an event's kind is its packet's size, and its subject the backlog */
    for (int b = 0; b < backlogs->count; b++) {
        const double total = floor(backlogs->items[b].bytes);
        const int count = (int)ceil(total / engine->packet_bytes);
        engine->flows[backlogs->items[b].pair].unacked_bytes += total;
        for (int i = 0; i < count; i++)
            sim_agenda_add(&mixed, memory, (sim_ps)((i + 0.5) / count * 0x1p40),
                           (int)lesser(engine->packet_bytes, total - (double)i * engine->packet_bytes), b);
    }
    for (wheel_node *packet; mixed.heap.count > 0 && (packet = wheel_new_node(&engine->wheel)) != NULL;) {
        const sim_event cut = sim_agenda_take(&mixed);
        const sim_backlog *backlog = &backlogs->items[cut.subject];
        *packet = (wheel_node){.at_ps = now_ps,
                               .port = engine->flows[backlog->pair].route + backlog->hop,
                               .pair = backlog->pair,
                               .bytes = (uint16_t)cut.kind,
                               .kind = PACKET_ARRIVES};
        packet_restore(engine, packet);
    }
}

/* Also opens the wheel, whose slots are shorter than the quickest packet. */
static void make_ports(packet_engine *engine, sim_ps now_ps)
{
    const sim_network *network = engine->setup->network;
    sim_ps quickest_ps = PS_PER_US / 2;
    for (int n = 0; n < network->node_count; n++)
        engine->free_bytes[n] = (int64_t)network->nodes[n].shared_bytes;
    for (int p = 0; p < network->port_count; p++) {
        const sim_port *link = &network->ports[p];
        packet_port *port = &engine->ports[p];
        *port = (packet_port){.full_packet_ps = (sim_ps)(engine->packet_bytes / link->bytes_per_ps + 0.5),
                              .delay_ps = link->delay_ps,
                              .ack_ps = (sim_ps)(SIM_ACK_BYTES / link->bytes_per_ps + 0.5),
                              .reverse = &engine->ports[sim_reverse(p)],
                              .marking = engine->setup->marking[p],
                              .counters = &engine->traffic->result->ports[p],
                              .free_event = {.kind = PORT_IS_FREE, .port = &port->self},
                              .peer_free_bytes = &engine->free_bytes[link->peer],
                              .pfc_alpha = link->pfc_alpha,
                              .wake_ps = SIM_NEVER,
                              .self = port,
                              .link = link};
        chain_clear(&port->queue);
        quickest_ps = sim_earlier(quickest_ps, port->full_packet_ps);
    }
    wheel_open(&engine->wheel, engine->traffic->memory, ilogb((double)quickest_ps), now_ps);
}

static bool make_flows(packet_engine *engine)
{
    for (int f = 0; f < engine->setup->route_count; f++) {
        const sim_route *route = &engine->setup->routes[f];
        packet_flow *flow = &engine->flows[f];
        flow->pair = &engine->traffic->pairs[f];
        flow->route = ARENA_NEW(engine->traffic->memory, packet_port *, route->hop_count + 1);
        if (!flow->route)
            return false;
        packet_follow_path(engine, flow);
    }
    return true;
}

/* Behind a pause, the oldest packet's wait says more than the queue's length. */
static double queue_wait_ps(const void *state, int port_number, sim_ps now_ps)
{
    const packet_port *port = &((const packet_engine *)state)->ports[port_number];
    return port->queue.first ? greater((double)port->queue_bytes / port->link->bytes_per_ps,
                                       (double)(now_ps - port->queue.first->at_ps))
                             : 0;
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
    engine->free_bytes = ARENA_NEW(memory, int64_t, setup->network->node_count);
    engine->packet_bytes = (int)sim_packet_bytes(setup->network);
    engine->has_window = setup->has_windows;
    engine->is_adaptive = setup->balancing.policy == SIM_ADAPTIVE;
    traffic->queue_wait_ps = queue_wait_ps;
    traffic->engine = engine;
    if (memory->exhausted || !make_flows(engine))
        return NULL;

    make_ports(engine, now_ps);
    round_down(traffic, backlogs);
    load_backlogs(engine, now_ps, backlogs);
    for (int pair = 0; pair < setup->route_count; pair++)
        if (traffic->pairs[pair].sender.sent_bytes < traffic->pairs[pair].posted_bytes)
            packet_start(engine, pair, now_ps);
    return engine;
}

static double sent_bytes(const void *state, int pair, sim_ps now_ps)
{
    (void)now_ps;
    return ((const packet_engine *)state)->traffic->pairs[pair].sender.sent_bytes;
}

const sim_engine sim_packet_engine = {"packet", load, packet_start, packet_advance, sent_bytes, save};
