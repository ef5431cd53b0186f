/* Which operations can decide a run's time? The workload runs several times without an engine. Each time, a
 * communicator takes what its busiest link needs, times another random factor. One that spends little time on
 * any of the critical paths cannot decide it. */
#pragma once

#include "common/random.h"
#include "simcore/setup.h"

/* An operation, and the one that it waited for. Cause 0 is none. */
typedef struct {
    int cause, communicator;
    sim_ps duration_ps;
} dry_operation;

typedef struct {
    int transfer_count;
    uint64_t settings;                /* bits for each kind of marking and of NIC rules that it meets */
    double link_ps_per_byte;          /* what its busiest link needs for a step; 0 until it is used */
    double critical_ps;               /* the most in any run */
    double slowdown, own_critical_ps; /* in this run */
} dry_communicator;

typedef struct {
    const sim_setup *setup;
    arena *memory;
    random_stream random;
    int *numbers; /* [connection_count] of the communicator whose patterns begin with it, or 0 */
    LIST_OF(dry_communicator) communicators; /* the first stands for any that no run used */
    double *port_ps_per_byte;                /* [port_count] scratch, left at zero */
    LIST_OF(dry_operation) operations;
    int first_measured;
} dry_runs;

/* The arena tells if memory ran out, here and below. */
void dry_runs_open(dry_runs *self, const sim_setup *setup, arena *memory);

/* Notes an operation that the `cause`-th led to, and makes it the cause. Returns its time on the fabric. */
sim_ps dry_runs_post(dry_runs *self, const sim_operation *operation, int *cause);

void dry_runs_begin_measuring(dry_runs *self);

/* Follows the critical path back from the run's last cause, and makes ready for another. */
void dry_runs_end_one(dry_runs *self, int cause);

static inline const dry_communicator *dry_runs_find(const dry_runs *self, const sim_pattern *pattern)
{
    return &self->communicators.items[self->numbers[pattern->transfers->connection]];
}
