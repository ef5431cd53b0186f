#include "models/collectives/sends.h"

#include <math.h>

static collective sends_of(collective_kind kind, nccl_shape shape, const transfer_list *transfers,
                           double nvlink_share)
{
    collective built = {.kind = kind,
                        .shape = shape,
                        .patterns = {{transfers->items, transfers->count, 1, .name = collective_names[kind]}},
                        .nvlink_share = nvlink_share,
                        .sharing_ranks = 1};
    built.fabric_bytes_per_byte = pattern_bytes_per_byte(built.patterns);
    return built;
}

/* The NIC of a member in this server that is on the rail, or -1. */
static int nic_on_rail(const rank_group *group, const server_members *server, int rail)
{
    for (int member = server->first; member < server->first + server->count; member++)
        if (group->rails[member] == rail)
            return group->hosts[member];
    return -1;
}

static int relay_nic(const job_site *site, const rank_group *group, const server_members *server,
                     int receiver)
{
    const nccl_options *options = &site->work->nccl;
    return options->has_no_pxn || options->has_no_send_pxn
               ? -1
               : nic_on_rail(group, server, group->rails[receiver]);
}

/* ---- All-to-all ---- */

typedef struct {
    const job_site *site;
    token_routing routing;
    transfer_list there, back;
    double nvlink_share;
    int sharing_ranks;
} exchange;

static double load_of(const exchange *all, const rank_group *group, int first, int count)
{
    double load = all->routing.loads ? 0 : (double)count / group->size;
    for (int member = first; all->routing.loads && member < first + count; member++)
        load += all->routing.loads[member];
    return load;
}

static status add_both_ways(exchange *all, int from_host, int to_host, double there_share, double back_share,
                            message *why)
{
    TRY(job_site_connect(all->site, from_host, to_host,
                         (sim_transfer){.feeds = SIM_NO_TRANSFER, .share = there_share}, &all->there, why));
    const sim_transfer back = {all->there.items[all->there.count - 1].connection, SIM_NO_TRANSFER,
                               .share = back_share};
    return LIST_PUSH(all->site->memory, &all->back, back) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status send_to_member(exchange *all, const rank_group *group, const server_members *from, int to,
                             message *why)
{
    const int relay = relay_nic(all->site, group, from, to), sharing = relay < 0 ? 1 : from->count;
    all->sharing_ranks = (int)greater(all->sharing_ranks, sharing);
    for (int sender = from->first; sender < from->first + from->count; sender += sharing)
        TRY(add_both_ways(all, relay < 0 ? group->hosts[sender] : relay, group->hosts[to],
                          sharing * load_of(all, group, to, 1), load_of(all, group, sender, sharing), why));
    return STATUS_OK;
}

/* The share of a buffer that goes to the server, if a token goes there once however many of its experts are.
 * A token is allowed some of the servers, and its copies fall on those at random. */
static double server_share(const exchange *all, const rank_group *group, const server_members *server)
{
    const token_routing *routing = &all->routing;
    const double allowed =
        routing->most_servers > 0 ? lesser(routing->most_servers, group->server_count) : group->server_count;
    const double load = load_of(all, group, server->first, server->count),
                 chance_allowed = lesser(allowed * load, 1);
    return chance_allowed * (1 - pow(1 - load / chance_allowed, routing->copies)) / routing->copies;
}

/* As DeepEP does, each rank sends to the one at its own place in the other server, which hands the tokens on.
 */
static status send_to_server(exchange *all, const rank_group *group, const server_members *from,
                             const server_members *to, message *why)
{
    for (int place = 0; place < from->count; place++)
        TRY(add_both_ways(all, group->hosts[from->first + place], group->hosts[to->first + place % to->count],
                          server_share(all, group, to), server_share(all, group, from), why));
    return STATUS_OK;
}

/* A rank's NVLink carries what it exchanges inside its server, and what others relay for it. */
static void note_nvlink(exchange *all, const rank_group *group, const server_members *server)
{
    const bool is_relayed =
        all->routing.copies > 0 || relay_nic(all->site, group, server, server->first) >= 0;
    const double peers = (server->count - 1.0) * (is_relayed ? group->server_count : 1);
    for (int member = server->first; member < server->first + server->count; member++)
        all->nvlink_share = greater(all->nvlink_share, peers * load_of(all, group, member, 1));
}

static status send_from_server(exchange *all, const rank_group *group, const server_members *from,
                               message *why)
{
    note_nvlink(all, group, from);
    for (const server_members *to = group->servers; to < group->servers + group->server_count; to++) {
        if (to != from && all->routing.copies > 0)
            TRY(send_to_server(all, group, from, to, why));
        for (int member = to->first; to != from && all->routing.copies == 0 && member < to->first + to->count;
             member++)
            TRY(send_to_member(all, group, from, member, why));
    }
    return STATUS_OK;
}

status collective_all_to_all(const job_site *site, rank_groups groups, token_routing routing,
                             collective *there, collective *back, message *why)
{
    located_groups located;
    TRY(job_site_locate(site, groups, &located, why));
    const double connections = (double)groups.count * (located.shape.servers - 1);
    if (connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "all-to-all in groups of %d makes %.0f connections; the limit is %d",
                         groups.size, connections, MAX_CONNECTIONS);
    TRY(job_site_begin(site, (connection_purpose){.use = USE_SEND, .shape = located.shape}, why));
    exchange all = {.site = site, .routing = routing, .sharing_ranks = 1};
    for (const rank_group *group = located.items; group < located.items + located.count; group++)
        for (int server = 0; server < group->server_count; server++)
            TRY(send_from_server(&all, group, &group->servers[server], why));
    *there = sends_of(ALL_TO_ALL, located.shape, &all.there, all.nvlink_share);
    *back = sends_of(ALL_TO_ALL, located.shape, &all.back, all.nvlink_share);
    there->sharing_ranks = back->sharing_ranks = all.sharing_ranks;
    return STATUS_OK;
}

/* ---- To one peer ---- */

static const sim_transfer WHOLE_BUFFER = {.feeds = SIM_NO_TRANSFER, .share = 1};

status collective_send_to_next(const job_site *site, const located_groups *groups, collective *built,
                               message *why)
{
    transfer_list transfers = {0};
    TRY(job_site_begin(site, (connection_purpose){.use = USE_SEND, .shape = groups->shape}, why));
    for (const rank_group *group = groups->items; group < groups->items + groups->count; group++)
        for (const server_members *from = group->servers;
             group->server_count > 1 && from < group->servers + group->server_count; from++) {
            const int sender = from->first + from->count - 1, receiver = (sender + 1) % group->size;
            const int relay = relay_nic(site, group, from, receiver);
            TRY(job_site_connect(site, relay < 0 ? group->hosts[sender] : relay, group->hosts[receiver],
                                 WHOLE_BUFFER, &transfers, why));
        }
    *built = sends_of(SEND_RECEIVE, groups->shape, &transfers, groups->shape.local_ranks > 1);
    return STATUS_OK;
}

/* A pipeline's communicator has one rank of each stage, so there is nobody to relay. */
status collective_shift(const job_site *site, int first, int count, int distance, int ranks,
                        collective *shift, message *why)
{
    const nccl_shape shape = {ranks, ranks, 1, 1};
    transfer_list transfers = {0};
    TRY(job_site_begin(site, (connection_purpose){.use = USE_SEND, .shape = shape}, why));
    for (int rank = first; rank < first + count; rank++)
        if (job_site_server(site, rank) != job_site_server(site, rank + distance))
            TRY(job_site_connect(site, job_site_host(site, rank), job_site_host(site, rank + distance),
                                 WHOLE_BUFFER, &transfers, why));
    *shift = sends_of(SEND_RECEIVE, shape, &transfers, transfers.count < count);
    collective_rename(shift, "pipeline send");
    return STATUS_OK;
}
