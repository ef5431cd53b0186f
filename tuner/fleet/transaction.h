/* Private to the fleet: one journalled change to one switch. */
#pragma once

#include "tuner/fleet/fleet.h"

/* Takes the switch from `now`, as just read, to one->wanted, and reads it back into `now`. The switch's
 * newest entry is left as ENTRY_WRITING. `differs` is set if the failure is that the read-back differs. */
status transact(fleet *all, fleet_switch *one, profile_set *now, bool *differs, message *why);
