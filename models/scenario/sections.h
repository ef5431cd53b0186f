/* The readers of a scenario's sections, in the order in which they run. */
#pragma once

#include "models/readers/document.h"
#include "models/scenario/scenario.h"
#include "models/workloads/collectives.h"

status section_fabric(const document_node *section, file_set *files, scenario *model, message *why);
/* Takes the failed links out of the plan. `slowed_bps` has each other link's speed, 0 if it is well, or is
 * NULL. */
status section_faults(const document_node *faults, arena *memory, sim_network_plan *plan,
                      const double **slowed_bps, message *why);

/* Adds the section's job to the model, or for a collective one for each size. */
status section_workload(const document_node *section, file_set *files, scenario *model, message *why);

/* Its parts. */
status section_placement(const document_node *section, placement *placed, message *why);
status section_training(const document_node *section, file_set *files, scenario *model, job *work,
                        message *why);
status section_megatron(const document_node *section, scenario *model, job *work, message *why);
status section_collective(const document_node *section, scenario *model, job *work, message *why);

/* `section` may be NULL. */
status section_tune(const document_node *section, scenario *model, message *why);
status section_adapt(const document_node *section, scenario *model, message *why);
