/* What steers a search beyond the scenario's own limits: the guards, and whether settings could be rolled
 * out. */
#pragma once

#include "tuner/tuning/yardstick.h"

typedef enum { SCREEN_QUICKLY, SCREEN_FULLY } screening_effort;

/* The entrants have been measured. This raises the excess in their scores. */
status screen(const yardstick *against, entrant *field, int count, screening_effort effort, message *why);

/* The same for a move that sets out `from` those settings. Only the guards count unless they are today's. */
status screen_from(const yardstick *against, const settings *from, entrant *tried, screening_effort effort,
                   message *why);
