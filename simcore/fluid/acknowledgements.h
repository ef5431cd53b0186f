/* Acknowledgements are not simulated, but their bandwidth is taken from the links that they would use. */
#pragma once

#include "simcore/fluid/state.h"

void fluid_book_rate(fluid_state *state, int flow_number, double rate);
void fluid_rebook_lanes(fluid_state *state);
