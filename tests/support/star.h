/* Three hosts on one switch, at 100 Gb/s, with nothing marked. Queue pair k goes from host k to host 2. */
#pragma once

#include "simcore/engine.h"
#include "tests/support/scratch.h"

#define STAR_BYTES_PER_PS 0.0125

/* It lasts until the end of the test. */
sim_traffic *star_traffic(void);

/* Each of the first so many pairs sends one message at time 0. Returns when the last is known to have ended.
 */
sim_ps star_time_ps(const sim_engine *engine, sim_traffic *traffic, int pair_count, double wire_bytes);
