/* How a push, a check or a rollback has left each device. */
#pragma once

#include "tuner/fleet/fleet.h"

/* `is_check` words it as what is held against what is expected. */
status print_fleet(const fleet *all, bool is_check, bool as_json, message *why);
