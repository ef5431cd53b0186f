/* The runtime owns the clock. It lets the engine move what the workload posts, and tells the workload what is
 * done. */
#pragma once

#include "simcore/sampling/pass.h"

/* One pass. The result's arrays are in `memory`, which must hold nothing of others' that changes during the
 * pass. */
status sim_drive(const sim_setup *setup, sim_pass pass, arena *memory, sim_result *result, message *why);
