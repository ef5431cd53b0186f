/* How densely one pass through a workload is sampled. A run is one or more passes. */
#pragma once

#include "simcore/sampling/dry_runs.h"
#include "simcore/sampling/phases.h"

typedef struct {
    double jump_error;             /* that one jump may add, as a share of the span; 0 simulates everything */
    double window_effort;          /* the least that is simulated between jumps, in bytes */
    bool is_rough;                 /* all communicators are sampled briefly, and may borrow estimates */
    const dry_runs *past_dry_runs; /* or NULL if no communicator is minor */
    dry_runs *dry_runs;            /* to add to, in a pass without an engine; or NULL */
    sim_ps least_span_ps;          /* what is known of the span beforehand */
    double least_lap_ps[SIM_MAX_TENANTS]; /* and of each tenant's laps */
    sim_phases *phases;                   /* or NULL */
} sim_pass;
