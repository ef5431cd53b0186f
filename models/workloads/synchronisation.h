/* The traffic that averages one piece of gradient over the workers. GPU k of a server only ever sends to
 * GPU k of another, so every NIC carries its share and the rest stays on NVLink. */
#pragma once

#include "models/workloads/collectives.h"

typedef enum { SYNC_RING, SYNC_PARAMETER_SERVER } sync_kind;

typedef struct {
    sync_kind kind;
    int worker_count, parameter_server_count; /* servers of each kind */
    placement placed;
} sync_plan;

typedef struct {
    sync_kind kind;
    int parameter_server_count;
    collective ring;
    sim_pattern *pushes, *pulls; /* [parameter_server_count] */
    double nvlink_ps_per_byte;   /* of a piece, before it is pushed */
    double fabric_bytes_per_byte;
} synchronisation;

/* Adds the connections to the job's demands. */
status synchronisation_build(const sync_plan *plan, fabric *net, arena *memory, job *work,
                             synchronisation *sync, message *why);
