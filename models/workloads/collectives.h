/* The traffic of collectives. Bytes between GPUs of one server stay on NVLink; all others go from NIC to NIC.
 * Each builder adds its connections to the job's demands, which are routed afterwards. */
#pragma once

#include "models/workloads/job.h"

enum { MAX_CONNECTIONS = 1 << 22 };

typedef struct {
    bool is_scattered; /* servers in seeded random order, not by number */
    uint64_t seed;
} placement;

void placement_shuffle(placement how, int *servers, int count);

/* Rank r of the job is GPU r % gpus_per_server of servers[r / gpus_per_server]. */
typedef struct {
    const fabric *net;
    arena *memory;
    job *work;
    const int *servers;
} job_site;

/* Places so many ranks on the fabric's servers. */
status job_site_open(const fabric *net, placement how, double rank_count, arena *memory, job *work,
                     job_site *site, message *why);

status job_connect(const job_site *site, int from_host, int to_host, int *connection, message *why);

/* Groups of ranks that all run the same collective at once. The `count` ranks from `first` on are cut into
 * blocks of stride * size, and each block into `stride` interleaved groups. */
typedef struct {
    int first, count, stride, size;
} rank_groups;

/* Its size is one rank's whole buffer: the input of a reduce-scatter, the result of an all-gather. */
typedef struct {
    sim_pattern pattern;
    double nvlink_ps_per_byte;
    double fabric_bytes_per_byte; /* by all the groups */
    double fan_out;               /* the connections on which one NIC sends at once */
} collective;

/* One pass is a reduce-scatter or an all-gather, and two are an all-reduce. */
status collective_ring(const job_site *site, rank_groups groups, int passes, collective *ring, message *why);

/* Member j of a group gets the share loads[j] of every member's buffer, or an even share if that is NULL. The
 * way back uses the same connections. */
status collective_all_to_all(const job_site *site, rank_groups groups, const double *loads, collective *there,
                             collective *back, message *why);

/* Each of the ranks sends its buffer to the one `distance` further on. */
status collective_shift(const job_site *site, int first, int count, int distance, collective *shift,
                        message *why);

static inline sim_operation collective_operation(const collective *chosen, double bytes, const job_run *told)
{
    return (sim_operation){.pattern = &chosen->pattern,
                           .bytes = bytes,
                           .least_ps =
                               told->instant_nvlink ? 0 : (sim_ps)(bytes * chosen->nvlink_ps_per_byte),
                           .repeats = true};
}
