#include "models/routing/routing.h"

#include "common/random.h"
#include "common/units.h"

#include <stdlib.h>
#include <string.h>

enum { UNREACHABLE = UINT8_MAX };

static int exit_port(const sim_network *network, int node, int exit)
{
    return network->exits[network->nodes[node].first_exit + exit];
}

static int exit_peer(const sim_network *network, int node, int exit)
{
    return network->ports[exit_port(network, node, exit)].peer;
}

/* Breadth first from the switch's neighbours, over switches only. */
static status measure_distances(const fabric *net, arena *memory, int last_switch, distance_table *table,
                                message *why)
{
    const sim_network *network = &net->network;
    uint8_t *distances = table->links = ARENA_NEW(memory, uint8_t, net->switch_count);
    int *frontier = calloc((size_t)net->switch_count + 1, sizeof *frontier);
    if (!distances || !frontier) {
        free(frontier);
        return OUT_OF_MEMORY(why);
    }
    memset(distances, UNREACHABLE, (size_t)net->switch_count);
    frontier[0] = last_switch;
    for (int next = 0, count = 1; next < count; next++) {
        const int node = frontier[next], distance = next == 0 ? 0 : distances[net->switch_numbers[node]];
        for (int exit = 0; exit < network->nodes[node].exit_count && distance + 2 < SIM_MAX_HOPS; exit++) {
            const int peer = exit_peer(network, node, exit);
            if (network->nodes[peer].is_switch && distances[net->switch_numbers[peer]] == UNREACHABLE) {
                distances[net->switch_numbers[peer]] = (uint8_t)(distance + 1);
                frontier[count++] = peer;
            }
        }
    }
    free(frontier);
    return STATUS_OK;
}

/* One table serves all the leaves that have the same neighbours, as those of a pod do. */
static status prepare_distances(fabric *net, arena *memory, int last_switch, message *why)
{
    const sim_network *network = &net->network;
    distance_table own = {0};
    for (int exit = 0; exit < network->nodes[last_switch].exit_count; exit++) {
        const int peer = exit_peer(network, last_switch, exit);
        own.neighbours_hash += network->nodes[peer].is_switch ? hash_mix(1 + (uint64_t)peer) : 0;
    }
    for (const distance_table *each = net->distance_tables.items; each < LIST_END(&net->distance_tables);
         each++)
        own.links = each->neighbours_hash == own.neighbours_hash ? each->links : own.links;
    if (!own.links) {
        TRY(measure_distances(net, memory, last_switch, &own, why));
        if (!LIST_PUSH(memory, &net->distance_tables, own))
            return OUT_OF_MEMORY(why);
    }
    net->distances[net->switch_numbers[last_switch]] = own.links;
    return STATUS_OK;
}

/* A host, as the routing sees it. Nearly all have one link, and then one table gives every distance. */
typedef struct {
    int host;
    const uint8_t *distances; /* [switch_count] to its only switch, or NULL */
    int only_switch;
} destination;

static destination destination_of(const fabric *net, int host)
{
    const int last = net->network.nodes[host].exit_count == 1 ? exit_peer(&net->network, host, 0) : host;
    const bool is_switch = net->network.nodes[last].is_switch;
    return (destination){host, is_switch ? net->distances[net->switch_numbers[last]] : NULL, last};
}

static int links_through(const fabric *net, int node, int last_switch, const uint8_t *distances)
{
    return node == last_switch ? 1 : distances[net->switch_numbers[node]] + 1;
}

static inline int links_to(const fabric *net, int node, const destination *target)
{
    const sim_network *network = &net->network;
    if (!network->nodes[node].is_switch)
        return node == target->host ? 0 : UNREACHABLE;
    if (target->distances)
        return (int)lesser(links_through(net, node, target->only_switch, target->distances), UNREACHABLE);
    int fewest = UNREACHABLE;
    for (int exit = 0; exit < network->nodes[target->host].exit_count; exit++) {
        const int last = exit_peer(network, target->host, exit);
        if (network->nodes[last].is_switch)
            fewest = (int)lesser(fewest,
                                 links_through(net, node, last, net->distances[net->switch_numbers[last]]));
    }
    return fewest;
}

/* A link that fails moves only its own flows. */
static int hashed_number(const fabric *net, int port)
{
    return net->link_numbers ? 2 * net->link_numbers[port / 2] + port % 2 : port;
}

/* Of the exits that lead to `next`, or if that is -1 nearest to `target`, the one that the hash picks;
 * or -1. */
static int choose_port(const fabric *net, int node, int next, int target, uint64_t flow_hash)
{
    const sim_network *network = &net->network;
    int chosen = -1, fewest = UNREACHABLE - 1;
    uint64_t highest = 0;
    const destination goal = destination_of(net, target);
    for (int exit = 0; exit < network->nodes[node].exit_count; exit++) {
        const int peer = exit_peer(network, node, exit), port = exit_port(network, node, exit);
        if (next >= 0 && peer != next)
            continue;
        const int links = next < 0 ? links_to(net, peer, &goal) : 0;
        if (links > fewest)
            continue;
        const uint64_t score = hash_mix(flow_hash + (uint64_t)hashed_number(net, port) * GOLDEN_GAMMA);
        if (links < fewest || score >= highest) {
            chosen = port;
            fewest = links;
            highest = score;
        }
    }
    return chosen;
}

static int next_on_path(const demand *wanted, int hop)
{
    return wanted->path_length == 0 ? -1 : hop < wanted->path_length ? wanted->path[hop] : wanted->target;
}

/* Fills the ports from `hop` on, and returns how many there are in all. */
static int follow_hash(const fabric *net, const demand *wanted, uint64_t flow_hash, int hop, int *ports)
{
    for (int node = hop > 0 ? net->network.ports[ports[hop - 1]].peer : wanted->source;
         node != wanted->target; hop++) {
        ports[hop] = choose_port(net, node, next_on_path(wanted, hop), wanted->target, flow_hash);
        node = net->network.ports[ports[hop]].peer;
    }
    return hop;
}

typedef struct {
    const fabric *net;
    int target, most;
    int ports[SIM_MAX_HOPS];
    path_set *paths;
} path_walk;

static bool note_path(path_walk *walk, double share)
{
    path_set *paths = walk->paths;
    const size_t bytes = (size_t)paths->hop_count * sizeof *walk->ports;
    const int index = memcmp(walk->ports, paths->ports[0], bytes) == 0 ? 0 : paths->count++;
    if (index == walk->most)
        return false;
    memcpy(paths->ports[index], walk->ports, bytes);
    paths->shares[index] = share;
    return true;
}

/* Depth first over the shortest paths. False if there are too many. */
static bool walk_on(path_walk *walk, int hop, double share)
{
    const sim_network *network = &walk->net->network;
    if (hop == walk->paths->hop_count)
        return note_path(walk, share);
    const int node = network->ports[walk->ports[hop - 1]].peer,
              links_after = walk->paths->hop_count - hop - 1;
    const destination goal = destination_of(walk->net, walk->target);
    int way_count = 0;
    for (int exit = 0; exit < network->nodes[node].exit_count; exit++)
        way_count += links_to(walk->net, exit_peer(network, node, exit), &goal) == links_after;
    for (int exit = 0; exit < network->nodes[node].exit_count; exit++) {
        walk->ports[hop] = exit_port(network, node, exit);
        if (links_to(walk->net, exit_peer(network, node, exit), &goal) == links_after &&
            !walk_on(walk, hop + 1, share / way_count))
            return false;
    }
    return true;
}

void routing_list(const fabric *net, const demand *wanted, uint64_t flow_hash, int most, path_set *paths)
{
    paths->count = 1;
    paths->shares[0] = 1;
    paths->hop_count = follow_hash(net, wanted, flow_hash, 0, paths->ports[0]);
    if (most == 1 || wanted->path_length > 0)
        return;
    path_walk walk = {net, wanted->target, most, {paths->ports[0][0]}, paths};
    if (walk_on(&walk, 1, 1))
        return;
    paths->shares[0] = 1.0 / most;
    for (paths->count = 1; paths->count < most; paths->count++) {
        paths->ports[paths->count][0] = paths->ports[0][0];
        (void)follow_hash(net, wanted, hash_pair(flow_hash, (uint64_t)paths->count), 1,
                          paths->ports[paths->count]);
        paths->shares[paths->count] = 1.0 / most;
    }
}

static status check_path(const fabric *net, const demand *wanted, message *why)
{
    for (int hop = 0, node = wanted->source; hop <= wanted->path_length; hop++) {
        const int next = next_on_path(wanted, hop);
        if (hop < wanted->path_length && !net->network.nodes[next].is_switch)
            return BAD_INPUT(why, "path: node %d is a host; expected only the switches between src and dst",
                             next);
        for (int earlier = 0; earlier < hop && hop < wanted->path_length; earlier++)
            if (wanted->path[earlier] == next)
                return BAD_INPUT(why, "path: switch %d is visited twice", next);
        if (choose_port(net, node, next, wanted->target, 0) < 0)
            return BAD_INPUT(why, "path: no link joins node %d to node %d", node, next);
        node = next;
    }
    return STATUS_OK;
}

status routing_prepare(fabric *net, arena *memory, const demand *wanted, message *why)
{
    const sim_network *network = &net->network;
    if (wanted->source == wanted->target)
        return BAD_INPUT(why, "host %d sends to itself; expected two different hosts", wanted->source);
    if (wanted->path_length > 0)
        return check_path(net, wanted, why);

    for (int exit = 0; exit < network->nodes[wanted->target].exit_count; exit++) {
        const int last = exit_peer(network, wanted->target, exit);
        if (network->nodes[last].is_switch && !net->distances[net->switch_numbers[last]])
            TRY(prepare_distances(net, memory, last, why));
    }
    return routing_check(net, wanted, why);
}

status routing_check(const fabric *net, const demand *wanted, message *why)
{
    const int cut_off = net->network.nodes[wanted->source].exit_count == 0 ? wanted->source : wanted->target;
    if (net->network.nodes[cut_off].exit_count == 0)
        return BAD_INPUT(why, "%s has no link%s, and the job needs that host",
                         sim_node_name(&net->network, cut_off).text,
                         net->failed_links.count > 0 ? " that is not down" : "");
    if (choose_port(net, wanted->source, -1, wanted->target, 0) < 0)
        return BAD_INPUT(why, "no path of switches, of at most %d links, leads from %s to %s", SIM_MAX_HOPS,
                         sim_node_name(&net->network, wanted->source).text,
                         sim_node_name(&net->network, wanted->target).text);
    return STATUS_OK;
}
