#include "models/fabric/clos.h"

static status check_split(int count, const char *things, int parts, const char *among, message *why)
{
    if (count % parts == 0)
        return STATUS_OK;
    return BAD_INPUT(why, "%d %s do not split evenly among %d %s", count, things, parts, among);
}

/* A server is attached to one leaf for each rail and each port of a NIC. */
static int leaves_per_group(const clos_shape *shape)
{
    return (shape->type == CLOS_RAIL ? shape->nics_per_server : 1) * shape->nic_ports;
}

static int leaf_groups(const clos_shape *shape)
{
    return shape->leaves / leaves_per_group(shape);
}

static status check_shape(const clos_shape *shape, message *why)
{
    TRY(check_split(shape->leaves, "leaves", leaves_per_group(shape),
                    "places that a server is attached to (its rails times nic_ports)", why));
    if (leaf_groups(shape) > shape->servers)
        return BAD_INPUT(why, "%d servers leave some of the %d leaves empty; expected at least %d",
                         shape->servers, shape->leaves, leaf_groups(shape));
    if (leaf_groups(shape) > 1 && shape->spines == 0)
        return BAD_INPUT(why, "nothing joins the %d leaves; expected spines of at least 1", shape->leaves);
    if (shape->type != CLOS_FAT_TREE)
        return STATUS_OK;
    TRY(check_split(shape->servers, "servers", shape->pods, "pods", why));
    TRY(check_split(leaf_groups(shape), shape->nic_ports > 1 ? "pairs of leaves" : "leaves", shape->pods,
                    "pods", why));
    TRY(check_split(shape->spines, "spines", shape->pods, "pods", why));
    if (shape->spines == 0)
        return BAD_INPUT(why, "expected at least one spine in every pod");
    return check_split(shape->cores, "cores", shape->spines / shape->pods, "planes (the spines of one pod)",
                       why);
}

typedef struct {
    const clos_shape *shape;
    sim_link *next;
} link_writer;

static void join_switches(link_writer *writer, int lower, int first_upper, int upper_count)
{
    const clos_shape *shape = writer->shape;
    for (int upper = first_upper; upper < first_upper + upper_count; upper++)
        for (int copy = 0; copy < shape->parallel_uplinks; copy++)
            *writer->next++ = (sim_link){lower, upper, shape->uplink_bps, .delay_s = shape->delay_s};
}

status clos_generate(const clos_shape *shape, arena *memory, sim_network_plan *plan, message *why)
{
    TRY(check_shape(shape, why));
    const int pod_spines = shape->spines / shape->pods,
              plane_cores = shape->cores ? shape->cores / pod_spines : 0;
    const double host_count = (double)shape->servers * shape->nics_per_server;
    const double node_count = host_count + shape->leaves + shape->spines + shape->cores;
    const double link_count =
        host_count * shape->nic_ports +
        ((double)shape->leaves * pod_spines + (double)shape->spines * plane_cores) * shape->parallel_uplinks;
    if (node_count > FABRIC_MAX_NODES || link_count > FABRIC_MAX_LINKS)
        return BAD_INPUT(why, "that makes %.0f nodes and %.0f links; the limits are %d and %d", node_count,
                         link_count, FABRIC_MAX_NODES, FABRIC_MAX_LINKS);

    plan->node_count = (int)node_count;
    plan->link_count = (int)link_count;
    bool *is_switch = ARENA_NEW(memory, bool, plan->node_count);
    link_writer writer = {shape, ARENA_NEW(memory, sim_link, plan->link_count)};
    if (!is_switch || !writer.next)
        return OUT_OF_MEMORY(why);
    plan->is_switch = is_switch;
    plan->links = writer.next;

    const int first_leaf = (int)host_count, first_spine = first_leaf + shape->leaves;
    const int first_core = first_spine + shape->spines, nics = shape->nics_per_server;
    for (int node = first_leaf; node < plan->node_count; node++)
        is_switch[node] = true;
    for (int host = 0; host < first_leaf; host++) {
        const int group = (int)((int64_t)(host / nics) * leaf_groups(shape) / shape->servers);
        const int leaf =
            group * leaves_per_group(shape) + (shape->type == CLOS_RAIL ? host % nics : 0) * shape->nic_ports;
        for (int port = 0; port < shape->nic_ports; port++)
            *writer.next++ =
                (sim_link){host, first_leaf + leaf + port, shape->link_bps, .delay_s = shape->delay_s};
    }
    for (int leaf = 0; leaf < shape->leaves; leaf++) {
        const int pod = leaf / (shape->leaves / shape->pods);
        join_switches(&writer, first_leaf + leaf, first_spine + pod * pod_spines, pod_spines);
    }
    for (int spine = 0; spine < shape->spines; spine++)
        join_switches(&writer, first_spine + spine, first_core + spine % pod_spines * plane_cores,
                      plane_cores);
    return STATUS_OK;
}
