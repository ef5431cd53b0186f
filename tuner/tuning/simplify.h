/* A search moves every setting, whether it matters or not. This takes back what it can. */
#pragma once

#include "tuner/tuning/final.h"

/* What became of an attempt to move a setting halfway back to today's value. */
typedef struct {
    double value; /* that was tried */
    double loss;  /* as a share of the time */
    bool is_refused, is_unsafe;
} move_back;

typedef struct {
    entrant settled; /* on the final's seeds */
    move_back refused[MAX_SETTING_ENTRIES];
} simplified;

/* Among settings that tie with the winner it prefers a vendor's preset, then fewer places, then a smaller
 * move. `presets` are those that may be advised, the best first. */
status simplify(final_round *round, const entrant *winner, const entrant *const *presets, int preset_count,
                simplified *result, message *why);
