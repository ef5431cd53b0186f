/* What `inspect` says of a cabling file. */
#include "models/readers/topology/cabling_plan.h"

/* A trial plan names the servers that a scenario would leave out, or says why there could be none. */
static status count_usable_servers(const cabling *cabled, message *why)
{
    cabling_frame frame = {.link_bps = FABRIC_MIN_BPS, .uplink_bps = FABRIC_MIN_BPS};
    sim_network_plan plan = {0};
    const status code = cabling_plan(cabled, &frame, &plan, why);
    if (code == STATUS_BAD_INPUT) {
        warnings_note(&cabled->found->noticed, "%s: %s", cabled->path, why->text);
        return STATUS_OK;
    }
    TRY(code);
    const int nic_count = plan.node_count - (cabled->devices.count - cabled->server_count);
    reading_number(cabled->found, "usable_servers", UNIT_COUNT, (double)nic_count / frame.nics_per_server);
    return STATUS_OK;
}

status cabling_describe(const text_file *file, reading *found, message *why)
{
    cabling cabled = {.found = found};
    TRY(cabling_read(file, 1, &cabled, why));
    double *speeds_bps = ARENA_NEW(found->noticed.memory, double, cabled.cables.count);
    int speed_count = 0;
    if (!speeds_bps)
        return OUT_OF_MEMORY(why);
    for (const cable *each = cabled.cables.items; each < LIST_END(&cabled.cables); each++)
        if (each->speed_bps > 0)
            speeds_bps[speed_count++] = each->speed_bps;
    reading_number(found, "hosts", UNIT_COUNT, cabled.server_count);
    TRY(count_usable_servers(&cabled, why));
    reading_number(found, "switches", UNIT_COUNT, cabled.devices.count - cabled.server_count);
    reading_number(found, "links", UNIT_COUNT, cabled.cables.count);
    if (speed_count > 0)
        reading_rates(found, speeds_bps, speed_count);
    if (speed_count < cabled.cables.count)
        warnings_note(&found->noticed, "%s gives no speed for %d links, so a scenario needs fabric.link",
                      file->path, cabled.cables.count - speed_count);
    return STATUS_OK;
}
