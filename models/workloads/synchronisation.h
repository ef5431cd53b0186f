/* The traffic that averages one piece of gradient over the workers. GPU k of a server only ever sends to
 * GPU k of another, so every NIC carries its share and the rest stays on NVLink. */
#pragma once

#include "models/workloads/job.h"

typedef enum { SYNC_RING, SYNC_PARAMETER_SERVER } sync_kind;

typedef struct {
    sync_kind kind;
    int worker_count, parameter_server_count; /* servers of each kind */
    bool is_scattered;                        /* servers in seeded random order, not by number */
    uint64_t placement_seed;
} sync_plan;

typedef struct {
    sync_kind kind;
    int parameter_server_count;
    sim_pattern ring;
    sim_pattern *pushes, *pulls; /* [parameter_server_count] */
    double nvlink_ps_per_byte;   /* of a piece */
    double fabric_bytes_per_byte;
} synchronisation;

/* Adds the connections to the job's demands. */
status synchronisation_build(const sync_plan *plan, fabric *net, arena *memory, job *work,
                             synchronisation *sync, message *why);
