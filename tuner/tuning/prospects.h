/* What a study learns from today's settings before it searches: why the job is slow, and what cannot help. */
#pragma once

#include "tuner/result/cause.h"
#include "tuner/tuning/yardstick.h"

typedef struct {
    cause_summaries causes;
    bool can_fleet_help; /* by other ECN or DCQCN settings */
    bool spares_fleet;   /* it cannot, and those have been taken out of the search */
} prospects;

status prospects_review(const yardstick *against, prospects *known, message *why);
