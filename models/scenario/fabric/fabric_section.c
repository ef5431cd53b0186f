#include "models/scenario/fabric/fabric_section.h"

#include "models/fabric/clos.h"
#include "models/readers/topology/cabling_files.h"
#include "models/readers/topology/cabling_plan.h"
#include "models/readers/topology/topology_file.h"
#include "models/scenario/fabric/buffer_section.h"
#include "models/scenario/fabric/faults_section.h"

#include <math.h>

#define SHAPE_KEYS "type", "servers", "pods", "leaves", "spines", "cores", "parallel_uplinks"
#define LINK_KEYS "link", "uplink", "nic_ports", "delay"

static status generate(const document_node *section, const loader *load, sim_network_plan *plan, message *why)
{
    int type = CLOS_LEAF_SPINE;
    TRY(document_choice(section, "type", KEYS("leaf-spine", "rail", "fat-tree"), &type, why));
    TRY(document_require(section, KEYS("servers", "link"), why));
    if (type == CLOS_FAT_TREE)
        TRY(document_require(section, KEYS("pods", "leaves", "spines", "cores"), why));
    else
        TRY(document_forbid(section, KEYS("pods", "cores"), "only a fabric of type fat-tree has these", why));

    const int nics = load->net->nics_per_server;
    clos_shape shape = {.type = (clos_type)type,
                        .nics_per_server = nics,
                        .pods = 1,
                        .nic_ports = 1,
                        .parallel_uplinks = 1,
                        .delay_s = 1e-6};
    TRY(document_count(section, "nic_ports", 1, 2, &shape.nic_ports, why));
    shape.leaves = (type == CLOS_RAIL ? nics : 1) * shape.nic_ports;
    TRY(document_count(section, "servers", 1, FABRIC_MAX_NODES, &shape.servers, why));
    TRY(document_count(section, "pods", 1, FABRIC_MAX_NODES, &shape.pods, why));
    TRY(document_count(section, "leaves", 1, FABRIC_MAX_NODES, &shape.leaves, why));
    TRY(document_count(section, "spines", 0, FABRIC_MAX_NODES, &shape.spines, why));
    TRY(document_count(section, "cores", 1, FABRIC_MAX_NODES, &shape.cores, why));
    TRY(document_count(section, "parallel_uplinks", 1, 64, &shape.parallel_uplinks, why));
    TRY(document_quantity(section, "link", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &shape.link_bps, why));
    shape.uplink_bps = shape.link_bps;
    TRY(document_quantity(section, "uplink", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &shape.uplink_bps,
                          why));
    TRY(document_quantity(section, "delay", UNIT_TIME, 0, FABRIC_MAX_DELAY_S, &shape.delay_s, why));
    return document_blame(clos_generate(&shape, load->memory, plan, why), section, why);
}

static void take_server_shape(const document_node *section, int gpus, int nics, const char *path, fabric *net)
{
    if (nics != net->nics_per_server)
        document_note(section, "nics_per_server", units_exact(nics, UNIT_COUNT).text, path);
    if (gpus != net->gpus_per_server)
        document_note(section, "gpus_per_server", units_exact(gpus, UNIT_COUNT).text, path);
    net->gpus_per_server = gpus;
    net->nics_per_server = nics;
}

static status read_frame(const document_node *section, const fabric *net, cabling_frame *frame, message *why)
{
    *frame = (cabling_frame){
        .gpus_per_server = document_find(section, "gpus_per_server") ? net->gpus_per_server : 0,
        .nics_per_server = document_find(section, "nics_per_server") ? net->nics_per_server : 0,
        .delay_s = 1e-6};
    TRY(document_count(section, "nic_ports", 1, 2, &frame->nic_ports, why));
    TRY(document_quantity(section, "link", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &frame->link_bps, why));
    frame->uplink_bps = frame->link_bps;
    TRY(document_quantity(section, "uplink", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &frame->uplink_bps,
                          why));
    return document_quantity(section, "delay", UNIT_TIME, 0, FABRIC_MAX_DELAY_S, &frame->delay_s, why);
}

/* The file's speeds come first, and a virtual lab's are not the real ones. One that agrees with the slowest
 * needs no word. */
static status note_unused_speed(const document_node *given, double given_bps, const sim_network_plan *plan,
                                reading *found, message *why)
{
    double slowest_bps = FABRIC_MAX_BPS;
    for (int link = 0; link < plan->link_count; link++)
        slowest_bps = lesser(slowest_bps, plan->links[link].speed_bps);
    if (given_bps == slowest_bps)
        return STATUS_OK;
    message note;
    message_set(
        &note, "%s:%d: '%s: %s' applies to no cable, since the cabling gives their speeds; its slowest is %s",
        given->path, given->line, given->key, given->text, units_exact(slowest_bps, UNIT_RATE).text);
    return warnings_add(&found->noticed, &note, why);
}

static status read_cabling(const document_node *section, const text_file *files, int file_count,
                           reading *found, fabric *net, sim_network_plan *plan, message *why)
{
    cabling cabled = {.found = found};
    cabling_frame frame;
    TRY(read_frame(section, net, &frame, why));
    TRY(cabling_read(files, file_count, &cabled, why));
    TRY(document_blame(in_file(cabling_plan(&cabled, &frame, plan, why), files->path, why),
                       document_find(section, "file"), why));
    const document_node *link = document_find(section, "link"), *uplink = document_find(section, "uplink");
    if (link && frame.link_use_count == 0 && (uplink || frame.uplink_use_count == 0))
        TRY(note_unused_speed(link, frame.link_bps, plan, found, why));
    if (uplink && frame.uplink_use_count == 0)
        TRY(note_unused_speed(uplink, frame.uplink_bps, plan, found, why));
    net->port_aliases = frame.port_aliases;
    if (!document_find(section, "nic_ports"))
        document_note(section, "nic_ports", units_exact(frame.nic_ports, UNIT_COUNT).text, files->path);
    take_server_shape(section, frame.gpus_per_server, frame.nics_per_server, files->path, net);
    return STATUS_OK;
}

static status read_topology(const document_node *section, const text_file *file, reading *found, fabric *net,
                            sim_network_plan *plan, message *why)
{
    topology_servers servers;
    TRY(document_forbid(section, KEYS(LINK_KEYS), "the topology file decides this; give one or the other",
                        why));
    TRY(topology_file_read(file, found, plan, &servers, why));
    if (servers.gpus_per_server > 0 && servers.gpus_per_server != net->gpus_per_server) {
        TRY(document_forbid(section, KEYS("gpus_per_server", "nics_per_server"),
                            "the topology file gives another number", why));
        take_server_shape(section, servers.gpus_per_server, servers.gpus_per_server, file->path, net);
    }
    if (servers.gpus_per_server > 0 && net->nics_per_server != net->gpus_per_server)
        return BAD_NODE(document_find(section, "nics_per_server"), why,
                        "the topology file gives each GPU a NIC");
    if (servers.nvlink_bps > 0 && !document_find(section, "nvlink")) {
        net->nvlink_bps = greater(servers.nvlink_bps, LEAST_NVLINK_BPS);
        document_note(section, "nvlink", units_exact(net->nvlink_bps, UNIT_RATE).text, file->path);
    }
    return STATUS_OK;
}

/* Only LLDP tables come as a list. */
static status read_from_files(const document_node *section, const loader *load, sim_network_plan *plan,
                              message *why)
{
    const document_node *given = document_find(section, "file");
    const document_items names = document_as_list(given);
    text_file *opened = ARENA_NEW(load->memory, text_file, names.count);
    const file_format *format = NULL;
    reading found = {.noticed.memory = load->memory};
    if (!opened)
        return OUT_OF_MEMORY(why);
    if (names.count == 0)
        return BAD_NODE(given, why, "expected a file");
    TRY(document_forbid(section, KEYS(SHAPE_KEYS), "the topology file decides this; give one or the other",
                        why));
    for (int i = 0; i < names.count; i++)
        TRY(section_open_file(&names.items[i], load, ROLE_BIT(ROLE_FABRIC), &ns3_topology_format, &opened[i],
                              &format, why));
    TRY(format_is_cabling(format) || names.count > 1
            ? read_cabling(section, opened, names.count, &found, load->net, plan, why)
            : read_topology(section, opened, &found, load->net, plan, why));
    return section_close_file(given, opened, &found, load, why);
}

static status read_duration(const document_node *section, const char *key, double default_s,
                            sim_ps *duration_ps, message *why)
{
    TRY(document_quantity(section, key, UNIT_TIME, 0, 1, &default_s, why));
    *duration_ps = sim_from_seconds(default_s);
    return STATUS_OK;
}

static status read_balancing(const document_node *section, sim_balancing *balancing, settings *current,
                             message *why)
{
    int routing = ROUTING_ECMP;
    TRY(document_choice(section, "routing", setting_table[SETTING_ROUTING].words, &routing, why));
    current->entries[SETTING_ROUTING].value = routing;
    TRY(read_duration(section, "flowlet_gap", 50e-6, &balancing->flowlet_gap_ps, why));
    TRY(read_duration(section, "report_delay", 50e-6, &balancing->report_delay_ps, why));
    return read_duration(section, "reorder_cost", 10e-6, &balancing->reorder_ps, why);
}

static status read_servers(const document_node *section, fabric *net, message *why)
{
    int gpu = DEFAULT_GPU;
    TRY(document_choice(section, "gpu", gpu_names, &gpu, why));
    net->gpu = &gpu_kinds[gpu];
    net->nvlink_bps = round(net->gpu->nvlink_bps);
    TRY(document_quantity(section, "nvlink", UNIT_RATE, LEAST_NVLINK_BPS, FABRIC_MAX_BPS, &net->nvlink_bps,
                          why));
    TRY(document_count(section, "gpus_per_server", 1, 1024, &net->gpus_per_server, why));
    net->nics_per_server = net->gpus_per_server;
    TRY(document_count(section, "nics_per_server", 1, net->gpus_per_server, &net->nics_per_server, why));
    if (net->gpus_per_server % net->nics_per_server != 0)
        return BAD_NODE(document_find(section, "nics_per_server"), why, "%d GPUs cannot share %d NICs evenly",
                        net->gpus_per_server, net->nics_per_server);
    return STATUS_OK;
}

static status read_feedback(const document_node *section, fabric *net, message *why)
{
    int waits = 0;
    TRY(document_quantity(section, "first_cnp_share", UNIT_FRACTION, 0.01, 1, &net->first_cnp_share, why));
    TRY(document_choice(section, "cnp_queue", KEYS("priority", "data"), &waits, why));
    net->feedback.waits_in_queues = waits;
    return read_duration(section, "feedback_delay", 0, &net->feedback.delay_ps, why);
}

/* A slow link keeps the thresholds and the headroom that it was set up with. */
static status build(const document_node *section, const loader *load, sim_network_plan *plan, message *why)
{
    const double *slowed_bps;
    TRY(section_faults(document_find(section, "faults"), load, plan, &slowed_bps, why));
    TRY(document_blame(fabric_build(plan, load->memory, load->net, why), section, why));
    for (int p = 0; slowed_bps && p < load->net->network.port_count; p++)
        if (slowed_bps[p / 2] > 0)
            sim_set_port_speed(&load->net->network.ports[p], slowed_bps[p / 2]);
    return STATUS_OK;
}

status section_fabric(const document_node *section, const settings_files *opened, const loader *load,
                      settings *current, text_list *lossless_profiles, message *why)
{
    TRY(document_check_keys(section,
                            KEYS(SHAPE_KEYS, LINK_KEYS, "file", "server_names", "gpu", "gpus_per_server",
                                 "nics_per_server", "nvlink", "switch", "switch_buffer", "pfc_alpha",
                                 "headroom", "cell", "payload", "header", "routing", "flowlet_gap",
                                 "report_delay", "reorder_cost", "faults", "first_cnp_share", "cnp_queue",
                                 "feedback_delay"),
                            why));
    fabric *net = load->net;
    *net = (fabric){.gpus_per_server = 1,
                    .step_latency_s = -1,
                    .efficiency = 1,
                    .channel_efficiency = 1,
                    .first_cnp_share = 0.85};
    /* The header is Ethernet, IPv4, UDP, BTH and ICRC, with the preamble and the gap between frames. */
    sim_network_plan plan = {.payload_bytes = 4096, .header_bytes = 82};
    TRY(read_balancing(section, &net->balancing, current, why));
    TRY(read_servers(section, net, why));
    TRY(read_feedback(section, net, why));
    TRY(section_buffer(section, opened, load, &plan.buffer, lossless_profiles, why));
    current->entries[SETTING_DYNAMIC_TH].value = log2(plan.buffer.pfc_alpha);
    TRY(document_quantity(section, "payload", UNIT_BYTES, 256, 16384, &plan.payload_bytes, why));
    TRY(document_quantity(section, "header", UNIT_BYTES, 0, 256, &plan.header_bytes, why));

    TRY(document_find(section, "file") ? read_from_files(section, load, &plan, why)
                                       : generate(section, load, &plan, why));
    return build(section, load, &plan, why);
}
