/* Settings that are unsafe on packets, or only just safe, may have safer neighbours that are nearly as fast.
 */
#pragma once

#include "tuner/tuning/yardstick.h"

/* The fluid engine's runs on the final's seeds. */
status retreat_open(stage_context *self, const char *activity, yardstick *fluid, message *why);

/* Moves the settings of one place, or of all for PLACE_COUNT, until the fluid engine shows as much more room
 * as `risky` lacks on packets. `from` is where its step sets out. */
status retreat(const yardstick *fluid, const settings *from, place_id where, const entrant *risky,
               settings *safer, message *why);
