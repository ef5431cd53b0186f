/* A flow's life: it joins its ports, coasts whenever it can, and leaves. */
#pragma once

#include "simcore/fluid/state.h"

/* More bytes were posted to it. */
void fluid_flow_start(fluid_state *state, int flow_number, sim_ps now_ps);
void fluid_flow_join(fluid_state *state, int flow_number, sim_ps now_ps);
void fluid_flow_leave(fluid_state *state, int flow_number);

/* The first on the coasting flows' agenda. */
void fluid_run_coasting_event(fluid_state *state);

/* Brings the queue pair up to the present, and lists where its undelivered bytes are. */
void fluid_flow_save(fluid_state *state, int flow_number, sim_backlogs *backlogs);
