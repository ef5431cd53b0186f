/* The lanes of stepped flows: taking one, giving it back, and keeping it in step with its queue pair. */
#pragma once

#include "simcore/fluid/state.h"

void fluid_take_lane(fluid_state *state, int flow_number);
void fluid_leave_lane(fluid_state *state, int flow_number);
void fluid_copy_pair_to_lane(fluid_state *state, const traffic_pair *pair, int lane);
void fluid_copy_lane_to_pair(const fluid_state *state, int lane, traffic_pair *pair);
void fluid_size_up_message(fluid_state *state, int lane);
void fluid_expect_end(fluid_state *state, int lane, double rate);

/* Works out the bytes of the lanes whose step holds a CNP, a timer or their start. It touches only what is
 * their own. */
void fluid_run_due_senders(fluid_state *state, const index_list *due);
