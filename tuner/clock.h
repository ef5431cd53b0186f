/* Elapsed time. No result depends on it. */
#pragma once

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); /* this clock always exists */
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
