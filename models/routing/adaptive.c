#include "models/routing/adaptive.h"

#include "models/fabric/capacity.h"

#include <string.h>

enum { ROUNDS = 24 };

/* A strand keeps this share of its pair, so that it always has a rate. */
static const double LEAST_SHARE = 1e-3;

static bool is_uplink(const sim_network *network, int port)
{
    return port_joins_switches(network, port) && port_goes_up(network, port);
}

/* Turns each uplink's load into the factor that would bring it to the mean of its switch's. */
static void find_corrections(const sim_network *network, const sim_node *node, double *loads)
{
    const int *exits = network->exits + node->first_exit;
    double load = 0, speed_bps = 0;
    for (const int *port = exits; port < exits + node->exit_count; port++)
        if (loads[*port] > 0 && is_uplink(network, *port)) {
            load += loads[*port];
            speed_bps += network->ports[*port].speed_bps;
        }
    for (const int *port = exits; port < exits + node->exit_count; port++)
        loads[*port] = loads[*port] > 0 && is_uplink(network, *port)
                           ? load / speed_bps * network->ports[*port].speed_bps / loads[*port]
                           : 1;
}

static void correct_strands(sim_route *strands, const double *corrections)
{
    const double pair_share = strands->share / strands->strand_share;
    double total = 0;
    for (sim_route *each = strands; each < strands + strands->strand_count; each++) {
        for (int hop = 0; hop < each->hop_count; hop++)
            each->strand_share *= corrections[each->ports[hop]];
        total += each->strand_share = greater(each->strand_share, LEAST_SHARE);
    }
    for (sim_route *each = strands; each < strands + strands->strand_count; each++) {
        each->strand_share /= total;
        each->share = pair_share * each->strand_share;
    }
}

void adaptive_balance(const sim_network *network, sim_route *routes, int route_count, arena *memory)
{
    double *loads = ARENA_NEW(memory, double, network->port_count);
    for (int round = 0; !memory->exhausted && round < ROUNDS; round++) {
        memset(loads, 0, (size_t)network->port_count * sizeof *loads);
        for (const sim_route *route = routes; route < routes + route_count; route++)
            for (int hop = 0; hop < route->hop_count; hop++)
                loads[route->ports[hop]] += route->share;
        for (int n = 0; n < network->node_count; n++)
            find_corrections(network, &network->nodes[n], loads);
        for (int r = 0; r < route_count; r++)
            if (routes[r].strand_count > 0 && routes[r].first_strand == r)
                correct_strands(&routes[r], loads);
    }
}
