/* Advice as steps, each in one place, after any of which the user may stop. */
#pragma once

#include "search/estimate.h"
#include "tuner/result/places.h"
#include "tuner/tuning/final.h"

/* A gain under this share is not worth even a change to a job, however sure it is. */
#define LEAST_GAIN 0.001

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

typedef struct {
    place_id where;
    entrant after;
    search_estimate gain; /* over the step before */
    entrant halfway;      /* for switches and NICs; on the final's seeds */
} advice_step;

typedef struct {
    int count;
    advice_step of[MAX_STEPS];
    objection to_more; /* why it ends short of the settings that it set out for, if it does */
} rollout;

/* The least gain for which this place is changed. */
static inline double place_worth(const scenario *model, place_id where)
{
    return where == PLACE_JOB ? LEAST_GAIN : greater(model->tuning.worth, LEAST_GAIN);
}

/* While a limit is broken, a step has to come nearer to it, and need not gain. */
objection step_objection(const scenario *model, const entrant *before, const advice_step *next);

/* Its gain, less the worth of each of its steps. One that ends with a limit broken has none at all. */
double rollout_merit(const scenario *model, const rollout *way);

/* Finds the best safe steps from the current settings towards the target, which is on the final's seeds. */
status steps_towards(final_round *round, const entrant *target, rollout *best, message *why);
