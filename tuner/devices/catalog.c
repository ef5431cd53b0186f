#include "tuner/devices/catalog.h"

#include "models/parsing/names.h"

static const switch_driver *const drivers[SWITCH_DRIVER_COUNT] = {&nvue_driver, &restconf_driver,
                                                                  &eapi_driver, &nxapi_driver, &junos_driver};

status driver_named(const char *name, const switch_driver **found, message *why)
{
    const char *names[COUNT_OF(drivers) + 1] = {0};
    for (int i = 0; i < COUNT_OF(drivers); i++)
        names[i] = drivers[i]->name;
    int index;
    TRY(names_choose(names, name, "driver", &index, why));
    *found = drivers[index];
    return STATUS_OK;
}
