/* What every stage of a study works with. */
#pragma once

#include "tuner/tuning/plan.h"

typedef struct {
    const scenario *model;
    confirmation_plan plan;
    int seeds_per_trial;
    evaluator bench;
    /* Told of work that does not pass through the bench, one call at a time; or NULL. */
    void (*on_time_left)(const char *activity, double seconds_left);
    arena *memory; /* which lasts as long as the study */
} stage_context;

static inline void begin_activity(stage_context *self, const char *activity)
{
    text_format(self->bench.activity, sizeof self->bench.activity, "%s", activity);
}
