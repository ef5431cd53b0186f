#include "models/job/site.h"

#include "common/random.h"

enum { PLACEMENT_PURPOSE = 0x91ACE };

void placement_shuffle(placement how, int *servers, int count)
{
    random_stream random = random_open(how.seed, PLACEMENT_PURPOSE);
    for (int last = count - 1; how.is_scattered && last > 0; last--) {
        const int other = random_below(&random, last + 1), server = servers[last];
        servers[last] = servers[other];
        servers[other] = server;
    }
}

status job_site_open(const fabric *net, placement how, double rank_count, arena *memory, job *work,
                     job_site *site, message *why)
{
    const int server_count = fabric_server_count(net);
    if (rank_count > fabric_gpu_count(net))
        return BAD_INPUT(why, "the job has %.0f GPUs, and the fabric only %d", rank_count,
                         fabric_gpu_count(net));
    int *servers = ARENA_NEW(memory, int, server_count);
    if (!servers)
        return OUT_OF_MEMORY(why);
    for (int server = 0; server < server_count; server++)
        servers[server] = server;
    placement_shuffle(how, servers, server_count);
    *site = (job_site){.net = net, .memory = memory, .work = work, .servers = servers};
    return STATUS_OK;
}

status job_site_begin(const job_site *site, connection_purpose purpose, message *why)
{
    purpose.first_connection = site->work->demands.count;
    return LIST_PUSH(site->memory, &site->work->purposes, purpose) ? STATUS_OK : OUT_OF_MEMORY(why);
}

status job_site_connect(const job_site *site, int from_host, int to_host, sim_transfer transfer,
                        transfer_list *transfers, message *why)
{
    const demand wanted = {.source = from_host, .target = to_host};
    transfer.connection = site->work->demands.count;
    if (transfer.connection == MAX_CONNECTIONS)
        return BAD_INPUT(why, "the job has more than %d connections", MAX_CONNECTIONS);
    return LIST_PUSH(site->memory, &site->work->demands, wanted) &&
                   LIST_PUSH(site->memory, transfers, transfer)
               ? STATUS_OK
               : OUT_OF_MEMORY(why);
}

/* Members are in the order of their GPUs, so those of a server, or of a NIC, follow each other. */
static void locate_group(const job_site *site, int first_rank, int stride, rank_group *group)
{
    for (int member = 0, rank = first_rank; member < group->size; member++, rank += stride) {
        if (member == 0 || job_site_server(site, rank) != job_site_server(site, rank - stride))
            group->servers[group->server_count++] = (server_members){.first = member};
        server_members *own = &group->servers[group->server_count - 1];
        group->rails[member] = job_site_rail(site, rank);
        group->hosts[member] = job_site_host(site, rank);
        if (own->count++ == 0 || group->hosts[member] != group->hosts[member - 1])
            group->nics[own->first + own->nic_count++] = group->hosts[member];
    }
}

status job_site_locate(const job_site *site, rank_groups groups, located_groups *located, message *why)
{
    const int count = groups.count / groups.size;
    rank_group *items = ARENA_NEW(site->memory, rank_group, count);
    int *hosts = ARENA_NEW(site->memory, int, groups.count),
        *rails = ARENA_NEW(site->memory, int, groups.count),
        *nics = ARENA_NEW(site->memory, int, groups.count);
    server_members *servers = ARENA_NEW(site->memory, server_members, groups.count);
    if (site->memory->exhausted)
        return OUT_OF_MEMORY(why);
    nccl_shape shape = {.ranks = groups.size};
    for (int g = 0, at = 0; g < count; g++, at += groups.size) {
        rank_group *group = &items[g];
        *group = (rank_group){groups.size, 0, hosts + at, rails + at, nics + at, servers + at};
        locate_group(site, groups.first + g / groups.stride * groups.stride * groups.size + g % groups.stride,
                     groups.stride, group);
        shape.servers = (int)greater(shape.servers, group->server_count);
        for (const server_members *each = group->servers; each < group->servers + group->server_count;
             each++) {
            shape.local_ranks = (int)greater(shape.local_ranks, each->count);
            shape.nics = (int)greater(shape.nics, each->nic_count);
        }
    }
    *located = (located_groups){items, count, shape};
    return STATUS_OK;
}
