#include "tuner/cli/draft_inventory.h"

#include "tuner/devices/catalog.h"
#include "tuner/json/json.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *system, *port; /* a part of its name, and how only its ports begin */
    const char *driver, *url_end;
} systems[] = {
    {"cumulus", "swp", "nvue", ":8765"},
    {"cvx", NULL, "nvue", ":8765"},
    {"sonic", NULL, "sonic-restconf", ""},
    {"eos", NULL, "eapi", ""},
    {"n9k", NULL, "nxapi", ""},
    {"nxos", NULL, "nxapi", ""},
    {"jun", "et-", "junos", ":3443"},
};

/* -1 if it is of none that has a driver, or nothing says. */
static int system_of(const cabled_device *device, const char *port)
{
    for (int i = 0; i < COUNT_OF(systems); i++)
        if (strcasestr(device->system, systems[i].system) ||
            (systems[i].port && strncmp(port, systems[i].port, strlen(systems[i].port)) == 0))
            return i;
    return -1;
}

/* Names are JSON strings, which YAML reads. */
static status write_switch(FILE *stream, const cabled_device *device, const sim_network *network, int node,
                           arena *memory, message *why)
{
    const sim_node *own = &network->nodes[node];
    const int *ports = network->exits + own->first_exit,
              system = own->exit_count > 0 ? system_of(device, network->port_names[*ports]) : -1;
    const char *name, *url, *address = *device->address ? device->address : device->name;
    double speed_bps = own->exit_count > 0 ? network->ports[*ports].speed_bps : 0;
    for (int e = 0; e < own->exit_count; e++)
        speed_bps = network->ports[ports[e]].speed_bps == speed_bps ? speed_bps : 0;
    TRY(write_json(encode_text(device->name), SHOWN_DIGITS, memory, &name, why));
    TRY(write_json(json_sprintf("https://%.*s%s", (int)strcspn(address, "/"), address,
                                system < 0 ? "" : systems[system].url_end),
                   SHOWN_DIGITS, memory, &url, why));
    (void)fprintf(stream, "  - {name: %s, url: %s, tier: %s", name, url, sim_tier_name(own->tier));
    if (speed_bps > 0)
        (void)fprintf(stream, ", speed: %s", units_exact(speed_bps, UNIT_RATE).text);
    (void)fprintf(stream, "%s%s}%s\n",
                  system < 0 ? "" : ", driver: ", system < 0 ? "" : systems[system].driver,
                  speed_bps > 0 ? "" : "  # its ports differ in speed: give a profile for each");
    return STATUS_OK;
}

status draft_inventory(const cabling *cabled, const sim_network *network, const char **text, message *why)
{
    arena *memory = cabled->found->noticed.memory;
    char *written = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    if (!stream)
        return OUT_OF_MEMORY(why);
    (void)fputs("# An inventory for rocetune, drafted from cabling. Check the addresses and the user.\n"
                "defaults:\n"
                "  user: admin\n"
                "  password_env: SWITCH_PASSWORD\n"
                "  # driver: nvue               # for switches without one: ",
                stream);
    for (int i = 0; i < SWITCH_DRIVER_COUNT; i++)
        (void)fprintf(stream, "%s%s",
                      i == 0                        ? ""
                      : i + 1 < SWITCH_DRIVER_COUNT ? ", "
                                                    : " or ",
                      switch_drivers[i]->name);
    (void)fputs("\nswitches:\n", stream);
    status code = STATUS_OK;
    for (int d = cabled->server_count; d < cabled->devices.count && code == STATUS_OK; d++)
        code = write_switch(stream, &cabled->devices.items[d], network,
                            network->node_count - cabled->devices.count + d, memory, why);
    const bool has_failed = ferror(stream);
    *text = fclose(stream) == 0 && !has_failed ? arena_copy_text(memory, written, length) : NULL;
    free(written);
    return code == STATUS_OK && !*text ? OUT_OF_MEMORY(why) : code;
}
