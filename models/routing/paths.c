#include "models/routing/paths.h"

#include "common/machine.h"
#include "common/random.h"
#include "models/routing/adaptive.h"

#include <string.h>

enum { HASHING_PURPOSE = 0xEC3F };

/* What a fluid run takes for each route once queues have formed, as measured on all-to-alls. */
static const double ROUTE_BYTES = 1500, LEAST_CHECKED_BYTES = 64e6;

typedef struct {
    arena *memory;
    LIST_OF(sim_route) routes;
} route_list;

static sim_route route_along(arena *memory, const path_set *paths, int index, double share)
{
    int *ports = ARENA_NEW(memory, int, paths->hop_count);
    if (ports)
        memcpy(ports, paths->ports[index], (size_t)paths->hop_count * sizeof *ports);
    return (sim_route){.ports = ports, .hop_count = paths->hop_count, .share = share};
}

static bool add_strands(route_list *list, const path_set *paths, double share)
{
    const int first = list->routes.count;
    for (int p = 0; p < paths->count; p++) {
        sim_route strand = route_along(list->memory, paths, p, share * paths->shares[p]);
        strand.first_strand = first;
        strand.strand_count = paths->count;
        strand.strand_share = paths->shares[p];
        if (!LIST_PUSH(list->memory, &list->routes, strand))
            return false;
    }
    return true;
}

static bool add_whole_pair(route_list *list, const path_set *paths, double share)
{
    sim_route route = route_along(list->memory, paths, 0, share);
    sim_route *choices = paths->count > 1 ? ARENA_NEW(list->memory, sim_route, paths->count) : NULL;
    for (; choices && route.choice_count < paths->count; route.choice_count++)
        choices[route.choice_count] = route_along(list->memory, paths, route.choice_count, share);
    route.choices = choices;
    return LIST_PUSH(list->memory, &list->routes, route);
}

static routing_policy policy_of(const settings *values)
{
    return (routing_policy)settings_general(values, SETTING_ROUTING);
}

/* No engine moves queue pairs while it routes adaptively. */
static routing_policy policy_from(const sim_network *network, const device_settings *held, int host)
{
    const int first_switch = network->ports[network->exits[network->nodes[host].first_exit]].peer;
    const routing_policy own = policy_of(devices_settings_at(held, first_switch));
    const bool moves_pairs = own == ROUTING_FLOWLET || own == ROUTING_TENSOR_AWARE;
    return moves_pairs && policy_of(held->values) == ROUTING_ADAPTIVE ? ROUTING_ECMP : own;
}

/* The engines balance in one way at a time, so a fleet between two of those ways gets the newer. */
static sim_policy balancing_policy(const device_settings *held)
{
    static const sim_policy policies[] = {[ROUTING_ECMP] = SIM_FIXED_PATHS,
                                          [ROUTING_FLOWLET] = SIM_FLOWLETS,
                                          [ROUTING_SPRAY] = SIM_FIXED_PATHS,
                                          [ROUTING_TENSOR_AWARE] = SIM_TENSOR_AWARE,
                                          [ROUTING_ADAPTIVE] = SIM_ADAPTIVE};
    const sim_policy newer = policies[policy_of(held->values)];
    return newer == SIM_FIXED_PATHS && held->earlier ? policies[policy_of(held->earlier)] : newer;
}

status paths_check_room(double queue_pairs, double paths_each, message *why)
{
    const double bytes = queue_pairs * paths_each * ROUTE_BYTES;
    const double available_bytes = bytes < LEAST_CHECKED_BYTES ? bytes : machine_memory_bytes();
    if (queue_pairs <= MAX_QUEUE_PAIRS && bytes <= available_bytes)
        return STATUS_OK;
    message_set(why, "the job has %.0f queue pairs", queue_pairs);
    if (paths_each > 1)
        message_append(why, ", each on %.0f paths", paths_each);
    message_append(why,
                   ", which need about %s of memory; the limits are %d, and the %s that this process may use",
                   units_rounded(bytes, UNIT_BYTES).text, MAX_QUEUE_PAIRS,
                   units_rounded(available_bytes, UNIT_BYTES).text);
    return STATUS_BAD_INPUT;
}

/* Judged by a few connections. */
static double mean_strands(const fabric *net, const route_request *request)
{
    enum { SAMPLES = 61 };
    const routing_policy policy = policy_of(request->held->values);
    double total = 0;
    if (request->count == 0 || (policy != ROUTING_SPRAY && policy != ROUTING_ADAPTIVE))
        return 1;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        path_set paths;
        routing_list(net, &request->demands[hash_mix(i) % (uint64_t)request->count], i, ROUTING_MAX_PATHS,
                     &paths);
        total += paths.count;
    }
    return total / SAMPLES;
}

status paths_lay(const fabric *net, const route_request *request, arena *memory, sim_setup *setup,
                 message *why)
{
    double pair_count = 0;
    for (int c = 0; c < request->count; c++)
        pair_count += request->queue_pairs[c];
    TRY(paths_check_room(pair_count, mean_strands(net, request), why));
    route_list list = {memory, {ARENA_NEW(memory, sim_route, pair_count), 0, (int)pair_count}};
    sim_connection *connections = ARENA_NEW(memory, sim_connection, request->count);
    random_stream shared = random_open(setup->seed, HASHING_PURPOSE), own = shared;
    for (int c = 0; c < request->count && !memory->exhausted; c++) {
        const routing_policy policy = policy_from(&net->network, request->held, request->demands[c].source);
        const uint64_t owner = request->owners ? request->owners[c] : 0;
        if (owner != 0 && (c == 0 || owner != request->owners[c - 1]))
            own = random_open(setup->seed, owner);
        connections[c].first_route = list.routes.count;
        for (int pair = 0; pair < request->queue_pairs[c]; pair++) {
            path_set paths;
            routing_list(net, &request->demands[c], random_bits(owner != 0 ? &own : &shared),
                         policy == ROUTING_ECMP ? 1 : ROUTING_MAX_PATHS, &paths);
            const bool is_sprayed =
                (policy == ROUTING_SPRAY || policy == ROUTING_ADAPTIVE) && paths.count > 1;
            if (!(is_sprayed ? add_strands : add_whole_pair)(&list, &paths, 1.0 / request->queue_pairs[c]))
                return OUT_OF_MEMORY(why);
        }
        connections[c].route_count = list.routes.count - connections[c].first_route;
    }
    setup->balancing = net->balancing;
    setup->balancing.policy = balancing_policy(request->held);
    if (setup->balancing.policy == SIM_ADAPTIVE)
        adaptive_balance(&net->network, list.routes.items, list.routes.count, memory);
    setup->route_count = list.routes.count;
    setup->routes = list.routes.items;
    setup->connection_count = request->count;
    setup->connections = connections;
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
