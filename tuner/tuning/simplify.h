/* A search moves every setting, whether it matters or not. This takes back what it can. */
#pragma once

#include "tuner/tuning/final.h"

/* What became of an attempt to move a setting halfway back. */
typedef struct {
    double value; /* that was tried */
    double loss;  /* as a share of the time */
    bool is_refused, is_unsafe;
} move_back;

typedef struct {
    entrant settled; /* on the final's seeds */
    move_back refused[MAX_SETTING_ENTRIES];
} simplified;

enum { MOST_PRESETS = 3 };

/* Those that may be advised, the best first. */
typedef struct {
    int count;
    const settings *of[MOST_PRESETS];
} preset_choice;

/* Among settings that tie with the winner it prefers a vendor's preset, then fewer places, then a smaller
 * move. The move is `from` today's settings, or from where earlier steps end. */
status simplify(final_round *round, const settings *from, const entrant *winner, const preset_choice *presets,
                simplified *result, message *why);
