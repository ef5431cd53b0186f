#include "models/workloads/collectives.h"

#include "common/random.h"

const char *const collective_names[] = {
    "all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "send-receive", NULL};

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
    if (rank_count > net->host_count)
        return BAD_INPUT(why, "the job has %.0f GPUs, and the fabric only %d", rank_count, net->host_count);
    int *servers = ARENA_NEW(memory, int, server_count);
    if (!servers)
        return OUT_OF_MEMORY(why);
    for (int server = 0; server < server_count; server++)
        servers[server] = server;
    placement_shuffle(how, servers, server_count);
    *site = (job_site){net, memory, work, servers};
    return STATUS_OK;
}

status job_connect(const job_site *site, int from_host, int to_host, int *connection, message *why)
{
    const demand wanted = {.source = from_host, .target = to_host};

    *connection = site->work->demands.count;
    return LIST_PUSH(site->memory, &site->work->demands, wanted) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static int server_of(const job_site *site, int rank)
{
    return rank / site->net->gpus_per_server;
}

static int host_of(const job_site *site, int rank)
{
    return fabric_host(site->net, site->servers[server_of(site, rank)], rank % site->net->gpus_per_server);
}

static int member_rank(rank_groups groups, int group, int member)
{
    return groups.first + group / groups.stride * groups.stride * groups.size + group % groups.stride +
           member * groups.stride;
}

typedef LIST_OF(sim_leg) leg_list;

static status add_leg(const job_site *site, int from_rank, int to_rank, sim_leg leg, leg_list *legs,
                      message *why)
{
    TRY(job_connect(site, host_of(site, from_rank), host_of(site, to_rank), &leg.connection, why));
    return LIST_PUSH(site->memory, legs, leg) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static collective finished(const job_site *site, const char *name, const leg_list *legs, int step_count,
                           double nvlink_share)
{
    collective built = {.pattern = {legs->items, legs->count, step_count, name},
                        .nvlink_ps_per_byte = nvlink_share / sim_from_bps(site->net->nvlink_bps),
                        .step_latency_ps = site->net->step_latency_s * PS_PER_S,
                        .host_steps = 1};
    for (int i = 0; i < legs->count; i++)
        built.fabric_bytes_per_byte += legs->items[i].share * step_count;
    return built;
}

/* ---- Rings ---- */

/* The members of a group that share a server. */
typedef struct {
    int first, count;
} member_run;

static member_run run_at(const job_site *site, rank_groups groups, int group, int first)
{
    member_run run = {first % groups.size, 1};
    const int server = server_of(site, member_rank(groups, group, run.first));
    while (run.first + run.count < groups.size &&
           server_of(site, member_rank(groups, group, run.first + run.count)) == server)
        run.count++;
    return run;
}

typedef struct {
    int servers, channels;
} ring_shape;

static ring_shape shape_of(const job_site *site, rank_groups groups, int group)
{
    ring_shape shape = {0};
    for (int member = 0; member < groups.size; shape.servers++) {
        const member_run run = run_at(site, groups, group, member);
        shape.channels = run.count > shape.channels ? run.count : shape.channels;
        member += run.count;
    }
    return shape;
}

/* As NCCL does, one ring through the whole group for each NIC that it has in a server. */
static status add_ring(const job_site *site, rank_groups groups, int group, double step_share, leg_list *legs,
                       message *why)
{
    const ring_shape shape = shape_of(site, groups, group);
    const int first_leg = legs->count;
    member_run from = run_at(site, groups, group, 0);
    for (int server = 0; shape.servers > 1 && server < shape.servers; server++) {
        const member_run to = run_at(site, groups, group, from.first + from.count);
        for (int channel = 0; channel < shape.channels; channel++) {
            const sim_leg leg = {.feeds = first_leg + (server + 1) % shape.servers * shape.channels + channel,
                                 .share = step_share / shape.channels};
            TRY(add_leg(site, member_rank(groups, group, from.first + channel % from.count),
                        member_rank(groups, group, to.first + channel % to.count), leg, legs, why));
        }
        from = to;
    }
    return STATUS_OK;
}

/* In a pass over N ranks every link of a ring moves (N - 1) / N of the buffer, or in a broadcast all of it.
 * The steps within a server are folded into those between servers. */
static status build_ring(const job_site *site, rank_groups groups, collective_kind kind, collective *ring,
                         message *why)
{
    const int passes = kind == ALL_REDUCE ? 2 : 1;
    const double link_share = groups.size > 1 ? collective_bus_factor(kind, groups.size) : 0;
    double nvlink_share = 0;
    int step_count = 0;
    for (int group = 0; group < groups.count / groups.size; group++) {
        const ring_shape shape = shape_of(site, groups, group);
        step_count = (int)greater(step_count, passes * (shape.servers - 1));
        nvlink_share = greater(
            nvlink_share, link_share * (shape.servers > 1 ? (shape.channels - 1.0) / shape.channels : 1));
    }
    leg_list legs = {0};
    for (int group = 0; step_count > 0 && group < groups.count / groups.size; group++)
        TRY(add_ring(site, groups, group, link_share / step_count, &legs, why));
    *ring = finished(site, collective_names[kind], &legs, step_count, nvlink_share);
    ring->host_steps = passes * (groups.size - 1);
    return STATUS_OK;
}

/* ---- Single steps ---- */

typedef struct {
    leg_list there, back;
    double nvlink_share;
} exchange;

static status add_sender(const job_site *site, rank_groups groups, int group, int from, const double *loads,
                         exchange *all, message *why)
{
    const int from_rank = member_rank(groups, group, from);
    const double own_load = loads ? loads[from] : 1.0 / groups.size;
    double local_out = 0, local_in = 0;
    for (int to = 0; to < groups.size; to++) {
        const int to_rank = member_rank(groups, group, to);
        const double load = loads ? loads[to] : own_load;
        if (server_of(site, to_rank) == server_of(site, from_rank)) {
            local_out += to == from ? 0 : load;
            local_in += to == from ? 0 : own_load;
            continue;
        }
        TRY(add_leg(site, from_rank, to_rank, (sim_leg){.feeds = SIM_NO_LEG, .share = load}, &all->there,
                    why));
        const sim_leg back = {all->there.items[all->there.count - 1].connection, SIM_NO_LEG, own_load};
        if (!LIST_PUSH(site->memory, &all->back, back))
            return OUT_OF_MEMORY(why);
    }
    all->nvlink_share = greater(all->nvlink_share, greater(local_out, local_in));
    return STATUS_OK;
}

status collective_all_to_all(const job_site *site, rank_groups groups, const double *loads, collective *there,
                             collective *back, message *why)
{
    const double connections = (double)groups.count * (groups.size - 1);
    if (connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "all-to-all in groups of %d makes %.0f connections; the limit is %d",
                         groups.size, connections, MAX_CONNECTIONS);
    exchange all = {0};
    for (int group = 0; group < groups.count / groups.size; group++)
        for (int from = 0; from < groups.size; from++)
            TRY(add_sender(site, groups, group, from, loads, &all, why));
    *there = finished(site, collective_names[ALL_TO_ALL], &all.there, 1, all.nvlink_share);
    *back = finished(site, collective_names[ALL_TO_ALL], &all.back, 1, all.nvlink_share);
    return STATUS_OK;
}

status collective_shift(const job_site *site, int first, int count, int distance, collective *shift,
                        message *why)
{
    leg_list legs = {0};
    for (int rank = first; rank < first + count; rank++)
        if (server_of(site, rank) != server_of(site, rank + distance))
            TRY(add_leg(site, rank, rank + distance, (sim_leg){.feeds = SIM_NO_LEG, .share = 1}, &legs, why));
    *shift = finished(site, "pipeline send", &legs, 1, legs.count < count);
    return STATUS_OK;
}

static status build_exchange(const job_site *site, rank_groups groups, collective *built, message *why)
{
    leg_list legs = {0};
    for (int group = 0; group < groups.count / groups.size; group++)
        for (int member = 0; member < groups.size; member++) {
            const int from = member_rank(groups, group, member),
                      to = member_rank(groups, group, (member + 1) % groups.size);
            if (server_of(site, from) != server_of(site, to))
                TRY(add_leg(site, from, to, (sim_leg){.feeds = SIM_NO_LEG, .share = 1}, &legs, why));
        }
    *built = finished(site, collective_names[SEND_RECEIVE], &legs, 1, legs.count < groups.count);
    return STATUS_OK;
}

status collective_build(const job_site *site, collective_kind kind, rank_groups groups, collective *built,
                        message *why)
{
    if (kind == ALL_TO_ALL)
        return collective_all_to_all(site, groups, NULL, built, &(collective){0}, why);
    return kind == SEND_RECEIVE ? build_exchange(site, groups, built, why)
                                : build_ring(site, groups, kind, built, why);
}
