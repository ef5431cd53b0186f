/* The traffic of collectives. Bytes between GPUs of one server stay on NVLink; all others go from NIC to NIC.
 * Each builder adds its connections to the job's demands, which are routed afterwards. */
#pragma once

#include "models/workloads/job.h"

enum { MAX_CONNECTIONS = 1 << 22 };

/* The host's time for one, unless a scenario says otherwise. */
#define COLLECTIVE_LAUNCH_S 10e-6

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

typedef enum { ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, BROADCAST, SEND_RECEIVE } collective_kind;
extern const char *const collective_names[]; /* ended by NULL */

/* The share of the buffer that each rank sends, as nccl-tests reckons it. */
static inline double collective_bus_factor(collective_kind kind, int ranks)
{
    return kind >= BROADCAST ? 1 : (kind == ALL_REDUCE ? 2 : 1) * (ranks - 1.0) / ranks;
}

/* Its size is one rank's whole buffer: the input of a reduce-scatter, the result of an all-gather. */
typedef struct {
    sim_pattern pattern;
    double nvlink_ps_per_byte;
    double fabric_bytes_per_byte; /* by all the groups */
    double step_latency_ps;
    int host_steps; /* that pay it: those inside servers too */
} collective;

/* All but the all-to-all go round rings. In a send-receive each rank sends its buffer to the next. */
status collective_build(const job_site *site, collective_kind kind, rank_groups groups, collective *built,
                        message *why);

/* Member j of a group gets the share loads[j] of every member's buffer, or an even share if that is NULL. The
 * way back uses the same connections. */
status collective_all_to_all(const job_site *site, rank_groups groups, const double *loads, collective *there,
                             collective *back, message *why);

/* Each of the ranks sends its buffer to the one `distance` further on. */
status collective_shift(const job_site *site, int first, int count, int distance, collective *shift,
                        message *why);

static inline sim_operation collective_operation(const collective *chosen, double bytes, const job_run *told)
{
    const double latency_ps = told->instant_host ? 0 : chosen->step_latency_ps * chosen->host_steps;
    return (sim_operation){
        .pattern = &chosen->pattern,
        .bytes = bytes,
        .least_ps = (sim_ps)(latency_ps + (told->instant_nvlink ? 0 : bytes * chosen->nvlink_ps_per_byte)),
        .step_delay_ps = (sim_ps)(latency_ps / greater(chosen->pattern.step_count, 1)),
        .repeats = true};
}
