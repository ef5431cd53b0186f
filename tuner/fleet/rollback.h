/* Undoing pushes, by the journal. */
#pragma once

#include "tuner/fleet/fleet.h"

/* Undoes every push in the journal that concerns these devices, the latest first. */
status fleet_roll_back(fleet *all, message *why);

/* These two are for a push, which undoes itself if it fails. */

/* Sees to it that no transaction in the switch's entries can still take effect, if its driver can. */
status settle_entries(fleet_switch *one, message *why);

/* Undoes the switch's entries, if the fleet is applying, and says how that left it. */
status restore(fleet *all, fleet_switch *one, message *why);
