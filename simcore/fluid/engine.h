/* Moves bytes as fluids, in steps of some microseconds; docs/methods/model.md has the method. */
#pragma once

#include "simcore/setup.h"

extern const sim_engine sim_fluid_engine;
