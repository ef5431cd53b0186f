/* Flows with dependencies. Each has a connection of its own, and so starts at line rate. */
#pragma once

#include "models/job/job.h"
#include "models/parsing/ordering.h"

#define FLOW_MAX_BYTES 1e13
#define FLOW_MAX_DELAY_S 1e5

typedef struct {
    double bytes;
    sim_ps delay_ps; /* after the last flow that it waits for, or after time 0 */
    int urgency;
} listed_flow;

/* Flow k uses the job's k-th own demand. The flows and the ordering, which has no cycle, must outlive the
 * job. */
status flow_list_compile(const listed_flow *flows, int count, const ordering *order, arena *memory, job *work,
                         message *why);
