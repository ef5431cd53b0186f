/* The list of a pass's phases, from which those for the packet engine are chosen. */
#pragma once

#include "simcore/traffic.h"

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
    sim_phase totals; /* of the pass, when the latest phase began */
} sim_phases;

/* Ends the latest phase, if there is one, and lists the next unless the pass is over. */
void phases_turn(sim_phases *phases, const sim_traffic *traffic, sim_ps now_ps, double busy_ps, bool is_over);

/* Each picosecond between the two times stands for so many of the critical path. */
void phases_weigh(sim_phases *phases, sim_ps from_ps, sim_ps until_ps, double weight);
