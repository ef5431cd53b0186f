/* docs/reference/settings.md gives the origin of each preset. */
#include "models/settings/presets.h"

#include "models/parsing/names.h"

#include <math.h>

const preset presets[] = {
    {"cumulus", PRESET_FIXED, {150e3, 1500e3, 1}, 0, INFINITY},
    {"sonic", PRESET_FIXED, {1048576, 2097152, 0.05}, 0, INFINITY},
    {"sonic-tomahawk", PRESET_FIXED, {250e3, 2097152, 0.05}, 0, 100},
    {"sonic-tomahawk2", PRESET_FIXED, {2e6, 10e6, 0.05}, 0, 100},
    {"sonic-400g", PRESET_FIXED, {131072, 262144, 0.05}, 400, INFINITY},
    {"cisco-100g", PRESET_FIXED, {150e3, 3000e3, 0.07}, 0, 100},
    {"cisco-newer", PRESET_FIXED, {950e3, 3000e3, 0.07}, 200, INFINITY},
    {"arista-ai", PRESET_FIXED, {256e3, 512e3, 1}, 0, INFINITY},
    {"arista", PRESET_FIXED, {500e3, 1500e3, 0.2}, 0, INFINITY},
    {"hpcc", PRESET_PER_100_GBPS, {400e3, 1600e3, 0.2}, 0, INFINITY},
    {"pfc-only", PRESET_NEVER_MARKS, {0, 0, 0.01}, 0, INFINITY},
};

const int preset_count = COUNT_OF(presets);

status preset_named(const char *name, const preset **found, message *why)
{
    const char *names[COUNT_OF(presets) + 1] = {0};
    for (int i = 0; i < preset_count; i++)
        names[i] = presets[i].name;
    int index;
    TRY(names_choose(names, name, "preset", &index, why));
    *found = &presets[index];
    return STATUS_OK;
}

bool preset_fits(const preset *chosen, const fabric *net)
{
    const double gbps = net->network.host_speed_bps / 1e9;
    return gbps >= chosen->low_gbps && gbps <= chosen->high_gbps;
}

static dcqcn_marking at_host_speed(const preset *chosen, const fabric *net)
{
    const double host_bps = net->network.host_speed_bps;
    dcqcn_marking marking = chosen->marking;
    if (chosen->kind == PRESET_PER_100_GBPS) {
        marking.kmin_bytes = round(marking.kmin_bytes * host_bps / 100e9);
        marking.kmax_bytes = round(marking.kmax_bytes * host_bps / 100e9);
    } else if (chosen->kind == PRESET_NEVER_MARKS) { /* no queue outgrows the buffer, even on a slow port */
        double slowest_bps = host_bps;
        for (int c = 0; c < net->class_count; c++)
            slowest_bps = lesser(slowest_bps, net->classes[c].speed_bps);
        marking.kmin_bytes = ceil(net->buffer.size_bytes * host_bps / slowest_bps / 1e6) * 1e6;
        marking.kmax_bytes = marking.kmin_bytes + 1e6;
    }
    return marking;
}

void preset_apply(const preset *chosen, const fabric *net, settings *values)
{
    const dcqcn_marking marking = at_host_speed(chosen, net);
    for (setting_entry *entry = values->entries; entry < values->entries + values->count; entry++) {
        if (setting_table[entry->key.id].group != GROUP_ECN)
            continue;
        port_class ports;
        entry->value = knobs_marking_value(&marking, entry->key.id);
        if (entry->key.id != SETTING_PMAX && knobs_scope_ports(net, entry->key.scope, &ports))
            entry->value = round(entry->value * ports.speed_bps / net->network.host_speed_bps);
    }
}
