/* What a step brings to a receiver: marked packets, and the ends of messages. */
#pragma once

#include "simcore/fluid/state.h"

void fluid_flow_attend(fluid_state *state, int flow_number);
