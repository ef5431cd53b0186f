/* Who slows whom among jobs together, on which links, and how much of that is pause that spreads. */
#pragma once

#include "tuner/explain/explanation.h"

#include <jansson.h>

/* An array with an entry for each job that another slows by 1% or more, the worst first. It takes a
 * simulation without each job, and one without pause, for each seed. */
status interference_find(const inquiry *asked, const observed_run *today, json_t **found, message *why);

/* One entry in a sentence or two. */
message interference_line(const json_t *entry);
