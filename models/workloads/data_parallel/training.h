/* Data-parallel training: workers run layers forward and backward, while their gradients are averaged.
 *
 * An iteration is measured from the moment that the first worker ends a forward pass to the next such moment.
 * Every gradient has been averaged by then and no new one sent, so the span holds one iteration's traffic. */
#pragma once

#include "models/workloads/data_parallel/plan.h"

/* The caller has set the job's framework, overhead and iterations. The plan's lists must outlive the job. */
status training_compile(const training_plan *plan, const fabric *net, arena *memory, job *work, message *why);
