/* A transformer, and how it is trained. */
#pragma once

#include "models/job/job.h"
#include "models/scenario/loader/loader.h"

status section_megatron(const document_node *section, const loader *load, job *work, message *why);
