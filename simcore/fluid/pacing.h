/* Senders that are too slow to be a fluid. A packet leaves at the start of its gap, and no increase ends that
 * gap sooner. So senders that were cut together come back one by one, where fluids would collide again. */
#pragma once

#include "simcore/fluid/state.h"

void fluid_review_pacing(fluid_state *state, int flow_number, sim_ps now_ps);
double fluid_run_sender(fluid_state *state, int flow_number, sim_ps from_ps, sim_ps until_ps);
