/* What a workload may ask of the runtime. simcore/operation.h describes the seam. */
#pragma once

#include "simcore/operation.h"

/* Tags are never negative. These calls do not fail: if memory runs out, the run ends with that status after
 * the workload returns. */
sim_ps sim_now_ps(const sim_runtime *runtime);
void sim_post(sim_runtime *runtime, sim_operation operation, int64_t tag);
void sim_compute(sim_runtime *runtime, sim_work work, int64_t tag);
void sim_set_alarm(sim_runtime *runtime, sim_ps at_ps, int64_t tag);

/* From now on the host's links run no faster than this, both ways; 0 lifts the limit. */
void sim_limit_host(sim_runtime *runtime, int host, double speed_bps);

/* Ends the warm-up, even if there is none: forgets what was counted so far. An operation's bytes count when
 * it is posted. */
void sim_begin_measuring(sim_runtime *runtime);
void sim_finish(sim_runtime *runtime);

/* ---- For a workload that runs others, its tenants. All that follows from an event is that event's tenant's.
 * ---- */

int sim_tenant(const sim_runtime *runtime);

/* Until the next event, or until what it returns is given back. */
int sim_act_for(sim_runtime *runtime, int tenant);
void sim_resume_tenant(sim_runtime *runtime, int earlier);

/* The tenant is measured from the latest start of its laps to the end of its latest lap. */
void sim_begin_laps(sim_runtime *runtime);
void sim_end_lap(sim_runtime *runtime);
double *sim_tenant_figures(sim_runtime *runtime, int tenant);

/* ---- For ambient traffic. All other traffic is the foreground. ---- */

bool sim_has_fabric(const sim_runtime *runtime); /* or else it is infinitely fast */
bool sim_is_measuring(const sim_runtime *runtime);

/* Whether any is being simulated; and a call for one alarm when some next is. */
bool sim_has_foreground(const sim_runtime *runtime);
void sim_await_foreground(sim_runtime *runtime, int64_t tag);

/* Nothing is projected until each hold is given up. */
void sim_hold_on_fabric(sim_runtime *runtime, bool holds);

/* What an operation of one transfer and one step takes on an empty fabric. */
double sim_unloaded_ps(const sim_runtime *runtime, const sim_operation *operation);
