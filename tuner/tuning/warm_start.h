/* From the settings of earlier studies to this one's first trials. */
#pragma once

#include "db/warm_starts.h"
#include "tuner/tuning/trials.h"

/* Sets trials->warm, before any trial has run. Each varied setting takes the value of its key, as near as its
 * range allows. A start that then equals an earlier one, or today's settings, is passed over. */
status warm_start_carry_over(const warm_starts *starts, trial_set *trials, message *why);
