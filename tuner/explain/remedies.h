/* What could be done about each cause, and what that gains from today. */
#pragma once

#include "tuner/explain/inquiry.h"

/* The largest causes come first and are served first, within 20 simulations in all, which are added to the
 * count. A cause's best remedy comes first. */
status remedies_try(const inquiry *asked, double today_us, cause *causes, int cause_count,
                    int *simulation_count, arena *memory, message *why);
