#include "models/readers/topology/cabling.h"

#include "models/fabric/fabric.h"

#include <string.h>

/* Under this, a bare speed could be in Gb/s as well as in Mb/s. */
static const double LEAST_BARE_MBPS = 2000;

static const char *copy_of(const cabling *cabled, const char *text)
{
    const char *copy = arena_format(cabled->found->noticed.memory, "%s", text ? text : "");
    return copy ? copy : "";
}

void cabling_declare(cabling *cabled, cabled_device device)
{
    (void)LIST_PUSH(cabled->found->noticed.memory, &cabled->devices,
                    (cabled_device){copy_of(cabled, device.name), device.role, copy_of(cabled, device.system),
                                    copy_of(cabled, device.address)});
}

static status parse_speed(const char *text, double *speed_bps, message *why)
{
    double mbps;
    const bool is_bare =
        units_parse_within(text, UNIT_COUNT, LEAST_BARE_MBPS, FABRIC_MAX_BPS / 1e6, &mbps, why) == STATUS_OK;
    *speed_bps = is_bare ? mbps * 1e6 : 0;
    return is_bare || !*text
               ? STATUS_OK
               : units_parse_within(text, UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, speed_bps, why);
}

status cabling_make_cable(cabling *cabled, cable_end a, cable_end b, const char *speed, cable *made,
                          message *why)
{
    *made = (cable){.ends = {a, b}};
    if (cabled->made_count++ == FABRIC_MAX_LINKS)
        return BAD_INPUT(why, "more than %d cables", FABRIC_MAX_LINKS);
    for (cable_end *end = made->ends; end < made->ends + 2; end++) {
        if (!*end->name || strlen(end->name) > MAX_DEVICE_NAME || strlen(end->port) > MAX_PORT_NAME)
            return BAD_INPUT(
                why, "'%.40s:%.40s': expected a device's name of 1 to %d bytes, and a port's of at most %d",
                end->name, end->port, MAX_DEVICE_NAME, MAX_PORT_NAME);
        end->name = copy_of(cabled, end->name);
        end->port = copy_of(cabled, end->port);
        end->alias = end->alias ? copy_of(cabled, end->alias) : NULL;
    }
    const status code = parse_speed(speed, &made->speed_bps, why);
    if (code != STATUS_OK)
        message_prepend(why, "the speed of %s:%s: ", a.name, a.port);
    return code;
}

status cabling_add(cabling *cabled, cable_end a, cable_end b, const char *speed, message *why)
{
    cable made;
    TRY(cabling_make_cable(cabled, a, b, speed, &made, why));
    return LIST_PUSH(cabled->found->noticed.memory, &cabled->cables, made) ? STATUS_OK : OUT_OF_MEMORY(why);
}

bool cabling_is_switch(const cabled_device *device)
{
    return device->role == DEVICE_SWITCH || device->role == DEVICE_UPPER_SWITCH;
}
