/* Pause, traced back to the ports where it starts. */
#pragma once

#include "tuner/json/json.h"

#include "models/fabric/fabric.h"

/* `total_us`; `tiers`, with the share that starts at each kind of port; the `ports` with the largest shares;
 * and the share that those `explain`. NULL when memory runs out. */
json_t *pauses_trace(const fabric *net, const sim_port_counters *counters, double total_us);
