#include "common/machine.h"

#include "common/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static double limit_bytes(unsigned resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (double)limit.rlim_cur
                                                                               : INFINITY;
}

/* The file says "max" if there is no limit. */
static double group_bytes(void)
{
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    const double bytes = file && fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
    if (file)
        (void)fclose(file);
    return bytes > 0 ? bytes : INFINITY;
}

double machine_memory_bytes(void)
{
    const double installed_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return lesser(lesser(installed_bytes > 0 ? installed_bytes : INFINITY, group_bytes()),
                  lesser(limit_bytes(RLIMIT_AS), limit_bytes(RLIMIT_DATA)));
}
