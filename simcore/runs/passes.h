/* Finds how densely a run must be sampled for its tolerance. */
#pragma once

#include "simcore/runtime/runtime.h"

/* Drives the workload until a pass is within the tolerance, and leaves that one in `pass`, where the caller
 * may have set the phases. The result's arrays are put in `memory`. */
status passes_run(const sim_setup *setup, sim_pass *pass, arena *memory, sim_result *result, message *why);

/* An estimate may stray past what can happen. This brings it back, which can only lessen its error. */
void passes_keep_possible(const sim_network *network, const sim_pass *pass, sim_result *result);
