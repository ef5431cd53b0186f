#include "models/workloads/synchronisation.h"

#include "common/random.h"

enum { MAX_CONNECTIONS = 1 << 22, PLACEMENT_PURPOSE = 0x91ACE };

typedef struct {
    fabric *net;
    arena *memory;
    job *work;
    int *workers, *parameter_servers; /* server numbers */
} builder;

/* Parameter servers are spaced evenly through the servers, and so over the leaves. */
static void place_servers(const sync_plan *plan, const builder *build)
{
    const int server_count = fabric_server_count(build->net);
    int worker_count = 0;
    for (int server = 0, next = 0; server < server_count; server++) {
        if (next < plan->parameter_server_count &&
            server == (int64_t)next * server_count / plan->parameter_server_count)
            build->parameter_servers[next++] = server;
        else
            build->workers[worker_count++] = server;
    }
    random_stream random = random_open(plan->placement_seed, PLACEMENT_PURPOSE);
    for (int last = worker_count - 1; plan->is_scattered && last > 0; last--) {
        const int other = random_below(&random, last + 1), server = build->workers[last];
        build->workers[last] = build->workers[other];
        build->workers[other] = server;
    }
}

static status connect_leg(const builder *build, int from_server, int to_server, int gpu, sim_leg *leg,
                          message *why)
{
    const demand wanted = {.source = fabric_host(build->net, from_server, gpu),
                           .target = fabric_host(build->net, to_server, gpu)};
    TRY(routing_prepare(build->net, build->memory, &wanted, why));
    leg->connection = build->work->demands.count;
    return LIST_PUSH(build->memory, &build->work->demands, wanted) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* As NCCL does, one ring through all N GPUs for each of a server's G NICs. Each carries 1/G of the piece, of
 * which every link moves 2 (N - 1) / N. The steps within a server are folded into those between servers. */
static status build_ring(const builder *build, int servers, synchronisation *sync, message *why)
{
    const int gpus = build->net->gpus_per_server;
    const double ranks = (double)servers * gpus, link_share = 2 * (ranks - 1) / ranks;
    sync->nvlink_ps_per_byte =
        link_share * (servers > 1 ? (gpus - 1.0) / gpus : 1) / sim_from_bps(build->net->nvlink_bps);
    if (servers == 1)
        return STATUS_OK;

    sim_leg *legs = ARENA_NEW(build->memory, sim_leg, servers * gpus);
    if (!legs)
        return OUT_OF_MEMORY(why);
    sync->ring = (sim_pattern){.legs = legs, .leg_count = servers * gpus, .step_count = 2 * (servers - 1)};
    sync->fabric_bytes_per_byte = link_share * servers;
    for (int leg = 0; leg < servers * gpus; leg++) {
        const int from = leg / gpus, to = (from + 1) % servers, gpu = leg % gpus;
        legs[leg] = (sim_leg){.feeds = to * gpus + gpu, .share = link_share / gpus / sync->ring.step_count};
        TRY(connect_leg(build, build->workers[from], build->workers[to], gpu, &legs[leg], why));
    }
    return STATUS_OK;
}

static status build_star(const builder *build, int workers, int centre, bool is_push, sim_pattern *pattern,
                         message *why)
{
    const int gpus = build->net->gpus_per_server;
    sim_leg *legs = ARENA_NEW(build->memory, sim_leg, workers * gpus);
    if (!legs)
        return OUT_OF_MEMORY(why);
    *pattern = (sim_pattern){.legs = legs, .leg_count = workers * gpus, .step_count = 1};
    for (int leg = 0; leg < workers * gpus; leg++) {
        const int worker = build->workers[leg / gpus];
        legs[leg] = (sim_leg){.feeds = SIM_NO_LEG, .share = 1.0 / gpus};
        TRY(connect_leg(build, is_push ? worker : centre, is_push ? centre : worker, leg % gpus, &legs[leg],
                        why));
    }
    return STATUS_OK;
}

/* A worker reduce-scatters a piece among its GPUs, which push and pull their parts, and all-gathers it. */
static status build_parameter_servers(const builder *build, int workers, synchronisation *sync, message *why)
{
    const int gpus = build->net->gpus_per_server, count = sync->parameter_server_count;
    const double connections = 2.0 * workers * gpus * count;
    if (connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "that makes %.0f connections; the limit is %d", connections, MAX_CONNECTIONS);
    sync->nvlink_ps_per_byte = 2 * (gpus - 1.0) / gpus / sim_from_bps(build->net->nvlink_bps);
    sync->fabric_bytes_per_byte = 2.0 * workers;
    sync->pushes = ARENA_NEW(build->memory, sim_pattern, count);
    sync->pulls = ARENA_NEW(build->memory, sim_pattern, count);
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
    const builder build = {net, memory, work, ARENA_NEW(memory, int, server_count),
                           ARENA_NEW(memory, int, server_count)};
    if (!build.workers || !build.parameter_servers)
        return OUT_OF_MEMORY(why);
    place_servers(plan, &build);
    *sync = (synchronisation){.kind = plan->kind, .parameter_server_count = plan->parameter_server_count};
    return plan->kind == SYNC_RING ? build_ring(&build, plan->worker_count, sync, why)
                                   : build_parameter_servers(&build, plan->worker_count, sync, why);
}
