#include "models/scenario/workload/recorded_section.h"

#include "models/readers/flows/flow_table.h"
#include "models/readers/flows/ns3_flows.h"
#include "models/readers/recorded/profiler_trace.h"
#include "models/readers/recorded/text_workload.h"
#include "models/scenario/workload/job_keys.h"
#include "models/workloads/flow_list/flow_list.h"

#include <math.h>

static status read_dialect(const document_node *section, reading *found, message *why)
{
    int index = -1;
    TRY(document_choice(section, "dialect", dialect_names, &index, why));
    found->hints.speaks = (dialect)(index + 1);
    return STATUS_OK;
}

static status add_flow(const ns3_flow *given, double bytes_each, const loader *load, job *work,
                       listed_flow *flow, message *why)
{
    const sim_network *network = &load->net->network;
    const demand wanted = {.source = given->source, .target = given->target};
    for (int end = 0; end < 2; end++) {
        const int node = end ? given->target : given->source;
        if (node >= network->node_count || network->nodes[node].is_switch)
            return BAD_INPUT(why, "node %d is %s; expected a host", node,
                             node < network->node_count ? "a switch" : "not in the fabric");
    }
    *flow = (listed_flow){.bytes = given->size * bytes_each, .delay_ps = sim_from_seconds(given->start_s)};
    if (flow->bytes > FLOW_MAX_BYTES)
        return BAD_INPUT(why, "the flow is over the limit of %s",
                         units_rounded(FLOW_MAX_BYTES, UNIT_BYTES).text);
    TRY(routing_prepare(load->net, load->memory, &wanted, why));
    return LIST_PUSH(load->memory, &work->demands, wanted) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status read_ns3_flows(const document_node *section, const text_file *file, const loader *load,
                             job *work, message *why)
{
    reading found = {.noticed.memory = load->memory};
    ns3_flow_list list;
    double packet_bytes = 0;
    TRY(read_dialect(section, &found, why));
    TRY(ns3_flows_read(file, &found, &list, why));
    TRY(document_quantity(section, "packet_size", UNIT_BYTES, 1, 1e6, &packet_bytes, why));
    if (list.speaks == DIALECT_NS3_RDMA && packet_bytes == 0 && !*found.obstacle.text)
        message_set(
            &found.obstacle,
            "its sizes are in packets; say how large one is with packet_size, which was PACKET_PAYLOAD_SIZE in the simulator's settings");
    TRY(section_close_file(document_find(section, "flows"), file, &found, load, why));

    listed_flow *flows = ARENA_NEW(load->memory, listed_flow, list.flows.count);
    ordering order;
    if (!flows)
        return OUT_OF_MEMORY(why);
    for (int f = 0; f < list.flows.count; f++)
        TRY(at_line(add_flow(&list.flows.items[f], list.speaks == DIALECT_NS3_RDMA ? packet_bytes : 1, load,
                             work, &flows[f], why),
                    file->path, list.flows.items[f].line, why));
    TRY(ordering_build(list.flows.count, NULL, 0, load->memory, &order, why));
    return flow_list_compile(flows, list.flows.count, &order, load->memory, work, why);
}

status section_flows(const document_node *section, const loader *load, job *work, message *why)
{
    text_file file;
    const file_format *format;
    TRY(section_open_file(document_find(section, "flows"), load, ROLE_BIT(ROLE_FLOWS), &flow_table_format,
                          &file, &format, why));
    if (format == &ns3_flows_format)
        return read_ns3_flows(section, &file, load, work, why);
    TRY(document_forbid(section, KEYS("dialect", "packet_size"),
                        "this is for ns-3 flow lists, and the file is a CSV table", why));
    return flow_table_read(&file, load->net, load->memory, load->noticed, work, why);
}

status section_script(const document_node *section, const text_file *file, const file_format *format,
                      const loader *load, job *work, message *why)
{
    reading found = {.noticed.memory = load->memory};
    script_frame frame = {.available_gpus = fabric_gpu_count(work->servers),
                          .first_dimension = load->net->gpus_per_server};
    script *listed = ARENA_NEW(load->memory, script, 1);
    placement placed;
    double compute_scale = 1;
    if (!listed)
        return OUT_OF_MEMORY(why);
    TRY(section_placement(section, &placed, why));
    TRY(document_quantity(section, "compute_scale", UNIT_NUMBER, 0, 1000, &compute_scale, why));
    TRY(document_count(section, "gpus", 2, FABRIC_MAX_NODES, &frame.gpus, why));
    if (format == &text_workload_format) {
        TRY(read_dialect(section, &found, why));
        TRY(document_count(section, "first_dimension", 1, FABRIC_MAX_NODES, &frame.first_dimension, why));
    } else {
        TRY(document_forbid(section, KEYS("dialect", "first_dimension"),
                            "this is for text workloads, and the file is a trace", why));
    }
    TRY((format == &text_workload_format ? text_workload_read : profiler_trace_read)(file, &frame, &found,
                                                                                     listed, why));
    TRY(section_close_file(document_find(section, "profile"), file, &found, load, why));
    if (frame.gpus == 0)
        document_note(section, "gpus", units_exact(listed->gpus, UNIT_COUNT).text,
                      isnan(reading_fact(&found, "gpus")) ? "all of the fabric's" : file->path);
    for (int s = 0; s < listed->steps.count; s++)
        listed->steps.items[s].compute_s *= compute_scale;
    return document_blame(script_compile(listed, placed, work->servers, load->memory, work, why), section,
                          why);
}
