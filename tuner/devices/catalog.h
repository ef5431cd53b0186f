/* Every kind of switch that an inventory may name. */
#pragma once

#include "tuner/devices/driver.h"

enum { SWITCH_DRIVER_COUNT = 5 };
extern const switch_driver nvue_driver, restconf_driver, eapi_driver, nxapi_driver, junos_driver;
extern const switch_driver *const switch_drivers[]; /* [SWITCH_DRIVER_COUNT] */

status driver_named(const char *name, const switch_driver **found, message *why);
