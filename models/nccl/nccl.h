/* What NCCL decides for a communicator: its channels, and for each call an algorithm and a protocol. The
 * constants are those of NCCL 2.30; docs/methods/traffic.md has the method. */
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

/* What a connection is for. Each use has channels, and so queue pairs, of its own. */
typedef enum { USE_PLAIN, USE_RING, USE_TREE, USE_NVLS_TREE, USE_SEND } nccl_use;
