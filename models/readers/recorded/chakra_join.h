/* From the ranks' nodes to one graph. The members' nodes of a collective become one task, and a receive waits
 * for its send. Both are matched by their order: the k-th of a process group, or between two ranks under one
 * tag. */
#pragma once

#include "models/readers/recorded/chakra.h"

/* Joins the ranks' collectives, and their sends with their receives. If there are more GPUs than ranks that
 * were read, there is one, and every GPU does as it does. */
status chakra_join(const chakra_trace *trace, int rank_count, int gpus, const job_site *site,
                   task_graph *graph, message *why);
