/* workload.together: places its members on servers, and reads each. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

/* A workload with `together`, or background traffic, which is a set of one. */
status section_together(const document_node *section, const loader *load, job *work, message *why);
