/* A study's stored trials, read back. */
#pragma once

#include "db/trials.h"
#include "models/evaluation/metrics.h"
#include "tuner/study/study.h"

/* They are read in one go, so that a slow reader never holds the database. */
typedef struct {
    const scenario *model;
    LIST_OF(trial_record) records;
    arena *memory;
} stored_trials;

/* Trials `first` to `end` - 1, as far as they exist, in the study's memory. */
status history_read(study *self, int first, int end, stored_trials *past, message *why);

/* A trial with its JSON read. Its gain and metrics are all NaN unless it is complete. */
typedef struct {
    int number;
    const char *state;
    settings values;
    metrics measured;
    double gain;
    bool is_within_limits;
} trial_row;

status history_row(const stored_trials *past, int index, trial_row *row, message *why);
