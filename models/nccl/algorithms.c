#include "models/nccl/algorithms.h"

#include "common/units.h"
#include "models/nccl/channels.h"

#include <math.h>

/* Microseconds, by protocol. */
static const struct {
    double base[NCCL_PROTOCOLS], nvlink_hop[NCCL_PROTOCOLS], network_hop[NCCL_PROTOCOLS];
} latencies[NCCL_ALGORITHMS] = {
    [NCCL_RING] = {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {2.7, 4, 14}},
    [NCCL_TREE] = {{6.8, 14, 8.4}, {0.6, 1.25, 4}, {5, 8.5, 14}},
    [NCCL_NVLS] = {.nvlink_hop[NCCL_SIMPLE] = 25},
    [NCCL_NVLS_TREE] = {.nvlink_hop[NCCL_SIMPLE] = 25, .network_hop[NCCL_SIMPLE] = 20.9},
};

/* Across servers, a ring's step takes at least the proxy thread's time, and a simple all-reduce's more. */
static const double PROXY_STEP_US = 1, SIMPLE_ALL_REDUCE_FACTOR = 1.4;

/* Caps on the bus bandwidth in GB/s, for one, two and more servers: LL's in all, and the others' for each
 * pair of channels, or each NIC under NVLS. */
typedef struct {
    double ll[3], ring_ll128[3], tree_ll128[3], tree[3], nvls_tree[3];
    double nvls_efficiency;
} bandwidth_caps;

static const bandwidth_caps caps_by_generation[] = {
    [GPU_AMPERE] = {{87.7, 22.5, 19}, {20, 20, 20}, {20, 20, 20}, {24, 23.6, 17.8}, {0}, 0},
    [GPU_HOPPER] =
        {{141, 45, 35}, {36.7, 36.7, 36.7}, {36.7, 36.7, 29}, {38.7, 41.4, 36}, {0, 57.7, 45.5}, 0.85},
    [GPU_BLACKWELL] = {{282, 90, 70}, {40, 40, 40}, {55.6, 31.67, 20}, {70, 42.8, 24}, {0, 96, 80}, 0.74},
};

/* The share of its bandwidth that a tree reaches, in tenths, for each power of two from 64 bytes on. */
enum { CORRECTED_SIZES = 23 };
static const char tree_corrections[NCCL_PROTOCOLS][CORRECTED_SIZES] = {
    {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10},
    {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9}};

static const double wire_factors[NCCL_PROTOCOLS] = {2, 128.0 / 120, 1};
static const double LL_BUFFER_BYTES = 512 << 10, LL128_BUFFER_BYTES = 4915200;
static const double LEAST_CHUNK_BYTES = 32 << 10, NVLS_CHUNK_BYTES = 128 << 10;

/* One way to run a call. */
typedef struct {
    const nccl *library;
    collective_kind kind;
    nccl_shape shape;
    nccl_algorithm algorithm;
    nccl_protocol protocol;
} candidate;

/* ---- Bandwidth ---- */

/* We have not read RCCL's own tables, so AMD's GPUs borrow Hopper's. */
static const bandwidth_caps *caps_of(const fabric *net)
{
    return &caps_by_generation[net->gpu->generation == GPU_INSTINCT ? GPU_HOPPER : net->gpu->generation];
}

static int cap_index(nccl_shape shape)
{
    return (int)lesser(shape.servers, 3) - 1;
}

/* Each head takes a share of every GPU's link, and a second of its own. Two servers exchange the data once.
 */
static double nvls_bus_bytes_per_s(const candidate *way, double nic_rate)
{
    const fabric *net = way->library->net;
    const double heads = way->shape.servers > 1 ? way->shape.nics : way->shape.local_ranks;
    const double inside = 2 * (heads - 1) / (heads + 1) * net->nvlink_bps / 8 * caps_of(net)->nvls_efficiency;
    if (way->shape.servers == 1)
        return inside;
    return lesser(inside, heads * lesser(nic_rate * (way->shape.servers == 2 ? 2 : 1),
                                         1e9 * caps_of(net)->nvls_tree[cap_index(way->shape)]));
}

/* A GPU with a NIC passes its own channels to the NIC, and only the others' over NVLink. */
static double channels_bytes_per_s(const candidate *way, int channels, double nic_rate)
{
    const nccl_shape shape = way->shape;
    const double nvlink_rate = way->library->net->nvlink_bps / 8;
    const double copy_rate = channels / 2.0 * nccl_channel_bytes_per_s(way->library->net);
    if (shape.servers == 1)
        return lesser(nvlink_rate, copy_rate);
    const double nvlink_share = shape.nics < shape.local_ranks ? 1 : 1 - 1.0 / shape.local_ranks;
    const double crossings =
        way->algorithm == NCCL_TREE && shape.servers == 2 && shape.local_ranks > 1 ? 0.5 : 1;
    const double even_nics = channels / ceil((double)channels / shape.nics); /* the fullest sets the pace */
    const double uneven_rate =
        even_nics < shape.nics ? even_nics * nccl_nic_bytes_per_s(way->library->net) : INFINITY;
    return lesser(lesser(copy_rate, nvlink_share > 0 ? nvlink_rate / nvlink_share : INFINITY),
                  lesser(shape.nics * nic_rate, uneven_rate) / crossings);
}

/* Of the buffer. */
static double bytes_per_s(const candidate *way, int channels, double nic_rate)
{
    const double bus_factor = collective_bus_factor(way->kind, way->shape.ranks);
    if (way->algorithm >= NCCL_NVLS)
        return nvls_bus_bytes_per_s(way, nic_rate) / bus_factor;
    const bandwidth_caps *caps = caps_of(way->library->net);
    const int at = cap_index(way->shape);
    const double rate = channels_bytes_per_s(way, channels, nic_rate), pairs_gb = channels / 2.0 * 1e9;
    if (way->algorithm == NCCL_RING)
        return (way->protocol == NCCL_LL      ? lesser(rate / 2, 1e9 * caps->ll[at])
                : way->protocol == NCCL_LL128 ? lesser(0.92 * rate, pairs_gb * caps->ring_ll128[at])
                                              : rate) /
               bus_factor;
    const double simple = lesser(0.92 * rate, pairs_gb * caps->tree[at]);
    return (way->protocol == NCCL_LL ? lesser(simple / 3.8, 1e9 * caps->ll[at])
            : way->protocol == NCCL_LL128
                ? lesser(simple * (at == 0 ? 7.0 / 9 : 120.0 / 128), pairs_gb * caps->tree_ll128[at])
                : simple) /
           2;
}

static double size_correction(const candidate *way, double bytes)
{
    const int index = ilogb(greater(bytes / 64, 1));
    const bool is_corrected =
        way->algorithm == NCCL_TREE ||
        (way->algorithm == NCCL_NVLS_TREE && way->library->net->gpu->generation == GPU_BLACKWELL);
    return is_corrected && index < CORRECTED_SIZES ? tree_corrections[way->protocol][index] / 10.0 : 1;
}

/* ---- Latency ---- */

nccl_hops nccl_hops_of(nccl_algorithm algorithm, collective_kind kind, nccl_shape shape)
{
    const int ring_crossings = nccl_ring_steps(kind, shape.servers),
              tree_crossings = 2 * ilogb(shape.servers);
    if (algorithm == NCCL_RING)
        return (nccl_hops){nccl_ring_steps(kind, shape.ranks) - ring_crossings, ring_crossings};
    return (nccl_hops){algorithm == NCCL_TREE ? 2 * (shape.local_ranks - 1) : 1, tree_crossings};
}

static nccl_plan with_latencies(const candidate *way)
{
    const bool is_ring_across = way->algorithm == NCCL_RING && way->shape.servers > 1;
    const nccl_algorithm crossing =
        is_ring_across && way->shape.local_ranks == 1 ? NCCL_TREE : way->algorithm;
    const double second_us = is_ring_across && way->protocol == NCCL_SIMPLE && way->kind == ALL_REDUCE
                                 ? 1e6 / SIMPLE_ALL_REDUCE_FACTOR
                                 : 1e6;
    return (nccl_plan){.algorithm = way->algorithm,
                       .protocol = way->protocol,
                       .base_s = latencies[way->algorithm].base[way->protocol] / second_us,
                       .nvlink_hop_s = greater(latencies[way->algorithm].nvlink_hop[way->protocol],
                                               is_ring_across * PROXY_STEP_US) /
                                       second_us,
                       .network_hop_s = latencies[crossing].network_hop[way->protocol] / second_us,
                       .wire_factor = wire_factors[way->protocol]};
}

/* The scenario's own latencies change how long a call takes, and not what NCCL believes. */
static nccl_plan calibrated(nccl_plan plan, const fabric *net)
{
    if (net->step_latency_s >= 0) {
        plan.base_s = 0;
        plan.nvlink_hop_s = plan.network_hop_s = net->step_latency_s;
    }
    plan.network_hop_s += net->network_latency_s;
    return plan;
}

nccl_plan nccl_plan_send(const nccl *library)
{
    return calibrated(with_latencies(&(candidate){.algorithm = NCCL_RING, .protocol = NCCL_SIMPLE}),
                      library->net);
}

/* ---- Choice ---- */

static bool is_possible(const candidate *way)
{
    const nccl_options *options = way->library->options;
    if (options->barred_algorithms[way->kind] >> way->algorithm & 1 ||
        options->barred_protocols[way->kind] >> way->protocol & 1)
        return false;
    if (way->algorithm < NCCL_NVLS)
        return way->algorithm == NCCL_RING || way->kind == ALL_REDUCE;
    return way->kind == ALL_REDUCE && way->protocol == NCCL_SIMPLE &&
           (way->algorithm == NCCL_NVLS) == (way->shape.servers == 1) &&
           nccl_has_nvls(way->library->net, options, way->shape);
}

static double estimate_s(const candidate *way, int channels, double bytes)
{
    const nccl_plan plan = with_latencies(way);
    const nccl_hops hops = nccl_hops_of(way->algorithm, way->kind, way->shape);
    const double rate = bytes_per_s(way, channels, nccl_nic_bytes_per_s(way->library->net));
    return plan.base_s + hops.nvlink * plan.nvlink_hop_s + hops.network * plan.network_hop_s +
           bytes / (rate * size_correction(way, bytes));
}

static double nvls_chunk_bytes(const candidate *way)
{
    const fabric *net = way->library->net;
    if (net->gpu->generation != GPU_BLACKWELL)
        return NVLS_CHUNK_BYTES / (way->shape.servers >= 4 ? 2 : 1);
    const bool is_fast = nccl_nic_bytes_per_s(net) > 0.99 * nccl_channel_bytes_per_s(net);
    return NVLS_CHUNK_BYTES * (!is_fast ? 0.5 : way->shape.servers == 2 ? 1 : 2);
}

/* A ring has a chunk for each rank on each channel. A tree's shrink until there are rounds enough to fill it.
 */
static double round_bytes(const candidate *way, const nccl_plan *plan, double bytes)
{
    const nccl_shape shape = way->shape;
    if (way->algorithm == NCCL_RING)
        return (double)shape.ranks * nccl_channels(way->library, shape) * plan->window_bytes /
               plan->wire_factor / (way->protocol == NCCL_SIMPLE ? 2 : NCCL_SLOTS);
    const bool is_nvls = way->algorithm == NCCL_NVLS_TREE;
    const double streams = is_nvls ? (double)nccl_nvls_channels(way->library, shape) * shape.nics
                                   : nccl_channels(way->library, shape);
    const double depth = shape.local_ranks + ilogb(shape.servers);
    double chunk_bytes =
        is_nvls ? nvls_chunk_bytes(way) : plan->window_bytes / NCCL_SLOTS / plan->wire_factor;
    while (chunk_bytes > 2 * LEAST_CHUNK_BYTES && bytes < (is_nvls ? 4 : 4 * depth) * streams * chunk_bytes)
        chunk_bytes /= 2;
    while (chunk_bytes > LEAST_CHUNK_BYTES && bytes < (is_nvls ? 1 : depth) * streams * chunk_bytes)
        chunk_bytes /= 2;
    return streams * chunk_bytes;
}

/* NCCL chooses by the channels that it found, whatever it is made to use. With no way left it takes a ring.
 */
nccl_plan nccl_choose(const nccl *library, collective_kind kind, nccl_shape shape, double bytes)
{
    static const nccl_options as_it_comes;
    const int own_channels = nccl_channels(&(nccl){.net = library->net, .options = &as_it_comes}, shape);
    candidate best = {library, kind, shape, NCCL_RING, NCCL_SIMPLE}, way = best;
    double best_s = INFINITY;
    for (way.algorithm = 0; way.algorithm < NCCL_ALGORITHMS; way.algorithm++)
        for (way.protocol = 0; way.protocol < NCCL_PROTOCOLS; way.protocol++) {
            const double way_s = is_possible(&way) ? estimate_s(&way, own_channels, bytes) : INFINITY;
            best = way_s < best_s ? way : best;
            best_s = lesser(way_s, best_s);
        }
    nccl_plan plan = calibrated(with_latencies(&best), library->net);
    plan.bytes_per_s = bytes_per_s(&best, nccl_channels(library, shape), INFINITY) *
                       (shape.servers == 1           ? size_correction(&best, bytes)
                        : best.algorithm < NCCL_NVLS ? library->net->channel_efficiency
                                                     : 1);
    plan.window_bytes = best.protocol == NCCL_LL      ? LL_BUFFER_BYTES
                        : best.protocol == NCCL_LL128 ? LL128_BUFFER_BYTES
                                                      : library->buffer_bytes;
    plan.round_bytes = round_bytes(&best, &plan, bytes);
    return plan;
}
