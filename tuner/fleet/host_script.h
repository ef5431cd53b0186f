/* Private to the fleet: the scripts that read and write NICs, and what the hosts answer. Each call runs the
 * inventory's command once, for the hosts that are asked. A host that fails gets a problem and is no longer
 * asked, while the call itself fails only for an interrupt or a lack of memory. */
#pragma once

#include "tuner/fleet/fleet.h"

#define FOR_EACH_HOST(all, one) \
    for (fleet_host * (one) = (all)->hosts; (one) < (all)->hosts + (all)->host_count; (one)++)

#define FOR_EACH_NIC_SETTING(id) \
    for (setting_id(id) = SETTING_RPG_TIME_RESET; setting_table[id].group == GROUP_DCQCN; (id)++)

/* Fills in `seen`. With `checks_algorithm`, a NIC that does not run DCQCN is a failure. */
status host_script_read(fleet *all, bool checks_algorithm, message *why);

/* Takes each from `held` to `wanted`. A host that has other values by now is left alone, as changed by
 * others. One that does not answer `may_land`, until the inventory's timeout has passed on its own clock. */
status host_script_write(fleet *all, message *why);

void host_fail(fleet_host *one, const char *format, ...) PRINTF_LIKE(2);

/* A setting without a file is equal to anything. */
static inline bool nic_values_differ(double a, double b)
{
    return a < b || a > b;
}
