/* A switch pauses its neighbours because of what waits at its own ports, so their pause is laid on those by
 * their queues. A port that is itself paused for half of the time that it has something to send passes all of
 * that on to the next switch, and one that is never paused keeps it. */
#include "tuner/explain/pauses.h"

#include "tuner/explain/evidence.h"
#include "tuner/json/form.h"

#include <string.h>

enum { NAMED_PORTS = 8, TIERS = FABRIC_TOP_TIER + 1 };

static double passed_share(const sim_network *network, const sim_port_counters *counters, int port)
{
    const double paused_ps = counters[port].paused_ps;
    return paused_ps > 0 ? lesser(2 * paused_ps / (paused_ps + busy_ps(network, counters, port)), 1) : 0;
}

static void lay_on_ports(const sim_network *network, const sim_port_counters *counters, const sim_node *node,
                         double share, double *started, double *passed)
{
    const int *exits = network->exits + node->first_exit;
    double queued = 0;
    for (const int *port = exits; port < exits + node->exit_count; port++)
        queued += counters[*port].queue_byte_ps;
    for (const int *port = exits; queued > 0 && port < exits + node->exit_count; port++) {
        const double part = share * counters[*port].queue_byte_ps / queued,
                     onward = passed_share(network, counters, *port);
        started[*port] += part * (1 - onward);
        passed[network->ports[*port].peer] += part * onward;
    }
}

/* Returns each port's share of all pause. What goes round in a circle is lost. */
static double *find_starts(const sim_network *network, const sim_port_counters *counters, arena *scratch)
{
    double *started = ARENA_NEW(scratch, double, network->port_count), total_ps = 0;
    double *held = ARENA_NEW(scratch, double, network->node_count),
           *passed = ARENA_NEW(scratch, double, network->node_count);
    if (scratch->exhausted)
        return NULL;
    for (int p = 0; p < network->port_count; p++)
        total_ps += counters[p].paused_ps;
    for (int p = 0; total_ps > 0 && p < network->port_count; p++)
        passed[network->ports[p].peer] += counters[p].paused_ps / total_ps;
    for (int hop = 0; hop < SIM_MAX_HOPS; hop++) {
        memcpy(held, passed, (size_t)network->node_count * sizeof *held);
        memset(passed, 0, (size_t)network->node_count * sizeof *passed);
        for (int n = 0; n < network->node_count; n++)
            if (held[n] > 0)
                lay_on_ports(network, counters, &network->nodes[n], held[n], started, passed);
    }
    return started;
}

static void add_tiers(const sim_network *network, const double *started, arena *memory, pause_trace *trace)
{
    double shares[TIERS * TIERS] = {0};
    int counts[TIERS * TIERS] = {0}, order[TIERS * TIERS];
    for (int p = 0; p < network->port_count; p++) {
        const int kind = fabric_tier_of(network, network->ports[p].node) * TIERS +
                         fabric_tier_of(network, network->ports[p].peer);
        shares[kind] += started[p];
        counts[kind] += started[p] > 1e-6;
    }
    for (int i = 0, count = pick_largest(shares, TIERS * TIERS, TIERS * TIERS, 0.01, order); i < count; i++)
        (void)LIST_PUSH(memory, &trace->tiers,
                        (tier_pause){sim_tier_name(order[i] / TIERS), sim_tier_name(order[i] % TIERS),
                                     counts[order[i]], shares[order[i]]});
}

status pauses_trace(const fabric *net, const sim_port_counters *counters, double total_us, arena *memory,
                    pause_trace *trace, message *why)
{
    const double *started = find_starts(&net->network, counters, memory);
    if (!started)
        return OUT_OF_MEMORY(why);
    int order[NAMED_PORTS];
    *trace = (pause_trace){.total_us = total_us};
    add_tiers(&net->network, started, memory, trace);
    for (int i = 0, count = pick_largest(started, net->network.port_count, NAMED_PORTS, 0.05, order);
         i < count; i++) {
        (void)LIST_PUSH(
            memory, &trace->ports,
            (port_pause){kept_text(memory, fabric_link_name(net, order[i]).text), started[order[i]]});
        trace->explained += started[order[i]];
    }
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
