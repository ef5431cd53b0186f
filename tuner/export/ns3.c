#include "tuner/export/ns3.h"

#include "models/settings/knobs.h"
#include "tuner/text/layout.h"

#include <math.h>

/* ns-3 has one marking for each port speed, in thousands of bytes. */
typedef struct {
    int count;
    double speeds_bps[FABRIC_MAX_PORT_CLASSES];
    dcqcn_marking markings[FABRIC_MAX_PORT_CLASSES];
} marking_map;

static double in_whole_kb(setting_id id, double bytes, port_class ports, message *differences)
{
    const double rounded = 1000 * round(bytes / 1000);
    if (rounded != bytes)
        message_append(differences, " --set %s@%s=%.0f", setting_table[id].name,
                       units_exact(ports.speed_bps, UNIT_RATE).text, rounded);
    return rounded;
}

static status map_markings(const recommendation *advised, marking_map *map, message *differences,
                           message *why)
{
    const fabric *net = &advised->model->net;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const dcqcn_marking own = knobs_marking(&advised->values, net, *ports);
        const port_class *first = net->classes;
        while (first->speed_bps != ports->speed_bps)
            first++;
        if (!knobs_markings_equal(own, knobs_marking(&advised->values, net, *first)))
            return BAD_INPUT(
                why,
                "ns-3 marks all ports of one speed alike, but %s and %s are advised different thresholds",
                port_class_text(*first).text, port_class_text(*ports).text);
        if (first != ports)
            continue;
        map->speeds_bps[map->count] = ports->speed_bps;
        dcqcn_marking *mapped = &map->markings[map->count++];
        mapped->kmin_bytes = in_whole_kb(SETTING_KMIN, own.kmin_bytes, *ports, differences);
        mapped->kmax_bytes = in_whole_kb(SETTING_KMAX, own.kmax_bytes, *ports, differences);
        mapped->pmax = own.pmax;
    }
    return STATUS_OK;
}

static void append_assignment(const setting_entry *entry, message *differences)
{
    const setting_info *info = &setting_table[entry->key.id];
    if (info->words)
        message_append(differences, " --set %s=%s", info->name, info->words[(int)entry->value]);
    else
        message_append(differences, " --set %s=%.0f", info->name, entry->value);
}

static void list_fixed_settings(const recommendation *advised, message *differences)
{
    const setting_entry fixed[] = {
        {{.id = SETTING_RPG_BYTE_RESET}, 0},
        {{.id = SETTING_RPG_MAX_RATE}, 0},
        {{.id = SETTING_RPG_GD}, 11},
        {{.id = SETTING_RPG_MIN_DEC_FAC}, 50},
        {{.id = SETTING_RATE_TO_SET_ON_FIRST_CNP}, round(advised->model->net.network.host_speed_bps / 1e6)},
        {{.id = SETTING_INITIAL_ALPHA_VALUE}, 1023},
        {{.id = SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC}, 1},
        {{.id = SETTING_MIN_TIME_BETWEEN_CNPS}, 0},
        {{.id = SETTING_ROUTING}, ROUTING_ECMP}};
    for (const setting_entry *each = fixed; each < fixed + COUNT_OF(fixed); each++)
        if (settings_general(&advised->values, each->key.id) != each->value)
            append_assignment(each, differences);
}

static status warn_of_differences(const export_request *request, message *differences, message *why)
{
    const scenario *model = request->advised->model;
    const sim_network *network = &model->net.network;
    if (*differences->text) {
        message_prepend(differences, "ns-3 cannot hold all the settings; to simulate what it will run, add");
        TRY(warnings_add(request->noticed, differences, why));
    }
    message keys = {""};
    const bool has_window = job_has_windows(model->jobs),
               has_other_alpha =
                   settings_general(&request->advised->values, SETTING_DYNAMIC_TH) != log2(0.125);
    message_append(&keys, "%s%s", network->header_bytes != 48 ? "; a header of 48 bytes" : "",
                   has_window ? "; no window" : "");
    message_append(&keys, "%s%s", has_other_alpha ? "; a pfc_alpha of 0.125" : "",
                   fmod(model->net.buffer.size_bytes, 1 << 20) != 0 ? "; a buffer in whole MiB" : "");
    if (!*keys.text)
        return STATUS_OK;
    message note;
    message_set(&note, "unlike the scenario, ns-3 will have%s", keys.text + 1);
    return warnings_add(request->noticed, &note, why);
}

static void print_map(FILE *stream, const char *key, const marking_map *map, setting_id id)
{
    print_to(stream, "%s %d", key, map->count);
    for (int i = 0; i < map->count; i++)
        print_to(stream, " %.0f %.15g", map->speeds_bps[i],
                 knobs_marking_value(&map->markings[i], id) / (id == SETTING_PMAX ? 1 : 1000));
    print_line(stream, "");
}

static void print_sender(FILE *stream, const settings *values)
{
    print_to(stream, "CC_MODE 1\n");
    print_to(stream, "ALPHA_RESUME_INTERVAL %.0f\n", settings_general(values, SETTING_DCE_TCP_RTT));
    print_to(stream, "RATE_DECREASE_INTERVAL %.0f\n",
             settings_general(values, SETTING_RATE_REDUCE_MONITOR_PERIOD));
    print_to(stream, "CLAMP_TARGET_RATE %.0f\n", settings_general(values, SETTING_CLAMP_TGT_RATE));
    print_to(stream, "RP_TIMER %.0f\n", settings_general(values, SETTING_RPG_TIME_RESET));
    print_to(stream, "EWMA_GAIN %.15g\n", 1 - settings_general(values, SETTING_DCE_TCP_G) / 1024);
    print_to(stream, "FAST_RECOVERY_TIMES %.0f\n", settings_general(values, SETTING_RPG_THRESHOLD));
    print_to(stream, "RATE_AI %.0fMb/s\n", settings_general(values, SETTING_RPG_AI_RATE));
    print_to(stream, "RATE_HAI %.0fMb/s\n", settings_general(values, SETTING_RPG_HAI_RATE));
    print_to(stream, "MIN_RATE %.0fMb/s\n", settings_general(values, SETTING_RPG_MIN_RATE));
    print_line(stream, "HAS_WIN 0\nVAR_WIN 0\nRATE_BOUND 1\nACK_HIGH_PRIO 1\n"
                       "L2_CHUNK_SIZE 4000\nL2_ACK_INTERVAL 1\nL2_BACK_TO_ZERO 0\nERROR_RATE_PER_LINK 0\n");
}

status export_ns3(const export_request *request, message *why)
{
    const recommendation *advised = request->advised;
    const fabric *net = &advised->model->net;
    marking_map map = {0};
    message differences = {""};
    TRY(map_markings(advised, &map, &differences, why));
    list_fixed_settings(advised, &differences);
    TRY(warn_of_differences(request, &differences, why));

    print_to(request->stream,
             "ENABLE_QCN 1\nUSE_DYNAMIC_PFC_THRESHOLD 1\nPACKET_PAYLOAD_SIZE %.0f\nBUFFER_SIZE %.0f\n",
             net->network.payload_bytes, greater(round(net->buffer.size_bytes / (1 << 20)), 1));
    print_map(request->stream, "KMIN_MAP", &map, SETTING_KMIN);
    print_map(request->stream, "KMAX_MAP", &map, SETTING_KMAX);
    print_map(request->stream, "PMAX_MAP", &map, SETTING_PMAX);
    print_line(request->stream, "");
    print_sender(request->stream, &advised->values);
    print_line(
        request->stream,
        "TOPOLOGY_FILE topology.txt\nFLOW_FILE flow.txt\nTRACE_FILE trace.txt\nTRACE_OUTPUT_FILE trace.tr\n"
        "FCT_OUTPUT_FILE fct.txt\nPFC_OUTPUT_FILE pfc.txt\nQLEN_MON_FILE qlen.txt\n"
        "ENABLE_TRACE 0\nLINK_DOWN 0 0 0\nSIMULATOR_STOP_TIME 100");
    return STATUS_OK;
}
