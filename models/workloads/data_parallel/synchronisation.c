#include "models/workloads/data_parallel/synchronisation.h"

/* Parameter servers are spaced evenly through the servers, and so over the leaves. */
static void place_servers(const sync_plan *plan, int server_count, int *workers, int *parameter_servers)
{
    int worker_count = 0;
    for (int server = 0, next = 0; server < server_count; server++) {
        if (next < plan->parameter_server_count &&
            server == (int64_t)next * server_count / plan->parameter_server_count)
            parameter_servers[next++] = server;
        else
            workers[worker_count++] = server;
    }
    placement_shuffle(plan->placed, workers, worker_count);
}

static status join_servers(const job_site *site, int from, int to, sim_pattern *pattern, message *why)
{
    const int nics = site->net->nics_per_server;
    transfer_list transfers = {ARENA_NEW(site->memory, sim_transfer, nics), 0, nics};
    if (!transfers.items)
        return OUT_OF_MEMORY(why);
    *pattern =
        (sim_pattern){.transfers = transfers.items, .transfer_count = nics, .step_count = 1, .name = "piece"};
    for (int rail = 0; rail < nics; rail++)
        TRY(job_site_connect(site, fabric_nic(site->net, from, rail), fabric_nic(site->net, to, rail),
                             (sim_transfer){.feeds = SIM_NO_TRANSFER, .share = 1.0 / nics}, &transfers, why));
    return STATUS_OK;
}

/* A worker reduce-scatters a piece among its GPUs, which push and pull their parts, and all-gathers it. */
static status build_parameter_servers(const job_site *site, const int *parameter_servers,
                                      synchronisation *sync, message *why)
{
    const int gpus = site->net->gpus_per_server, count = sync->parameter_server_count,
              workers = sync->worker_count;
    const double connections = 2.0 * workers * site->net->nics_per_server * count;
    if (connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "that makes %.0f connections; the limit is %d", connections, MAX_CONNECTIONS);
    sync->nvlink_ps_per_byte = 2 * (gpus - 1.0) / gpus / sim_from_bps(site->net->nvlink_bps);
    sync->fabric_bytes_per_byte = 2.0 * workers;
    sync->pushes = ARENA_NEW(site->memory, sim_pattern, count * workers);
    sync->pulls = ARENA_NEW(site->memory, sim_pattern, count * workers);
    if (!sync->pushes || !sync->pulls)
        return OUT_OF_MEMORY(why);
    for (int s = 0; s < count; s++) {
        for (int w = 0; w < workers; w++)
            TRY(join_servers(site, sync->workers[w], parameter_servers[s], &sync->pushes[s * workers + w],
                             why));
        for (int w = 0; w < workers; w++)
            TRY(join_servers(site, parameter_servers[s], sync->workers[w], &sync->pulls[s * workers + w],
                             why));
    }
    return STATUS_OK;
}

static status build_ring(const job_site *site, int server_count, collective *ring, message *why)
{
    const int ranks = server_count * site->net->gpus_per_server;
    return collective_build(site, ALL_REDUCE, (rank_groups){0, ranks, 1, ranks}, ring, why);
}

status synchronisation_build(const sync_plan *plan, const fabric *net, arena *memory, job *work,
                             synchronisation *sync, message *why)
{
    const int server_count = fabric_server_count(net);
    if (plan->worker_count < 1 || plan->worker_count + plan->parameter_server_count > server_count)
        return BAD_INPUT(why, "%d workers and %d parameter servers do not fit the fabric's %d servers",
                         plan->worker_count < 1 ? 1 : plan->worker_count, plan->parameter_server_count,
                         server_count);
    int *workers = ARENA_NEW(memory, int, server_count),
        *parameter_servers = ARENA_NEW(memory, int, server_count);
    if (!workers || !parameter_servers)
        return OUT_OF_MEMORY(why);
    place_servers(plan, server_count, workers, parameter_servers);

    const job_site site = {net, memory, work, workers, NULL};
    *sync = (synchronisation){.kind = plan->kind,
                              .net = net,
                              .workers = workers,
                              .worker_count = plan->worker_count,
                              .parameter_server_count = plan->parameter_server_count};
    if (plan->kind == SYNC_PARAMETER_SERVER)
        return build_parameter_servers(&site, parameter_servers, sync, why);
    TRY(build_ring(&site, plan->worker_count, &sync->ring, why));
    sync->fabric_bytes_per_byte = sync->ring.fabric_bytes_per_byte;
    return STATUS_OK;
}

/* The ring stays as it is if nobody leaves it, and so keeps its paths. */
static status shrink_ring(job_site site, const synchronisation *sync, bool drops_withholders, int *size,
                          collective *ring, message *why)
{
    int *members = ARENA_NEW(site.memory, int, sync->worker_count), count = 0;
    if (!members)
        return OUT_OF_MEMORY(why);
    for (int w = 0; w < sync->worker_count; w++)
        if (!sync->roles[w].is_relayed && !(drops_withholders && sync->roles[w].withholds))
            members[count++] = sync->workers[w];
    if (count == *size)
        return STATUS_OK;
    *size = count;
    site.servers = members;
    return build_ring(&site, count, ring, why);
}

status synchronisation_assign(worker_role *roles, arena *memory, job *work, synchronisation *sync,
                              message *why)
{
    const job_site site = {sync->net, memory, work, sync->workers, NULL};
    sync->roles = roles;
    TRY(job_site_begin(&site, (connection_purpose){.use = USE_PLAIN}, why));
    for (int w = 0; w < sync->worker_count; w++) {
        if (!roles[w].is_relayed && !roles[w].withholds)
            continue;
        TRY(join_servers(&site, sync->workers[w], sync->workers[roles[w].helper], &roles[w].to_helper, why));
        TRY(join_servers(&site, sync->workers[roles[w].helper], sync->workers[w], &roles[w].from_helper,
                         why));
    }
    if (sync->kind != SYNC_RING)
        return STATUS_OK;
    int size = sync->worker_count;
    TRY(shrink_ring(site, sync, false, &size, &sync->ring, why));
    sync->lean_ring = sync->ring;
    return shrink_ring(site, sync, true, &size, &sync->lean_ring, why);
}
