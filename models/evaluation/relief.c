#include "models/evaluation/relief.h"

#include "models/fabric/capacity.h"
#include "models/workloads/data_parallel/training.h"
#include "models/workloads/together/together.h"

#include <math.h>

/* So many times as fast, a link holds nothing up; and so large a buffer never fills. */
static const double AMPLE_SPEED = 32, AMPLE_BUFFER_BYTES = 32e9;

static void speed_up(sim_network *network, int port, double factor)
{
    sim_set_port_speed(&network->ports[port], network->ports[port].speed_bps * factor);
}

/* From the leaves up, since faster uplinks bring the tier above more to carry. */
static void remove_oversubscription(sim_network *network)
{
    for (int tier = 1; tier < network->top_tier; tier++)
        for (int n = 0; n < network->node_count; n++) {
            const sim_node *node = &network->nodes[n];
            const double ratio = node->tier == tier ? capacity_ratio(network, n) : 0;
            for (const int *port = network->exits + node->first_exit;
                 ratio > 1 && port < network->exits + node->first_exit + node->exit_count; port++)
                if (port_goes_up(network, *port)) {
                    speed_up(network, *port, ratio);
                    speed_up(network, sim_reverse(*port), ratio);
                }
        }
}

/* Without oversubscription, only collisions can fill a link between switches. */
static status relieve_links(unsigned causes, fabric *net, arena *memory, message *why)
{
    sim_network *network = &net->network;
    const usual_speeds usual = capacity_usual_speeds(net);
    TRY(fabric_copy_ports(network, memory, why));
    for (int p = 0; causes & CAUSE_BIT(CAUSE_SLOW_LINK) && p < network->port_count; p++)
        sim_set_port_speed(&network->ports[p], capacity_due_bps(net, &usual, p));
    if (causes & CAUSE_BIT(CAUSE_OVERSUBSCRIPTION))
        remove_oversubscription(network);
    for (int p = 0; p < network->port_count; p++) {
        const cause_kind relieved = port_joins_switches(network, p) ? CAUSE_HASH_COLLISIONS : CAUSE_INCAST;
        if (network->nodes[network->ports[p].node].is_switch && causes & CAUSE_BIT(relieved))
            speed_up(network, p, AMPLE_SPEED);
    }
    return STATUS_OK;
}

void relief_recover_quickly(const fabric *net, settings *values)
{
    const double percent_mbps = ceil(net->network.host_speed_bps / 1e8);
    setting_entry *of = values->entries;
    of[SETTING_RPG_TIME_RESET].value = lesser(of[SETTING_RPG_TIME_RESET].value, 10);
    of[SETTING_RPG_THRESHOLD].value = lesser(of[SETTING_RPG_THRESHOLD].value, 1);
    of[SETTING_RPG_AI_RATE].value = greater(of[SETTING_RPG_AI_RATE].value, percent_mbps);
    of[SETTING_RPG_HAI_RATE].value = greater(of[SETTING_RPG_HAI_RATE].value, percent_mbps);
    of[SETTING_RPG_MIN_RATE].value = greater(of[SETTING_RPG_MIN_RATE].value, percent_mbps);
}

static status relieve_job(unsigned causes, job *work, arena *memory, message *why)
{
    if (causes & CAUSE_BIT(CAUSE_HOST_OVERHEAD))
        work->piece_overhead_s = 0;
    if (together_of(work)) {
        together *own = ARENA_NEW(memory, together, 1);
        if (!own)
            return OUT_OF_MEMORY(why);
        *own = *together_of(work);
        work->description = own;
        for (int m = 0; m < own->count; m++)
            TRY(relieve_job(causes, &own->members[m], memory, why));
    }
    if (!(causes & CAUSE_BIT(CAUSE_STRAGGLER)) || !training_of(work))
        return STATUS_OK;
    training *healthy = ARENA_NEW(memory, training, 1);
    if (!healthy)
        return OUT_OF_MEMORY(why);
    *healthy = *training_of(work);
    healthy->plan.slowdowns.count = 0;
    work->description = healthy;
    return STATUS_OK;
}

status relief_apply(unsigned causes, fabric *net, job *work, settings *values, arena *memory, message *why)
{
    if (causes == 0)
        return STATUS_OK;
    TRY(relieve_links(causes, net, memory, why));
    if (causes & CAUSE_BIT(CAUSE_PAUSE_SPREADING))
        TRY(fabric_bound_pools(&net->network, (interval){AMPLE_BUFFER_BYTES, INFINITY}, memory, why));
    for (setting_entry *entry = values->entries;
         causes & WITHOUT_MARKING && entry < values->entries + values->count; entry++)
        if (entry->key.id == SETTING_KMIN || entry->key.id == SETTING_KMAX)
            entry->value += AMPLE_BUFFER_BYTES;
    if (causes & CAUSE_BIT(CAUSE_SLOW_RECOVERY))
        relief_recover_quickly(net, values);
    return relieve_job(causes, work, memory, why);
}
