/* A network, and what jobs need to know beyond it: which hosts share a server, and how to find a path.
 * A host is one NIC, which serves one GPU or several. */
#pragma once

#include "common/units.h"
#include "models/fabric/hardware.h"
#include "simcore/runs/run.h"

enum { FABRIC_MAX_NODES = 1 << 19, FABRIC_MAX_LINKS = 1 << 21, FABRIC_MAX_PORT_CLASSES = 32 };
enum { FABRIC_TOP_TIER = 3 /* any above count as cores too */ };

#define LEAST_NVLINK_BPS 1e9
#define FABRIC_MIN_BPS 1e6
#define FABRIC_MAX_BPS 1e14
#define FABRIC_MAX_DELAY_S 1e-2

/* The switch ports of one tier and speed, which all mark alike. */
typedef struct {
    int tier; /* 1 leaf, 2 spine, 3 core and above */
    double speed_bps;
} port_class;

/* A tier or speed of 0 in `wanted` stands for any. */
static inline bool port_class_matches(port_class ports, port_class wanted)
{
    return (wanted.tier == 0 || ports.tier == wanted.tier) &&
           (wanted.speed_bps == 0 || ports.speed_bps == wanted.speed_bps);
}

/* As a fault names them: "leaf 8" and "spine 11", or "leaf1:swp7" and "spine2:swp1". The lower comes first.
 */
typedef struct {
    sim_name a, b;
    bool starts_at_host;
} link_ends;

link_ends fabric_link_ends(const sim_network *network, int port);

static inline int fabric_tier_of(const sim_network *network, int node)
{
    return network->nodes[node].tier < FABRIC_TOP_TIER ? network->nodes[node].tier : FABRIC_TOP_TIER;
}

typedef struct {
    uint64_t neighbours_hash;
    uint8_t *links; /* [switch_count] from each other switch to any that has those neighbours */
} distance_table;

typedef struct {
    sim_network network;
    LIST_OF(link_ends) failed_links; /* which the network lacks */
    const int *link_numbers;         /* [link_count] as they were with those; NULL without any */
    const char **port_aliases; /* other names from the cabling, by those numbers; it or any may be NULL */
    int host_count;
    int *hosts; /* [host_count] node ids, server by server */
    int gpus_per_server, nics_per_server;
    const gpu_kind *gpu;
    double nvlink_bps;         /* per GPU, each way */
    double step_latency_s;     /* of each step of a collective; negative for NCCL's own figures */
    double network_latency_s;  /* more, in each step between servers */
    double efficiency;         /* the share of its link that a host can fill */
    double channel_efficiency; /* the share of NCCL's pace that rings and plain trees keep across servers */
    sim_buffer buffer;
    double cell_bytes; /* to which switches round thresholds */
    sim_feedback feedback;
    double first_cnp_share; /* what NICs make of rate_to_set_on_first_cnp = 0 */

    sim_balancing balancing; /* without the policy, which is a setting */

    int class_count;
    port_class classes[FABRIC_MAX_PORT_CLASSES];
    uint8_t *port_classes; /* [port_count] meaningful for switches' ports */

    int switch_count;
    int *switch_numbers; /* [node_count] dense numbers for switches */
    uint8_t **distances; /* [switch_count] to that switch from each, once a route needs it */
    LIST_OF(distance_table) distance_tables;
} fabric;

/* Builds the network and the rest; the caller has set what a plan does not give. */
status fabric_build(const sim_network_plan *plan, arena *memory, fabric *net, message *why);

/* Gives the network ports of its own, which a run may then change. */
status fabric_copy_ports(sim_network *network, arena *memory, message *why);

/* Likewise, with every link so many times as fast, and those out of hosts times the second share too. */
status fabric_scale_links(sim_network *network, double share, double host_share, arena *memory, message *why);

/* Gives the network nodes of its own, with each switch's shared pool drawn into these bounds. */
status fabric_bound_pools(sim_network *network, interval bounds_bytes, arena *memory, message *why);

static inline int fabric_server_count(const fabric *net)
{
    return net->host_count / net->nics_per_server;
}

static inline int fabric_gpu_count(const fabric *net)
{
    return fabric_server_count(net) * net->gpus_per_server;
}

static inline int fabric_nic(const fabric *net, int server, int rail)
{
    return net->hosts[server * net->nics_per_server + rail];
}

typedef struct {
    char text[2 * sizeof(sim_name) + 4];
} link_name;

/* "leaf 20 -> spine 25". */
link_name fabric_link_name(const fabric *net, int port);
