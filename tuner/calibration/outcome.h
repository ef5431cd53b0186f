/* What a calibration found, and what it could not explain. */
#pragma once

#include "tuner/calibration/calibration.h"
#include "tuner/result/notes.h"

typedef struct {
    const calibration *fit;
    message block;                              /* the line for a scenario */
    bool is_poor;                               /* most of the fitted sizes are not explained */
    double median_error, held_out_median_error; /* NaN without such sizes */
    note_list notes;
} calibration_outcome;

/* After the fit. */
status calibration_conclude(const calibration *self, calibration_outcome *outcome, message *why);

extern const char *const row_use_names[];

bool is_unexplained(const calibration_row *row);

/* docs/reference/json.md lists the fields. */
json_t *encode_calibration(const calibration_outcome *outcome);
