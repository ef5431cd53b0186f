/* Advice as steps, each in one place, after any of which the user may stop. */
#pragma once

#include "tuner/tuning/objection.h"
#include "tuner/tuning/yardstick.h"

/* A gain under this share is not worth even a change to a job, however sure it is. */
#define LEAST_GAIN 0.001

typedef struct {
    place_id where;
    entrant after;
    search_estimate gain; /* over the step before */
    entrant halfway;      /* for switches and NICs; on the final's seeds */
} advice_step;

typedef struct {
    int count;
    advice_step of[MAX_STEPS];
    bool is_mending;   /* the current settings break a limit */
    objection to_more; /* why it ends short of the settings that it set out for, if it does */
} rollout;

static inline const entrant *rollout_end(const rollout *way, const entrant *current)
{
    return way->count > 0 ? &way->of[way->count - 1].after : current;
}

/* The least gain for which this place is changed. */
static inline double place_worth(const scenario *model, place_id where)
{
    return where == PLACE_JOB ? LEAST_GAIN : greater(model->tuning.worth, LEAST_GAIN);
}

/* While a limit is broken, a step has to come nearer to it, and need not gain. */
objection step_objection(const scenario *model, const entrant *before, const advice_step *next);

/* A mixed fleet has little to gain, and may be as near a limit as its two ends. So it is held to today's time
 * and to the limits within its noise. */
objection halfway_objection(const entrant *before, const advice_step *next);

/* That it keeps them on other seeds too. */
double step_chance_within_limits(const advice_step *step);

/* Its gain, less the worth of each of its steps. One that ends with a limit broken has none at all. */
double rollout_merit(const scenario *model, const rollout *way);

/* The merit to expect after a verdict, in which a step that only just passed here may well fall. */
double rollout_expected_merit(const scenario *model, const rollout *way);
