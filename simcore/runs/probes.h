/* Packets for a job that is too large for them. Some phases of a fluid run are run again on both engines,
 * from the state that the run had reached, and the differences correct the whole. */
#pragma once

#include "simcore/result.h"
#include "simcore/setup.h"

/* Runs on the fluid engine, and then runs the phases that matter most again on packets, `packet_bytes` in
 * all. The result is corrected by the difference. setup->engine is ignored. */
status sim_run_probed(const sim_setup *setup, double packet_bytes, arena *memory, sim_result *result,
                      message *why);

/* The fewest bytes on packets that say anything, for a run that sends so many. */
double sim_least_probe_bytes(const sim_network *network, double run_bytes);
