/* One call of a collective, as the simulator takes it. The fabric's part is simulated. What GPUs and NVLink
 * add is NCCL's own reckoning, as a pace for the steps and as delays. */
#pragma once

#include "models/collectives/collective.h"

sim_operation collective_operation(const collective *chosen, double bytes, const job_run *told);
