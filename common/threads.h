/* A parallel loop. */
#pragma once

#include "common/status.h"

typedef status (*loop_body)(void *context, int index, message *why);

/* Calls the body for 0 to count - 1, started in order, on the caller's thread and up to thread_count - 1
 * others. After a failure no more are started, and that of the lowest index is returned. */
status threads_for_each(int thread_count, int count, loop_body body, void *context, message *why);

/* How many this process may use. */
int threads_core_count(void);
