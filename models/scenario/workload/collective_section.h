/* A bare collective, at one size or a sweep of them. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_collective(const document_node *section, const loader *load, job *work, int *count,
                          message *why);
