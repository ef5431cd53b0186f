/* The seam between workloads and the simulator. A workload is a state machine: it posts operations, sets
 * alarms, and hears the tag of each when it is done. It never sees an engine, and the transfers inside an
 * operation never pass through it. */
#pragma once

#include "simcore/network.h"

typedef struct sim_runtime sim_runtime;

enum { SIM_NO_TRANSFER = -1, SIM_URGENCIES = 8, SIM_MAX_TENANTS = 16, SIM_FIGURES = 20 };

/* One connection's part in a pattern: it sends once in every step. */
typedef struct {
    int connection;
    int feeds; /* the transfer whose later steps wait for this one's, or SIM_NO_TRANSFER; at most two feed one
                */
    double share;   /* of the operation's bytes, in each step */
    int also_feeds; /* likewise, in a tree only */
} sim_transfer;

/* Who sends to whom. A transfer starts step k when step k - 1 - lead has ended, both its own and those of the
 * transfers that feed it. In a tree it passes on what their step k brought, and the transfers that it feeds
 * must have started step k - 1 - lead. A pattern is immutable and outlives the run, so its address identifies
 * it. */
typedef struct {
    const sim_transfer *transfers;
    int transfer_count, step_count;
    const char *name; /* for timelines */
    int lead;         /* the steps that a transfer may start while an earlier one is under way */
    bool is_tree;
} sim_pattern;

typedef struct {
    const sim_pattern *pattern;
    double bytes;         /* of one round */
    double flag_share;    /* so much more goes with the bytes, beside the packets' headers */
    int extra_rounds;     /* the pattern's steps follow so many times more, without a break */
    double window_bytes;  /* each queue pair's cap on unacknowledged bytes, or 0 */
    sim_ps step_gap_ps;   /* the least time between the starts of a transfer's steps */
    sim_ps step_delay_ps; /* from the end of a transfer's messages to the end of its step */
    sim_ps relay_ps;      /* more of that, if another step waits for this one */
    sim_ps least_ps;      /* the steps last at least this long: the part that stays inside servers */
    sim_ps tail_ps;       /* from then until the operation ends */
    bool repeats;         /* many like it follow, so the runtime may project some from others */
    bool is_ambient; /* a flow on a new queue pair, of traffic that is always there, so others are projected
                        all the same */
    int urgency;     /* from 0, the most urgent, to SIM_URGENCIES - 1; only tensor-aware switches heed it */
} sim_operation;

static inline int sim_step_count(const sim_operation *operation)
{
    return operation->pattern->step_count * (1 + operation->extra_rounds);
}

typedef struct {
    /* Makes the run's own state, in `memory`, and starts work. NULL when memory runs out. */
    void *(*begin)(const void *plan, sim_runtime *runtime, arena *memory);
    void (*hear)(void *state, int64_t tag);
    void (*report)(void *state, double *figures); /* [SIM_FIGURES] of a tenant, once the run ends; or NULL */
} sim_workload;

typedef struct {
    const char *name; /* for timelines, like the worker */
    int worker;
    sim_ps duration_ps;
} sim_work;
