/* Keys that several kinds of workload have. */
#pragma once

#include "models/job/site.h"
#include "models/parsing/document.h"

/* Of a member of jobs together, and the longest time between checkpoints. */
#define LATEST_START_S 1e5

status section_name_and_weight(const document_node *section, job *work, message *why);

status section_placement(const document_node *section, placement *placed, message *why);
