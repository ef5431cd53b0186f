#include "models/workloads/synchronisation.h"

typedef struct {
    job_site site;
    int *workers, *parameter_servers; /* server numbers */
} builder;

/* Parameter servers are spaced evenly through the servers, and so over the leaves. */
static void place_servers(const sync_plan *plan, const builder *build)
{
    const int server_count = fabric_server_count(build->site.net);
    int worker_count = 0;
    for (int server = 0, next = 0; server < server_count; server++) {
        if (next < plan->parameter_server_count &&
            server == (int64_t)next * server_count / plan->parameter_server_count)
            build->parameter_servers[next++] = server;
        else
            build->workers[worker_count++] = server;
    }
    placement_shuffle(plan->placed, build->workers, worker_count);
}

static status build_star(const builder *build, int workers, int centre, bool is_push, sim_pattern *pattern,
                         message *why)
{
    const int gpus = build->site.net->gpus_per_server;
    sim_leg *legs = ARENA_NEW(build->site.memory, sim_leg, workers * gpus);
    if (!legs)
        return OUT_OF_MEMORY(why);
    *pattern = (sim_pattern){.legs = legs, .leg_count = workers * gpus, .step_count = 1};
    for (int leg = 0; leg < workers * gpus; leg++) {
        const int worker = build->workers[leg / gpus];
        legs[leg] = (sim_leg){.feeds = SIM_NO_LEG, .share = 1.0 / gpus};
        const int ends[] = {fabric_host(build->site.net, worker, leg % gpus),
                            fabric_host(build->site.net, centre, leg % gpus)};
        TRY(job_connect(&build->site, ends[!is_push], ends[is_push], &legs[leg].connection, why));
    }
    return STATUS_OK;
}

/* A worker reduce-scatters a piece among its GPUs, which push and pull their parts, and all-gathers it. */
static status build_parameter_servers(const builder *build, int workers, synchronisation *sync, message *why)
{
    const int gpus = build->site.net->gpus_per_server, count = sync->parameter_server_count;
    const double connections = 2.0 * workers * gpus * count;
    if (connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "that makes %.0f connections; the limit is %d", connections, MAX_CONNECTIONS);
    sync->nvlink_ps_per_byte = 2 * (gpus - 1.0) / gpus / sim_from_bps(build->site.net->nvlink_bps);
    sync->fabric_bytes_per_byte = 2.0 * workers;
    sync->pushes = ARENA_NEW(build->site.memory, sim_pattern, count);
    sync->pulls = ARENA_NEW(build->site.memory, sim_pattern, count);
    if (!sync->pushes || !sync->pulls)
        return OUT_OF_MEMORY(why);
    for (int s = 0; s < count; s++) {
        TRY(build_star(build, workers, build->parameter_servers[s], true, &sync->pushes[s], why));
        TRY(build_star(build, workers, build->parameter_servers[s], false, &sync->pulls[s], why));
    }
    return STATUS_OK;
}

status synchronisation_build(const sync_plan *plan, fabric *net, arena *memory, job *work,
                             synchronisation *sync, message *why)
{
    const int server_count = fabric_server_count(net);
    if (plan->worker_count < 1 || plan->worker_count + plan->parameter_server_count > server_count)
        return BAD_INPUT(why, "%d workers and %d parameter servers do not fit the fabric's %d servers",
                         plan->worker_count < 1 ? 1 : plan->worker_count, plan->parameter_server_count,
                         server_count);
    int *workers = ARENA_NEW(memory, int, server_count);
    const builder build = {{net, memory, work, workers}, workers, ARENA_NEW(memory, int, server_count)};
    if (!build.workers || !build.parameter_servers)
        return OUT_OF_MEMORY(why);
    place_servers(plan, &build);
    *sync = (synchronisation){.kind = plan->kind, .parameter_server_count = plan->parameter_server_count};
    if (plan->kind == SYNC_PARAMETER_SERVER)
        return build_parameter_servers(&build, plan->worker_count, sync, why);
    const int ranks = plan->worker_count * net->gpus_per_server;
    TRY(collective_ring(&build.site, (rank_groups){0, ranks, 1, ranks}, 2, &sync->ring, why));
    sync->fabric_bytes_per_byte = sync->ring.fabric_bytes_per_byte;
    return STATUS_OK;
}
