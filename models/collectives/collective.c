#include "models/collectives/collective.h"

double pattern_bytes_per_byte(const sim_pattern *pattern)
{
    double bytes = 0;
    for (int i = 0; i < pattern->transfer_count; i++)
        bytes += pattern->transfers[i].share * pattern->step_count;
    return bytes;
}

void collective_rename(collective *built, const char *name)
{
    for (int i = 0; i < NCCL_ALGORITHMS; i++)
        built->patterns[i].name = name;
    built->looping_ring.name = name;
}
