/* A timeline in the Chrome trace format, which Perfetto opens. */
#pragma once

#include "models/evaluation/evaluate.h"

#include <stdio.h>

/* One workload's; each is a group of processes. */
typedef struct {
    const char *name;
    sim_timeline timeline;
} trace_part;

status trace_write(FILE *stream, const fabric *net, const trace_part *parts, int part_count, message *why);
