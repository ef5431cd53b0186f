/* Who slows whom among jobs together, on which links, and how much of that is pause that spreads. */
#pragma once

#include "tuner/explain/inquiry.h"

typedef struct {
    const char *job, *slowed_by;
    double time_us, share; /* that the job loses */
    double pause_share;    /* of that, to pause that spreads */
    named_links links;
} interference;

typedef LIST_OF(interference) interferences;

/* An entry for each job that another slows by 1% or more, the worst first. */
status interference_find(const inquiry *asked, const observed_run *today, arena *memory, interferences *found,
                         message *why);

/* One entry in a sentence or two. */
message interference_line(const interference *entry);
