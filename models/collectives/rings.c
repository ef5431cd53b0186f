#include "models/collectives/rings.h"

#include "models/nccl/channels.h"

/* Transfers from one server to another, on each NIC. `transfer` is the first NIC's, and the others feed those
 * after. */
static status add_edge(const job_site *site, const rank_group *group, int from, int to, int nics,
                       sim_transfer transfer, transfer_list *transfers, message *why)
{
    transfer.share /= nics;
    for (int nic = 0; nic < nics; nic++) {
        TRY(job_site_connect(site, group_nic(group, from, nic), group_nic(group, to, nic), transfer,
                             transfers, why));
        transfer.feeds += transfer.feeds != SIM_NO_TRANSFER;
        transfer.also_feeds += transfer.also_feeds != SIM_NO_TRANSFER;
    }
    return STATUS_OK;
}

/* ---- Rings ---- */

/* A chunk that enters a server passes all its GPUs before it leaves, so that many steps are under way. */
static status build_ring(const job_site *site, const located_groups *groups, collective *built, message *why)
{
    const nccl_shape shape = groups->shape;
    const int step_count = nccl_ring_steps(built->kind, shape.ranks), depth = shape.ranks / shape.servers;
    const double share = collective_bus_factor(built->kind, shape.ranks) / step_count;
    transfer_list transfers = {0};
    TRY(job_site_begin(site, (connection_purpose){.use = USE_RING, .shape = shape}, why));
    for (const rank_group *group = groups->items; group < groups->items + groups->count; group++)
        for (int from = 0, first = transfers.count; group->server_count > 1 && from < group->server_count;
             from++) {
            const int to = (from + 1) % group->server_count;
            TRY(add_edge(site, group, from, to, shape.nics,
                         (sim_transfer){.feeds = first + to * shape.nics, .share = share}, &transfers, why));
        }
    built->patterns[NCCL_RING] = (sim_pattern){transfers.items, transfers.count, step_count,
                                               .lead = (int)lesser(depth, NCCL_SLOTS) - 1};
    built->looping_ring = built->patterns[NCCL_RING];
    built->looping_ring.lead += depth == 1; /* a full chunk goes in two slices */
    return STATUS_OK;
}

/* ---- Trees ---- */

/* In NCCL's binary tree, a node's lowest set bit is its height. Node 0 is the root, with one child. */
static int parent_of(int node, int count)
{
    const int height = node & -node, above = (node ^ height) | 2 * height;
    return above < count ? above : node ^ height;
}

/* The lower child or the higher, or 0. */
static int child_of(int node, int count, bool is_higher)
{
    int step = (node & -node) / 2;
    while (is_higher && step > 0 && node + step >= count)
        step /= 2;
    return step == 0 ? 0 : is_higher ? node + step : node - step;
}

/* The second tree is the first mirrored, or shifted by one if the servers are odd, so that a server
 * without children in one has some in the other. */
static int server_at(int node, int count, bool is_second)
{
    return !is_second ? node : count % 2 ? (node + 1) % count : count - 1 - node;
}

/* Half the data goes up the tree and down again. Each node but the root has its transfers up, and then those
 * down.
 */
static status add_tree(const job_site *site, const rank_group *group, int nics, bool is_second,
                       transfer_list *transfers, message *why)
{
    const int count = group->server_count, up = transfers->count - 2 * nics, down = up + nics,
              stride = 2 * nics;
    for (int node = 1; node < count; node++) {
        const int parent = parent_of(node, count), lower = child_of(node, count, false),
                  higher = child_of(node, count, true);
        const int own = server_at(node, count, is_second), above = server_at(parent, count, is_second);
        const sim_transfer upward = {.feeds = parent ? up + parent * stride : down + node * stride,
                                     .share = 0.5,
                                     .also_feeds = SIM_NO_TRANSFER};
        const sim_transfer downward = {.feeds = lower ? down + lower * stride : SIM_NO_TRANSFER,
                                       .share = 0.5,
                                       .also_feeds = higher ? down + higher * stride : SIM_NO_TRANSFER};
        TRY(add_edge(site, group, own, above, nics, upward, transfers, why));
        TRY(add_edge(site, group, above, own, nics, downward, transfers, why));
    }
    return STATUS_OK;
}

static status build_trees(const job_site *site, const located_groups *groups, nccl_algorithm algorithm,
                          collective *built, message *why)
{
    transfer_list transfers = {0};
    TRY(job_site_begin(site,
                       (connection_purpose){.use = algorithm == NCCL_TREE ? USE_TREE : USE_NVLS_TREE,
                                            .shape = groups->shape},
                       why));
    for (const rank_group *group = groups->items; group < groups->items + groups->count; group++)
        for (int is_second = 0; is_second <= 1; is_second++)
            TRY(add_tree(site, group, groups->shape.nics, is_second, &transfers, why));
    built->patterns[algorithm] =
        (sim_pattern){transfers.items, transfers.count, 1, .lead = NCCL_SLOTS - 1, .is_tree = true};
    return STATUS_OK;
}

status collective_rings(const job_site *site, collective_kind kind, const located_groups *groups,
                        collective *built, message *why)
{
    *built = (collective){.kind = kind, .shape = groups->shape};
    if (groups->shape.servers > 1)
        TRY(build_ring(site, groups, built, why));
    if (groups->shape.servers > 1 && kind == ALL_REDUCE) {
        TRY(build_trees(site, groups, NCCL_TREE, built, why));
        if (nccl_has_nvls(site->net, &site->work->nccl, groups->shape))
            TRY(build_trees(site, groups, NCCL_NVLS_TREE, built, why));
    }
    built->fabric_bytes_per_byte = pattern_bytes_per_byte(&built->patterns[NCCL_RING]);
    collective_rename(built, collective_names[kind]);
    return STATUS_OK;
}
