/* A collective as it is built: the patterns of every algorithm that it may use. */
#pragma once

#include "models/job/site.h"

/* Its size is one rank's whole buffer: the input of a reduce-scatter, the result of an all-gather. */
typedef struct {
    collective_kind kind;
    nccl_shape shape;
    sim_pattern patterns[NCCL_ALGORITHMS]; /* sends have only the first */
    sim_pattern looping_ring;              /* for a buffer that takes several rounds */
    double fabric_bytes_per_byte;          /* by all the groups, in the first pattern */

    /* Of sends. */
    double nvlink_share; /* of the buffer, on the busiest GPU's link */
    int sharing_ranks;   /* that send on one connection */
} collective;

/* Whether it sends anything, be it over NVLink. */
static inline bool collective_has_peers(const collective *chosen)
{
    return chosen->shape.ranks > 1;
}

void collective_rename(collective *built, const char *name);

double pattern_bytes_per_byte(const sim_pattern *pattern);
