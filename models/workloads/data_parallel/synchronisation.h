/* The traffic that averages one piece of gradient over the workers. NIC k of a server only ever sends to
 * NIC k of another, so each carries its share and the rest stays on NVLink. */
#pragma once

#include "models/collectives/collectives.h"

typedef enum { SYNC_RING, SYNC_PARAMETER_SERVER } sync_kind;

typedef struct {
    sync_kind kind;
    int worker_count, parameter_server_count; /* servers of each kind */
    placement placed;
} sync_plan;

/* What the remedies for stragglers make of one worker. */
typedef struct {
    bool is_relayed, withholds;
    int helper;          /* if either: a healthy worker near it */
    int ward_count;      /* the workers whose helper it is */
    double batch_factor; /* its batch over today's */
    sim_pattern to_helper, from_helper;
} worker_role;

typedef struct {
    sync_kind kind;
    const fabric *net;
    int worker_count, parameter_server_count;
    const int *workers;          /* [worker_count] their servers */
    collective ring;             /* of those that are not relayed */
    collective lean_ring;        /* nor withhold */
    sim_pattern *pushes, *pulls; /* [parameter_server_count][worker_count] */
    const worker_role *roles;    /* [worker_count] or NULL */
    double nvlink_ps_per_byte;   /* of a piece, before it is pushed */
    double fabric_bytes_per_byte;
} synchronisation;

/* These add the connections to the job's demands. The second fills the roles' patterns, and keeps
 * the roles. */
status synchronisation_build(const sync_plan *plan, const fabric *net, arena *memory, job *work,
                             synchronisation *sync, message *why);
status synchronisation_assign(worker_role *roles, arena *memory, job *work, synchronisation *sync,
                              message *why);
