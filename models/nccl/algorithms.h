/* NCCL's model of its own algorithms and protocols: latency + bytes / bandwidth, and the lowest wins. */
#pragma once

#include "models/nccl/nccl.h"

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

/* The hops that one chunk makes, inside servers and between them. */
typedef struct {
    int nvlink, network;
} nccl_hops;

nccl_hops nccl_hops_of(nccl_algorithm algorithm, collective_kind kind, nccl_shape shape);
