/* A workload section, or a guard that is written as one. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

/* Writes the section's job, or for a collective one for each size. */
status section_workload(const document_node *section, const loader *load, job *work, int *count,
                        message *why);
