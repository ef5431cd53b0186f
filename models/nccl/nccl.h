/* What NCCL decides for a communicator: its channels, and for each call an algorithm and a protocol. The
 * constants are those of NCCL 2.30; docs/nccl.md has the method. */
#pragma once

#include "models/fabric/fabric.h"

typedef enum {
    ALL_REDUCE,
    ALL_GATHER,
    REDUCE_SCATTER,
    ALL_TO_ALL,
    BROADCAST,
    SEND_RECEIVE,
    COLLECTIVE_KINDS
} collective_kind;

typedef enum { NCCL_RING, NCCL_TREE, NCCL_NVLS, NCCL_NVLS_TREE, NCCL_ALGORITHMS } nccl_algorithm;
typedef enum { NCCL_LL, NCCL_LL128, NCCL_SIMPLE, NCCL_PROTOCOLS } nccl_protocol;

/* Each ended by NULL. */
extern const char *const collective_names[], *const nccl_algorithm_names[], *const nccl_protocol_names[];

enum { NCCL_SLOTS = 8, NCCL_MAX_CHANNELS = 64, NCCL_MAX_SIGHTINGS = 16 };

/* A communicator. The last two count what it has in one server. */
typedef struct {
    int ranks, servers, local_ranks, nics;
} nccl_shape;

/* What a debug log showed of the communicators with so many ranks in each of several servers, or for 0 of
 * all. A count is negative if it was not shown. */
typedef struct {
    int local_ranks;
    int channels, peer_channels, nvls_channels;
} nccl_sighting;

/* The user's variables, other than those that are settings. All zero is NCCL as it comes. */
typedef struct {
    unsigned barred_algorithms[COLLECTIVE_KINDS], barred_protocols[COLLECTIVE_KINDS]; /* a bit for each */
    bool has_no_nvls, has_no_pxn, has_no_send_pxn; /* two variables turn PXN off, each on its own */
    int least_channels, most_channels, peer_channels;
    double send_chunk_bytes;
    int sighting_count;
    nccl_sighting sightings[NCCL_MAX_SIGHTINGS];
} nccl_options;

/* NCCL in one run. */
typedef struct {
    const fabric *net;
    const nccl_options *options;
    int channels; /* or 0 for its own choice */
    int queue_pairs;
    double buffer_bytes;
} nccl;

/* ---- channels.c ---- */

/* What a connection is for. Each use has channels, and so queue pairs, of its own. */
typedef enum { USE_PLAIN, USE_RING, USE_TREE, USE_NVLS_TREE, USE_SEND } nccl_use;

double nccl_nic_bytes_per_s(const fabric *net);

/* The most that NCCL plans on one channel, before it doubles them. */
double nccl_channel_bytes_per_s(const fabric *net);

int nccl_channels(const nccl *library, nccl_shape shape);
int nccl_nvls_channels(const nccl *library, nccl_shape shape);
int nccl_queue_pairs(const nccl *library, nccl_shape shape, nccl_use use);

/* One rank's bytes in flight to one peer, on one channel. */
double nccl_send_window_bytes(const nccl *library, nccl_shape shape, collective_kind kind);

/* Whether servers can reduce in their NVLink switches. */
bool nccl_has_nvls(const fabric *net, const nccl_options *options, nccl_shape shape);

/* ---- algorithms.c ---- */

typedef struct {
    nccl_algorithm algorithm;
    nccl_protocol protocol;
    double bytes_per_s; /* of the buffer, were the fabric infinitely fast */
    double base_s, nvlink_hop_s, network_hop_s;
    double wire_factor;  /* bytes sent for each of data: the low-latency protocols add flags */
    double window_bytes; /* of a channel */
    double round_bytes;  /* of the buffer, that all channels take through the ring or the tree at once */
} nccl_plan;

/* For the kinds that do not consist of sends. */
nccl_plan nccl_choose(const nccl *library, collective_kind kind, nccl_shape shape, double bytes);

/* The latencies of a send. */
nccl_plan nccl_plan_send(const nccl *library);

static inline bool collective_is_sends(collective_kind kind)
{
    return kind == ALL_TO_ALL || kind == SEND_RECEIVE;
}

static inline int nccl_ring_steps(collective_kind kind, int ranks)
{
    return (kind == ALL_REDUCE ? 2 : 1) * (ranks - 1);
}

/* The share of the buffer that each rank sends, as nccl-tests reckons it. */
static inline double collective_bus_factor(collective_kind kind, int ranks)
{
    return kind >= BROADCAST ? 1 : (double)nccl_ring_steps(kind, ranks) / ranks;
}

/* The hops that one chunk makes, inside servers and between them. */
typedef struct {
    int nvlink, network;
} nccl_hops;

nccl_hops nccl_hops_of(nccl_algorithm algorithm, collective_kind kind, nccl_shape shape);
