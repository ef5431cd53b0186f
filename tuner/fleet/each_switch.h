/* Private to the fleet: one step on many switches at a time. */
#pragma once

#include "tuner/fleet/fleet.h"

typedef status (*switch_step)(fleet *all, fleet_switch *one, message *why);
typedef enum { GO_ON_AFTER_FAILURE, STOP_AT_FAILURE } failure_policy;

/* Takes the step for switches `first` to `end` - 1, several at a time. A failure goes into that switch's
 * `problem`, and the first one is returned. */
status fleet_each(fleet *all, int first, int end, switch_step step, failure_policy policy, message *why);
