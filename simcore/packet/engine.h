/* Moves bytes as packets, one event at each hop. */
#pragma once

#include "simcore/setup.h"

extern const sim_engine sim_packet_engine;
