/* Private to the fleet: the wait after a canary has changed. */
#pragma once

#include "tuner/fleet/fleet.h"

/* Waits out the soak, with the health command. `variable` names the canary to that. */
status fleet_soak(const fleet *all, const char *variable, double timeout_s, message *why);
