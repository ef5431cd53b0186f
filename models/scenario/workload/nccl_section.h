/* workload.nccl: files, and variables in place, of which the later win. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_nccl(const document_node *node, const loader *load, job *work, message *why);
