/* The seam between workloads and the simulator. A workload is a state machine: it posts operations, sets
 * alarms, and hears the tag of each when it is done. It never sees an engine, and the transfers inside an
 * operation never pass through it. */
#pragma once

#include "simcore/network.h"

typedef struct sim_driver sim_driver;

enum { SIM_NO_LEG = -1, SIM_URGENCIES = 8 };

/* One connection's part in a pattern: it sends once in every step. */
typedef struct {
    int connection;
    int feeds;    /* the leg whose next step waits for this one's step, or SIM_NO_LEG; no leg is fed twice */
    double share; /* of the operation's bytes, in each step */
} sim_leg;

/* Who sends to whom. A leg starts a step when its last one has ended, and so has that of the leg that feeds
 * it. A pattern is immutable and outlives the run, so its address identifies it. */
typedef struct {
    const sim_leg *legs;
    int leg_count, step_count;
    const char *name; /* for timelines */
} sim_pattern;

typedef struct {
    const sim_pattern *pattern;
    double bytes;
    sim_ps least_ps;      /* it lasts at least this long: the part that stays inside servers */
    sim_ps step_delay_ps; /* from the end of a leg's messages to the end of its step */
    bool repeats;         /* many like it follow, so the driver may project some from others */
    int urgency; /* from 0, the most urgent, to SIM_URGENCIES - 1; only tensor-aware switches heed it */
} sim_operation;

typedef struct {
    /* Makes the run's own state, in `memory`, and starts work. NULL when memory runs out. */
    void *(*begin)(const void *plan, sim_driver *driver, arena *memory);
    void (*hear)(void *state, int64_t tag);
} sim_workload;

typedef struct {
    const char *name; /* for timelines, like the worker */
    int worker;
    sim_ps duration_ps;
} sim_work;

/* Tags are never negative. These calls do not fail: if memory runs out, the run ends with that status after
 * the workload returns. */
sim_ps sim_now_ps(const sim_driver *driver);
void sim_post(sim_driver *driver, sim_operation operation, int64_t tag);
void sim_compute(sim_driver *driver, sim_work work, int64_t tag);
void sim_set_alarm(sim_driver *driver, sim_ps at_ps, int64_t tag);

/* From now on the host's links run no faster than this, both ways; 0 lifts the limit. */
void sim_limit_host(sim_driver *driver, int host, double speed_bps);

/* Ends the warm-up, even if there is none: forgets what was counted so far. An operation's bytes count when
 * it is posted. */
void sim_begin_measuring(sim_driver *driver);
void sim_finish(sim_driver *driver);
