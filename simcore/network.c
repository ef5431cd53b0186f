#include "simcore/network.h"

#include "common/units.h"

#include <math.h>

const char *sim_tier_name(int tier)
{
    static const char *const names[] = {"host", "leaf", "spine", "core"};
    return names[tier < COUNT_OF(names) ? tier : COUNT_OF(names) - 1];
}

sim_name sim_node_name(const sim_network *network, int node)
{
    sim_name name;
    if (network->node_names)
        text_format(name.text, sizeof name.text, "%s", network->node_names[node]);
    else
        text_format(name.text, sizeof name.text, "%s %d", sim_tier_name(network->nodes[node].tier), node);
    return name;
}

sim_name sim_port_name(const sim_network *network, int port)
{
    const char *own = network->port_names ? network->port_names[port] : "";
    sim_name name;
    text_format(name.text, sizeof name.text, "%s%s%s", sim_node_name(network, network->ports[port].node).text,
                *own ? ":" : "", own);
    return name;
}

static void lay_ports(const sim_network_plan *plan, sim_network *network)
{
    for (int p = 0; p < network->port_count; p++) {
        const sim_link *link = &plan->links[p / 2];
        network->ports[p] = (sim_port){.node = p % 2 ? link->b : link->a,
                                       .peer = p % 2 ? link->a : link->b,
                                       .speed_bps = link->speed_bps,
                                       .bytes_per_ps = sim_from_bps(link->speed_bps),
                                       .delay_ps = sim_from_seconds(link->delay_s)};
        network->nodes[network->ports[p].node].exit_count++;
        if (network->port_names)
            network->port_names[p] = link->port_names[p % 2];
    }
    for (int n = 0, used = 0; n < network->node_count; n++) {
        sim_node *node = &network->nodes[n];
        node->is_switch = plan->is_switch[n];
        node->first_exit = used;
        used += node->exit_count;
        node->exit_count = 0;
    }
    for (int p = 0; p < network->port_count; p++) {
        sim_node *node = &network->nodes[network->ports[p].node];
        network->exits[node->first_exit + node->exit_count++] = p;
    }
}

/* Breadth first from all hosts. A switch that no host reaches counts as a leaf. */
static void find_tiers(sim_network *network, int *frontier)
{
    int count = 0;
    for (int n = 0; n < network->node_count; n++)
        if (!network->nodes[n].is_switch)
            frontier[count++] = n;
    for (int next = 0; next < count; next++) {
        const sim_node *node = &network->nodes[frontier[next]];
        network->top_tier = node->tier;
        for (int e = 0; e < node->exit_count; e++) {
            const int peer = network->ports[network->exits[node->first_exit + e]].peer;
            if (network->nodes[peer].is_switch && network->nodes[peer].tier == 0) {
                network->nodes[peer].tier = node->tier + 1;
                frontier[count++] = peer;
            }
        }
    }
    for (int n = 0; n < network->node_count; n++)
        if (network->nodes[n].is_switch && network->nodes[n].tier == 0)
            network->nodes[n].tier = 1;
}

static double commonest_host_speed_bps(const sim_network *network, double *speeds)
{
    int count = 0;
    for (int p = 0; p < network->port_count; p++)
        if (!network->nodes[network->ports[p].node].is_switch)
            speeds[count++] = network->ports[p].speed_bps;
    sort_numbers(speeds, count);
    double commonest = 0;
    for (int i = 0, run = 0, longest = 0; i < count; i++) {
        run = i > 0 && speeds[i] == speeds[i - 1] ? run + 1 : 1;
        if (run >= longest) {
            longest = run;
            commonest = speeds[i];
        }
    }
    return commonest;
}

/* After a pause is called for, a round trip's bytes still arrive, and up to four packets: the one that
 * crossed the threshold, one while the frame waits for the link, the one being sent, and one for rounding. */
static double enough_headroom_bytes(const sim_network *network, const sim_port *port)
{
    const double one_way_bytes = port->bytes_per_ps * (double)port->delay_ps;
    return round(greater(3 * one_way_bytes, 2 * one_way_bytes + 4 * sim_packet_bytes(network)));
}

static status share_buffers(const sim_network_plan *plan, sim_network *network, message *why)
{
    for (int n = 0; n < network->node_count; n++)
        network->nodes[n].shared_bytes = plan->buffer.size_bytes;
    for (int p = 0; p < network->port_count; p++) {
        sim_port *port = &network->ports[p];
        const double relative_speed = port->speed_bps / network->host_speed_bps;
        port->pfc_alpha = sim_port_alpha(plan->buffer.pfc_alpha, relative_speed);
        const double given_bytes =
            round(plan->buffer.headroom_bytes * (plan->buffer.headroom_at_bps > 0
                                                     ? port->speed_bps / plan->buffer.headroom_at_bps
                                                     : relative_speed));
        port->headroom_bytes =
            greater(given_bytes, plan->buffer.has_enough_headroom ? enough_headroom_bytes(network, port) : 0);
        network->nodes[port->peer].shared_bytes -= port->headroom_bytes + SIM_RESERVED_BYTES;
    }
    for (int n = 0; n < network->node_count; n++) {
        sim_node *node = &network->nodes[n];
        if (plan->buffer.pool_bytes > 0)
            node->shared_bytes = plan->buffer.pool_bytes;
        if (node->is_switch && node->shared_bytes < sim_packet_bytes(network))
            return BAD_INPUT(why,
                             "the %d ports of %s take %s for PFC headroom, which leaves nothing of a "
                             "switch_buffer of %s; expected a larger buffer",
                             node->exit_count, sim_node_name(network, n).text,
                             units_rounded(plan->buffer.size_bytes - node->shared_bytes, UNIT_BYTES).text,
                             units_exact(plan->buffer.size_bytes, UNIT_BYTES).text);
    }
    return STATUS_OK;
}

status sim_network_build(const sim_network_plan *plan, arena *memory, sim_network *network, message *why)
{
    *network = (sim_network){.node_count = plan->node_count,
                             .port_count = 2 * plan->link_count,
                             .payload_bytes = plan->payload_bytes,
                             .header_bytes = plan->header_bytes,
                             .node_names = plan->node_names};
    network->port_names = plan->node_names ? ARENA_NEW(memory, const char *, network->port_count) : NULL;
    network->nodes = ARENA_NEW(memory, sim_node, network->node_count);
    network->ports = ARENA_NEW(memory, sim_port, network->port_count);
    network->exits = ARENA_NEW(memory, int, network->port_count);
    int *frontier = ARENA_NEW(memory, int, network->node_count);
    double *speeds = ARENA_NEW(memory, double, network->port_count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);

    lay_ports(plan, network);
    find_tiers(network, frontier);
    network->host_speed_bps = commonest_host_speed_bps(network, speeds);
    if (network->host_speed_bps == 0)
        return BAD_INPUT(why, "no link ends at a host; expected at least two hosts with a link each");
    return share_buffers(plan, network, why);
}
