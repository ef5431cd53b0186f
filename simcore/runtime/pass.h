/* One pass of the runtime through a workload. A run is one or more of them. */
#pragma once

#include "simcore/run.h"
#include "simcore/sampling/dry_runs.h"

/* A phase is a stretch of the measured span in which the engine delivers a fixed number of bytes. */
typedef struct {
    sim_ps from_ps;
    double delivered_bytes;
    double busy_ps;     /* with an operation on the fabric */
    double decisive_ps; /* of the critical path, that its samples stand for */
    double congestion;  /* bytes held back in queues or by pauses, times picoseconds */
} sim_phase;

/* What one engine makes of a phase. */
typedef struct {
    double busy_ps, delivered_bytes;
    sim_port_counters *ports; /* [port_count] */
} sim_phase_outcome;

/* A phase that is run aside, on both engines from the same state. */
typedef struct {
    int phase;
    sim_phase_outcome fluid, packet;
} sim_probe;

typedef struct {
    arena *memory;
    double phase_bytes;
    LIST_OF(sim_phase) listed; /* filled by a pass without probes */
    sim_probe *probes; /* [probe_count] by rising phase. The pass ends with the last, and has no result */
    int probe_count;
} sim_phases;

typedef struct {
    double jump_error;    /* that one jump may add, as a share of the span; 0 simulates everything */
    double window_effort; /* the least that is simulated between jumps, in bytes */
    double brevity;       /* windows and segments are so many times shorter than usual; over 1 it is rough */
    const dry_runs *foresight;            /* or NULL if no communicator is minor */
    dry_runs *dry_runs;                   /* to add to, in a pass without an engine; or NULL */
    sim_ps least_span_ps;                 /* what is known of the span beforehand */
    double least_lap_ps[SIM_MAX_TENANTS]; /* and of each tenant's laps */
    sim_phases *phases;                   /* or NULL */
} sim_pass;

/* The result's arrays are in `memory`, which must hold nothing of others' that changes during the pass. */
status sim_drive(const sim_setup *setup, sim_pass pass, arena *memory, sim_result *result, message *why);
