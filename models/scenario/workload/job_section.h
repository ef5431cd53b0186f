/* Tells which kind of job a section describes, and reads the keys that all kinds have. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

/* For a workload that is no set of jobs together. The job is zeroed, but for what says where it is placed.
 */
status section_job(const document_node *section, const loader *load, job *work, int *count, message *why);
