/* A workload of Chakra traces. The scenario names one rank's file, and the others are found beside it. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_chakra(const document_node *section, const text_file *named, const loader *load, job *work,
                      message *why);
