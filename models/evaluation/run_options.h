/* How one job is simulated. */
#pragma once

#include "models/job/conditions.h"
#include "models/settings/settings.h"
#include "simcore/runs/run.h"

typedef struct {
    const sim_engine *engine;
    double packet_share; /* with the packet engine: under 1, it only probes a fluid run with so much */
    uint64_t seed;       /* varies hashing, marking and random stragglers */
    double tolerance; /* the error allowed in the iteration time, as a share of it; 0 simulates everything */
    double window_effort; /* this and the next two are as in sim_setup, and only tests set them */
    bool plain_steps, no_avx2;
    unsigned without;             /* causes of delay, as in relief.h; no stored run has any */
    unsigned absent;              /* members of jobs together that are left out; likewise */
    int thread_count;             /* that this one run may use; 0 means one, and the result is the same */
    conditions under;             /* zero for those of the scenario */
    const settings *halfway_from; /* that about half of the switches and NICs still have; or NULL */
    const atomic_bool *cancel;
    sim_listener listener;
} run_options;
