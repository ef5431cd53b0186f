#include "models/nccl/channels.h"

#include "common/units.h"

#include <math.h>

/* The search for channels fills a NIC to this share. Fast channels are then doubled, and all doubled again.
 */
static const double NIC_FILL = 0.96, DOUBLED_FROM_BYTES_PER_S = 25e9, ALWAYS_DOUBLED_FROM_BYTES_PER_S = 50e9;
enum { FEW_CHANNELS = 4 };

/* Sends get a channel for so much of a NIC. A channel serves a batch of peers at once, from shared slots. */
static const double PEER_CHANNEL_BYTES_PER_S = 14e9, SEND_CHUNK_BYTES = 128 << 10;
enum { BATCHED_PEERS = 8, SHARED_SLOTS = 16 };

double nccl_nic_bytes_per_s(const fabric *net)
{
    return NIC_FILL * net->network.host_speed_bps / 8 * net->network.nodes[net->hosts[0]].exit_count;
}

double nccl_channel_bytes_per_s(const fabric *net)
{
    return net->gpu->generation == GPU_BLACKWELL ? 96e9 : 48e9;
}

static nccl_sighting sighting_of(const nccl_options *options, nccl_shape shape)
{
    for (int i = 0; shape.servers > 1 && i < options->sighting_count; i++)
        if (options->sightings[i].local_ranks == 0 || options->sightings[i].local_ranks == shape.local_ranks)
            return options->sightings[i];
    return (nccl_sighting){0, -1, -1, -1};
}

static int searched_channels(const fabric *net, nccl_shape shape)
{
    if (shape.servers == 1)
        return net->gpu->generation == GPU_BLACKWELL ? 32 : 24;
    const double nic_rate = nccl_nic_bytes_per_s(net),
                 each_nic = ceil(nic_rate / nccl_channel_bytes_per_s(net) - 1e-9);
    const double rate = nic_rate / each_nic, count = shape.nics * each_nic;
    const bool has_enough =
        net->gpu->generation != GPU_AMPERE && count > FEW_CHANNELS && rate < ALWAYS_DOUBLED_FROM_BYTES_PER_S;
    return (int)lesser(count * (rate >= DOUBLED_FROM_BYTES_PER_S && !has_enough ? 4 : 2), NCCL_MAX_CHANNELS);
}

int nccl_channels(const nccl *library, nccl_shape shape)
{
    const nccl_options *options = library->options;
    const int seen = sighting_of(options, shape).channels;
    const int found = seen > 0 ? seen : searched_channels(library->net, shape);
    const int most = options->most_channels > 0 ? options->most_channels : NCCL_MAX_CHANNELS;
    return library->channels > 0 ? library->channels
                                 : (int)greater(lesser(found, most), options->least_channels);
}

bool nccl_has_nvls(const fabric *net, const nccl_options *options, nccl_shape shape)
{
    return (net->gpu->generation == GPU_HOPPER || net->gpu->generation == GPU_BLACKWELL) &&
           !options->has_no_nvls && shape.local_ranks > 2 &&
           shape.ranks == shape.servers * shape.local_ranks && (shape.servers == 1 || shape.nics > 1) &&
           sighting_of(options, shape).nvls_channels != 0;
}

int nccl_nvls_channels(const nccl *library, nccl_shape shape)
{
    const int seen = sighting_of(library->options, shape).nvls_channels;
    const int on_blackwell = shape.servers == 2 ? 32 : 24;
    return seen > 0 ? seen : library->net->gpu->generation == GPU_BLACKWELL ? on_blackwell : 16;
}

static int power_of_two_from(double least)
{
    return (int)exp2(ceil(log2(greater(least, 1)) - 1e-9));
}

static int peer_channels(const nccl *library, nccl_shape shape)
{
    const int total = power_of_two_from(nccl_channels(library, shape)),
              seen = sighting_of(library->options, shape).peer_channels;
    const int wanted = library->options->peer_channels > 0 ? library->options->peer_channels
                       : library->channels > 0             ? 0
                                                           : seen;
    if (wanted > 0)
        return (int)lesser(power_of_two_from(wanted), total);
    int count = power_of_two_from(nccl_nic_bytes_per_s(library->net) / PEER_CHANNEL_BYTES_PER_S);
    while (count > 1 && count * ceil((double)shape.ranks / BATCHED_PEERS) > total)
        count /= 2;
    return count;
}

/* Half of a tree's channels are on each of two trees. Every channel of NVLS uses every NIC. */
int nccl_queue_pairs(const nccl *library, nccl_shape shape, nccl_use use)
{
    const double channels = use == USE_PLAIN  ? 1
                            : use == USE_SEND ? peer_channels(library, shape)
                            : use == USE_NVLS_TREE
                                ? nccl_nvls_channels(library, shape) / 2.0
                                : nccl_channels(library, shape) / (use == USE_TREE ? 2.0 : 1) / shape.nics;
    return (int)ceil(channels) * library->queue_pairs;
}

/* Peers beyond a batch wait their turn. Here all send at once, with that much less in flight. */
double nccl_send_window_bytes(const nccl *library, nccl_shape shape, collective_kind kind)
{
    const double chunk_bytes =
        library->options->send_chunk_bytes > 0 ? library->options->send_chunk_bytes : SEND_CHUNK_BYTES;
    const double peers_on_a_channel = (kind == ALL_TO_ALL ? shape.ranks - 1.0 : 1) *
                                      peer_channels(library, shape) /
                                      power_of_two_from(nccl_channels(library, shape));
    return lesser(chunk_bytes, library->buffer_bytes / NCCL_SLOTS) *
           lesser(SHARED_SLOTS / peers_on_a_channel, NCCL_SLOTS);
}
