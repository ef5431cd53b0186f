/* The traffic of collectives, as NCCL sends it. Bytes between GPUs of one server stay on NVLink. A collective
 * is built once, with the connections of every algorithm that it may use; each call then chooses one. */
#pragma once

#include "models/job/site.h"

/* The host's time for one, unless a scenario says otherwise. */
#define COLLECTIVE_LAUNCH_S 10e-6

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

/* In a send-receive each rank sends its buffer to the next. */
status collective_build(const job_site *site, collective_kind kind, rank_groups groups, collective *built,
                        message *why);

/* How tokens go to the ranks that hold their experts. */
typedef struct {
    const double *loads; /* [size] each member's share of every buffer, or NULL for an even one */
    int copies;       /* 0, or the buffer holds each token so many times, and it goes once to each server */
    int most_servers; /* that those copies may go to, or 0 */
} token_routing;

/* The way back uses the same connections. */
status collective_all_to_all(const job_site *site, rank_groups groups, token_routing routing,
                             collective *there, collective *back, message *why);

/* Each of the ranks sends its buffer to the one `distance` further on, in communicators of so many. */
status collective_shift(const job_site *site, int first, int count, int distance, int ranks,
                        collective *shift, message *why);

/* Whether it sends anything, be it over NVLink. */
static inline bool collective_has_peers(const collective *chosen)
{
    return chosen->shape.ranks > 1;
}

void collective_rename(collective *built, const char *name);

sim_operation collective_operation(const collective *chosen, double bytes, const job_run *told);

/* For the builders. */
status collective_send_to_next(const job_site *site, const located_groups *groups, collective *built,
                               message *why);
double pattern_bytes_per_byte(const sim_pattern *pattern);
