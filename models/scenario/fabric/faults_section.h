/* fabric.faults: links and switches that are down, or run under their speed. */
#pragma once

#include "models/scenario/loader/loader.h"

/* Takes the failed links out of the plan. `slowed_bps` has each other link's speed, 0 if it is well, or is
 * NULL. */
status section_faults(const document_node *faults, const loader *load, sim_network_plan *plan,
                      const double **slowed_bps, message *why);
