/* Which flows cross which port, and so which ports must be watched. Never called during a step. */
#pragma once

#include "simcore/fluid/state.h"

/* False when memory runs out. */
bool fluid_add_entry(fluid_state *state, int flow, int hop, sim_ps now_ps);
void fluid_remove_entry(fluid_state *state, int flow, int hop);
void fluid_review_port(fluid_state *state, int port_number);
