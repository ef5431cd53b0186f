/* Thresholds in whole percent of a queue's buffer. The configuration does not give the buffer's size, so that
 * comes from the inventory. */
#pragma once

#include "tuner/devices/driver.h"

/* Its text is like "55%". With a buffer of 0, for unknown, its number is NaN. */
ecn_value fill_level_of(double percent, double buffer_bytes);

/* The percentage of a value that fill_level_of made. */
int fill_level_percent(const ecn_value *level);

/* Moves both thresholds to the nearest level. It refuses, and changes nothing, if one would move by more than
 * the share `most_rounding`, or if the two would meet. */
status fill_levels_fit(profile *values, double buffer_bytes, double most_rounding, message *why);
