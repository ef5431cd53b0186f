/* Elapsed time. No result depends on it. */
#pragma once

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); /* this clock always exists */
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For less than a second. A signal may end it early. */
static inline void clock_sleep(double seconds)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}
