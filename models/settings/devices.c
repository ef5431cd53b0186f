#include "models/settings/devices.h"

#include "common/random.h"
#include "models/settings/knobs.h"

#include <math.h>

enum { ROLLOUT_PURPOSE = 0x4A1F };

status devices_assign(const fabric *net, const settings *values, const settings *earlier, uint64_t seed,
                      arena *memory, device_settings *held, message *why)
{
    *held = (device_settings){values, earlier, NULL};
    if (!earlier)
        return STATUS_OK;
    bool *is_behind = ARENA_NEW(memory, bool, net->network.node_count);
    if (!is_behind)
        return OUT_OF_MEMORY(why);
    random_stream coins = random_open(seed, ROLLOUT_PURPOSE);
    for (int node = 0; node < net->network.node_count; node++)
        is_behind[node] = random_bits(&coins) & 1;
    for (int host = 0; host < net->host_count; host++)
        is_behind[net->hosts[host]] = is_behind[net->hosts[host - host % net->nics_per_server]];
    held->is_behind = is_behind;
    return STATUS_OK;
}

static dcqcn_marking in_whole_cells(dcqcn_marking marking, double cell_bytes)
{
    const double kmin_bytes = ceil(marking.kmin_bytes / cell_bytes) * cell_bytes;
    return (dcqcn_marking){kmin_bytes,
                           greater(ceil(marking.kmax_bytes / cell_bytes) * cell_bytes, kmin_bytes + 1),
                           marking.pmax};
}

/* Configures the devices that hold `values`. */
static status configure_holders(const fabric *net, const device_settings *held, const settings *values,
                                arena *memory, dcqcn_marking *marking, const dcqcn_rules **rules,
                                message *why)
{
    dcqcn_marking by_class[FABRIC_MAX_PORT_CLASSES] = {{0}};
    dcqcn_rules *own_rules = ARENA_NEW(memory, dcqcn_rules, 1);
    if (!own_rules)
        return OUT_OF_MEMORY(why);
    *own_rules = knobs_rules(values, net);
    for (int c = 0; c < net->class_count; c++)
        by_class[c] = in_whole_cells(knobs_marking(values, net, net->classes[c]), net->cell_bytes);
    for (int p = 0; p < net->network.port_count; p++)
        if (devices_settings_at(held, net->network.ports[p].node) == values)
            marking[p] = by_class[net->port_classes[p]];
    for (int node = 0; node < net->network.node_count; node++)
        if (devices_settings_at(held, node) == values)
            rules[node] = own_rules;
    return STATUS_OK;
}

status devices_configure(const fabric *net, const device_settings *held, arena *memory, sim_setup *setup,
                         message *why)
{
    dcqcn_marking *marking = ARENA_NEW(memory, dcqcn_marking, net->network.port_count);
    const dcqcn_rules **rules = ARENA_NEW(memory, const dcqcn_rules *, net->network.node_count);
    if (!marking || !rules)
        return OUT_OF_MEMORY(why);
    setup->marking = marking;
    setup->rules = rules;
    TRY(configure_holders(net, held, held->values, memory, marking, rules, why));
    return held->earlier ? configure_holders(net, held, held->earlier, memory, marking, rules, why)
                         : STATUS_OK;
}

static bool has_other_pfc(const settings *values, const fabric *net)
{
    return values && settings_general(values, SETTING_DYNAMIC_TH) != log2(net->buffer.pfc_alpha);
}

/* A port's class has the speed that it was set up for, which a fault does not change. */
status devices_set_pfc(const device_settings *held, arena *memory, fabric *net, message *why)
{
    sim_network *network = &net->network;
    if (!has_other_pfc(held->values, net) && !has_other_pfc(held->earlier, net))
        return STATUS_OK;
    TRY(fabric_copy_ports(network, memory, why));
    for (int p = 0; p < network->port_count; p++) {
        const int pausing = network->ports[p].peer;
        if (network->nodes[pausing].is_switch)
            network->ports[p].pfc_alpha = sim_port_alpha(
                exp2(settings_general(devices_settings_at(held, pausing), SETTING_DYNAMIC_TH)),
                net->classes[net->port_classes[sim_reverse(p)]].speed_bps / network->host_speed_bps);
    }
    return STATUS_OK;
}
