#include "simcore/fluid/entries.h"

#include "simcore/fluid/coasting.h"

/* A feeder counts once, however many flows it brings: together they cannot outrun its link. */
static double own_feed_bps(const fluid_state *state, const fluid_port *port, int feeder)
{
    if (feeder < 0)
        return 0;
    for (int s = 0; s < port->entries.count; s++)
        if (port->entries.items[s].feeder == feeder)
            return 0;
    return state->ports.all[feeder].speed_bps;
}

static bool needs_watching(const fluid_state *state, int port_number)
{
    const fluid_port *port = &state->ports.all[port_number];
    const bool is_nic = port->rank == 0;
    const bool is_contended = is_nic ? port->entries.count > 1 : port->feed_bps > port->speed_bps + 1;
    return is_contended || port->slabs.count > 0 || port->is_near ||
           (state->traffic->setup->plain_steps && port->entries.count > 0);
}

static void set_watched(fluid_state *state, int port_number, bool watch)
{
    fluid_port *port = &state->ports.all[port_number];
    index_list *watched = &state->ports.watched[port->rank];
    if (watch) {
        port->watch_index = watched->count;
        index_push(watched, port_number);
    } else {
        const int last = watched->items[--watched->count];
        watched->items[port->watch_index] = last;
        state->ports.all[last].watch_index = port->watch_index;
        port->watch_index = -1;
    }
    state->ports.watched_count += watch ? 1 : -1;
    for (int s = 0; s < port->entries.count; s++) {
        const fluid_flow *flow = &state->flows[port->entries.items[s].flow];
        if (port->rank == 0 && flow->mode == FLOW_STEPPED)
            LANE(&state->lanes, flow->lane, LANE_CEILING) = fluid_ceiling_rate(port);
        fluid_flow_count_watched(state, port->entries.items[s].flow, watch ? 1 : -1);
    }
}

void fluid_review_port(fluid_state *state, int port_number)
{
    const bool watch = needs_watching(state, port_number);
    if (watch != (state->ports.all[port_number].watch_index >= 0))
        set_watched(state, port_number, watch);
}

bool fluid_add_entry(fluid_state *state, int flow, int hop, sim_ps now_ps)
{
    arena *memory = state->traffic->memory;
    const int *route = state->traffic->pairs[flow].route->ports;
    fluid_port *port = &state->ports.all[route[hop]];
    if (!LIST_RESERVE(memory, &port->entries) || !slabs_add_column(&port->slabs, memory, port->entries.count))
        return false;

    const int feeder = hop > 0 ? route[hop - 1] : -1;
    if (port->entries.count == 0)
        port->busy_from_ps = now_ps;
    state->ports.busy_nic_count += hop == 0 && port->entries.count == 0;
    port->feed_bps += own_feed_bps(state, port, feeder);
    if (hop > 0)
        ports_expect_growth(&state->ports, port, sim_from_bps(port->feed_bps - port->speed_bps));
    state->flows[flow].entries[hop] = port->entries.count;
    state->flows[flow].watched_ports += port->watch_index >= 0;
    port->entries.items[port->entries.count++] = (flow_entry){.feeder = feeder, .flow = flow, .hop = hop};
    return true;
}

void fluid_remove_entry(fluid_state *state, int flow, int hop)
{
    fluid_port *port = &state->ports.all[state->traffic->pairs[flow].route->ports[hop]];
    const int vacant = state->flows[flow].entries[hop], last = --port->entries.count;
    const int feeder = port->entries.items[vacant].feeder;
    state->ports.busy_nic_count -= hop == 0 && last == 0;
    if (vacant != last) {
        const flow_entry *moved = &port->entries.items[last];
        state->flows[moved->flow].entries[moved->hop] = vacant;
        port->entries.items[vacant] = *moved;
        slabs_move_column(&port->slabs, last, vacant);
    }
    port->feed_bps -= own_feed_bps(state, port, feeder);
}
