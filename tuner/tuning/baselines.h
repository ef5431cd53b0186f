/* What an operator could run without a search. */
#pragma once

#include "models/scenario/scenario.h"

typedef struct {
    const char *name;
    settings values;
} baseline;

/* The current settings come first; then the presets that fit the hosts' speed, PFC alone among them; then,
 * for training jobs, no partitioning. */
int baseline_count(const scenario *model);
baseline baseline_at(const scenario *model, int index);

/* So many after the first are vendors' presets. */
int baseline_vendor_count(const scenario *model);

/* Whether the study may advise these settings: they change only what it varies, to values that a device
 * holds, within any range that the user gave. */
bool baseline_is_allowed(const scenario *model, const settings *values);

/* Moves one entry halfway to the goal, if the study may advise that. */
bool move_halfway_to(const scenario *model, double goal, int entry, settings *values);
