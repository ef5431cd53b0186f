#pragma once

#include "tuner/result/places.h"
#include "tuner/samples/comparison.h"

typedef enum {
    NO_OBJECTION,
    OBJECTION_NOTHING_TO_TRY,
    OBJECTION_CANNOT_ACT,
    OBJECTION_NO_DIFFERENCE,
    OBJECTION_UNSURE,
    OBJECTION_SLOWER,
    OBJECTION_TOO_SMALL,
    OBJECTION_BREAKS_LIMIT, /* or a guard */
    OBJECTION_STALLS,
    OBJECTION_UNTRIED /* the budget ran out */
} objection_kind;

/* Why a change is not advised. */
typedef struct {
    objection_kind kind;
    place_id where;
    bool is_halfway; /* the fault shows while the change is being rolled out */
    search_estimate gain;
    tightest_limit breach;
    const char *stall;
} objection;
