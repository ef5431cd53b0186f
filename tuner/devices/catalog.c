#include "tuner/devices/catalog.h"

#include "models/parsing/names.h"

const switch_driver *const switch_drivers[] = {&nvue_driver, &restconf_driver, &eapi_driver, &nxapi_driver,
                                               &junos_driver};
_Static_assert(COUNT_OF(switch_drivers) == SWITCH_DRIVER_COUNT, "the count is that of the list");

status driver_named(const char *name, const switch_driver **found, message *why)
{
    const char *names[SWITCH_DRIVER_COUNT + 1] = {0};
    for (int i = 0; i < SWITCH_DRIVER_COUNT; i++)
        names[i] = switch_drivers[i]->name;
    int index;
    TRY(names_choose(names, name, "driver", &index, why));
    *found = switch_drivers[index];
    return STATUS_OK;
}
