/* Where a job's ranks run, and the connections between them. */
#pragma once

#include "models/job/job.h"

enum { MAX_CONNECTIONS = 1 << 22 };

typedef struct {
    bool is_scattered; /* servers in seeded random order, not by number */
    uint64_t seed;
} placement;

void placement_shuffle(placement how, int *servers, int count);

/* The job's GPU g is GPU g % gpus_per_server of servers[g / gpus_per_server]. */
typedef struct {
    const fabric *net;
    arena *memory;
    job *work;
    const int *servers;
    const int *gpus; /* of each rank; NULL if rank r has GPU r */
} job_site;

/* Places so many ranks on the fabric's servers. */
status job_site_open(const fabric *net, placement how, double rank_count, arena *memory, job *work,
                     job_site *site, message *why);

static inline int job_site_gpu(const job_site *site, int rank)
{
    return site->gpus ? site->gpus[rank] : rank;
}

static inline int job_site_server(const job_site *site, int rank)
{
    return site->servers[job_site_gpu(site, rank) / site->net->gpus_per_server];
}

static inline int job_site_rail(const job_site *site, int rank)
{
    return job_site_gpu(site, rank) % site->net->gpus_per_server * site->net->nics_per_server /
           site->net->gpus_per_server;
}

static inline int job_site_host(const job_site *site, int rank)
{
    return fabric_nic(site->net, job_site_server(site, rank), job_site_rail(site, rank));
}

/* The connections that are added from now on have this purpose. */
status job_site_begin(const job_site *site, connection_purpose purpose, message *why);

typedef LIST_OF(sim_transfer) transfer_list;

/* Adds a connection to the job's demands, which are routed afterwards, and a transfer that uses it. */
status job_site_connect(const job_site *site, int from_host, int to_host, sim_transfer transfer,
                        transfer_list *transfers, message *why);

/* Groups of ranks that all run the same collective at once. The `count` ranks from `first` on are cut into
 * blocks of stride * size, and each block into `stride` interleaved groups. */
typedef struct {
    int first, count, stride, size;
} rank_groups;

/* The members of a group that share a server. */
typedef struct {
    int first, count;
    int nic_count;
} server_members;

/* One group, server by server. */
typedef struct {
    int size, server_count;
    int *hosts;              /* [size] each member's NIC */
    int *rails;              /* [size] its number in the server */
    int *nics;               /* [size] from a server's `first` on, its members' NICs, each once */
    server_members *servers; /* [server_count] */
} rank_group;

/* Every group, and the largest shape among them. */
typedef struct {
    const rank_group *items;
    int count;
    nccl_shape shape;
} located_groups;

status job_site_locate(const job_site *site, rank_groups groups, located_groups *located, message *why);

/* NCCL's channels take a server's NICs in turn. */
static inline int group_nic(const rank_group *group, int server, int turn)
{
    return group->nics[group->servers[server].first + turn % group->servers[server].nic_count];
}
