/* Flows that cross no watched port, and move in closed form. */
#pragma once

#include "simcore/fluid/state.h"

/* The flow's receiver gets as much of this as has been posted. */
void fluid_deliver_coasting(fluid_state *state, traffic_pair *pair, double allowed_bytes);

void fluid_coast_to(fluid_state *state, int flow_number, sim_ps until_ps);
void fluid_plan_coasting(fluid_state *state, int flow_number);

/* One more of its ports is watched, or one fewer, which may make it take a lane or coast. */
void fluid_flow_count_watched(fluid_state *state, int flow_number, int change);
