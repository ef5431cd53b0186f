/* Reading the fleet, and changing it. */
#pragma once

#include "tuner/fleet/fleet.h"
#include "tuner/study/recommendation.h"

/* Whether the devices could hold the advice. None is contacted. */
status fleet_plan(fleet *all, const recommendation *advised, message *why);

/* Reads every device. Of the switches, and then of the hosts, it changes a canary, lets it soak, and then
 * changes the rest. If one fails, all are restored. */
status fleet_push(fleet *all, const recommendation *advised, message *why);

/* Only reads, and marks as drifted each device that does not hold the expected values. With `heeds_journal`,
 * what was pushed to a device and not undone comes before those. */
status fleet_check(fleet *all, const recommendation *expected, bool heeds_journal, message *why);

/* Only reads: each switch's `held` is then what it has. */
status fleet_read(fleet *all, message *why);
