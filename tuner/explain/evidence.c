#include "tuner/explain/evidence.h"

#include "models/fabric/capacity.h"

#include <math.h>

/* Links are named, and a kind of link is suspect, down to this share of the worst. */
static const double NOTABLE_SHARE = 0.2;

int pick_largest(const double *values, int count, int most, double least_share, int *order)
{
    int picked = 0;
    for (int i = 0; i < count; i++) {
        int slot = picked;
        if (!(values[i] > 0))
            continue;
        for (picked += picked<most; slot> 0 && values[i] > values[order[slot - 1]]; slot--)
            if (slot < most)
                order[slot] = order[slot - 1];
        if (slot < most)
            order[slot] = i;
    }
    while (picked > 0 && values[order[picked - 1]] < least_share * values[order[0]])
        picked--;
    return picked;
}

/* Each link once, by its worse direction. The scores are spent. */
static void name_links(const sim_network *network, double *scores, evidence *found)
{
    int order[NAMED_LINKS];
    for (int p = 0; p < network->port_count; p += 2)
        scores[p + (scores[p] >= scores[p + 1])] = 0;
    found->link_count = pick_largest(scores, network->port_count, NAMED_LINKS, NOTABLE_SHARE, order);
    found->worst_port = found->link_count > 0 ? order[0] : -1;
    for (int i = 0; i < found->link_count; i++)
        found->links[i] = fabric_link_ends(network, order[i]);
    for (int p = 0; found->link_count > 0 && p < network->port_count; p++)
        found->all_link_count += scores[p] >= NOTABLE_SHARE * scores[order[0]];
}

/* Slow links that carry something come first, and then those that are down. */
static void find_slow_links(const observed_run *run, double *scores, evidence *found)
{
    const fabric *net = &run->model->net;
    const sim_network *network = &net->network;
    const usual_speeds usual = capacity_usual_speeds(net);
    for (int p = 0; p < network->port_count; p++)
        scores[p] = network->ports[p].speed_bps < capacity_due_bps(net, &usual, p)
                        ? busy_ps(network, run->counters, p)
                        : 0;
    name_links(network, scores, found);
    if (found->worst_port >= 0)
        found->ratio =
            capacity_due_bps(net, &usual, found->worst_port) / network->ports[found->worst_port].speed_bps;
    for (int i = 0; i < net->failed_links.count && found->link_count < NAMED_LINKS; i++)
        found->links[found->link_count++] = net->failed_links.items[i];
    found->all_link_count += net->failed_links.count;
    found->is_suspect = found->link_count > 0;
}

/* How long the node's uplinks would be busy, in their busier direction, if they were loaded evenly. */
static double even_uplink_ps(const observed_run *run, const sim_node *node)
{
    const sim_network *network = &run->model->net.network;
    double rate = 0, up_bytes = 0, down_bytes = 0;
    for (const int *port = network->exits + node->first_exit;
         port < network->exits + node->first_exit + node->exit_count; port++)
        if (port_goes_up(network, *port)) {
            rate += network->ports[*port].bytes_per_ps;
            up_bytes += run->counters[*port].wire_bytes;
            down_bytes += run->counters[sim_reverse(*port)].wire_bytes;
        }
    return rate > 0 ? greater(up_bytes, down_bytes) / rate : 0;
}

/* Thin uplinks matter if, even with a perfect spread, they would be about as busy as the busiest NIC. */
static void find_oversubscription(const observed_run *run, double *scores, evidence *found)
{
    const sim_network *network = &run->model->net.network;
    double host_ps = 0, ratios[SIM_MAX_HOPS] = {0};
    for (const sim_node *node = network->nodes; node < network->nodes + network->node_count; node++)
        host_ps = greater(host_ps, node->is_switch ? 0 : even_uplink_ps(run, node));
    for (int p = 0; p < network->port_count; p++)
        scores[p] = 0;
    for (int n = 0; n < network->node_count; n++) {
        const sim_node *node = &network->nodes[n];
        const double ratio = node->is_switch && node->tier < SIM_MAX_HOPS ? capacity_ratio(network, n) : 0;
        if (ratio <= 1 || even_uplink_ps(run, node) < host_ps / 2)
            continue;
        ratios[node->tier] = greater(ratios[node->tier], ratio);
        for (const int *port = network->exits + node->first_exit;
             port < network->exits + node->first_exit + node->exit_count; port++)
            scores[*port] = port_goes_up(network, *port)
                                ? busy_ps(network, run->counters, *port) +
                                      busy_ps(network, run->counters, sim_reverse(*port))
                                : 0;
    }
    name_links(network, scores, found);
    found->ratio = 1;
    for (int tier = 1; tier < SIM_MAX_HOPS; tier++)
        found->ratio *= greater(ratios[tier], 1);
    found->is_suspect = found->link_count > 0;
}

/* A queue that is only there because its port is paused says nothing of that port. */
static double own_queue(const observed_run *run, int port)
{
    const sim_network *network = &run->model->net.network;
    const sim_port_counters *counters = &run->counters[port];
    const double sending_ps = busy_ps(network, run->counters, port);
    const bool is_real = counters->peak_queue_bytes > 4 * sim_packet_bytes(network);
    return is_real && network->nodes[network->ports[port].node].is_switch
               ? counters->queue_byte_ps * pow(sending_ps / (sending_ps + counters->paused_ps), 4)
               : 0;
}

/* Returns the longest queue. */
static double find_queues(const observed_run *run, bool is_between_switches, double *scores, evidence *found)
{
    const sim_network *network = &run->model->net.network;
    double longest = 0;
    for (int p = 0; p < network->port_count; p++) {
        const double queue = port_joins_switches(network, p) == is_between_switches ? own_queue(run, p) : 0;
        longest = greater(longest, queue);
        scores[p] =
            queue > 0 ? pow(busy_ps(network, run->counters, p), 4) : 0; /* so only the fullest are named */
    }
    name_links(network, scores, found);
    return longest;
}

static void find_pauses(const observed_run *run, double *scores, evidence *found)
{
    const sim_network *network = &run->model->net.network;
    for (int p = 0; p < network->port_count; p++)
        scores[p] = run->counters[p].paused_ps;
    name_links(network, scores, found);
    found->is_suspect = found->link_count > 0;
}

status evidence_gather(const observed_run *run, evidence found[CAUSE_COUNT], message *why)
{
    arena scratch = {0};
    double *scores = ARENA_NEW(&scratch, double, run->model->net.network.port_count);
    if (!scores)
        return OUT_OF_MEMORY(why);
    for (cause_kind kind = 0; kind < CAUSE_COUNT; kind++)
        found[kind] = (evidence){.worst_port = -1};
    find_slow_links(run, scores, &found[CAUSE_SLOW_LINK]);
    find_oversubscription(run, scores, &found[CAUSE_OVERSUBSCRIPTION]);
    find_pauses(run, scores, &found[CAUSE_PAUSE_SPREADING]);
    const double inner_queue = find_queues(run, true, scores, &found[CAUSE_HASH_COLLISIONS]),
                 last_queue = find_queues(run, false, scores, &found[CAUSE_INCAST]);
    arena_release(&scratch);

    found[CAUSE_HASH_COLLISIONS].is_suspect = inner_queue > NOTABLE_SHARE * last_queue;
    found[CAUSE_OVERSUBSCRIPTION].is_suspect &= found[CAUSE_HASH_COLLISIONS].is_suspect;
    found[CAUSE_INCAST].is_suspect = last_queue > 0;
    found[CAUSE_SLOW_RECOVERY] = found[inner_queue > last_queue ? CAUSE_HASH_COLLISIONS : CAUSE_INCAST];
    found[CAUSE_SLOW_RECOVERY].is_suspect = run->outcome.measured.of[METRIC_PEAK_OVER_KMIN] > 1;
    found[CAUSE_STRAGGLER].is_suspect =
        training_of(run->work) && training_of(run->work)->plan.slowdowns.count > 0;
    found[CAUSE_HOST_OVERHEAD].is_suspect = run->work->piece_overhead_s > 0;
    return STATUS_OK;
}
