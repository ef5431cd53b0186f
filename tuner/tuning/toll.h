/* What the guards cost: the best gains among the settings that were tried, with and without them. */
#pragma once

#include "tuner/samples/comparison.h"

typedef struct {
    double gain;
    unsigned broken_guards;
} barred_gain;

/* A zeroed one knows only the current settings. */
typedef struct {
    double safe_gain;
    barred_gain by_any, by_open_facts;
} guard_toll;

void toll_note(guard_toll *toll, const scenario *model, const comparison *tried);

/* The larger of the two tolls: the final's over the advice's gain there, and the trials' over the best safe
 * gain. */
guard_toll toll_excess(guard_toll of_trials, guard_toll of_final, double advised_gain);
