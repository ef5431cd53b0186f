#include "models/readers/topology/cabling_files.h"

#include "models/readers/topology/cabling_containerlab.h"
#include "models/readers/topology/cabling_dot.h"
#include "models/readers/topology/cabling_plan.h"
#include "models/readers/topology/cabling_settle.h"
#include "models/readers/topology/lldp_file.h"

#include <string.h>

bool format_is_cabling(const file_format *format)
{
    return format == &dot_format || format == &containerlab_format || format == &lldp_format;
}

static status read_file(const text_file *file, bool is_alone, lldp_survey *survey, message *why)
{
    const bool is_lldp = lldp_recognises(file);
    if (strlen(file->text) > CABLING_LIMIT_BYTES)
        return BAD_INPUT(why, "%s is over the limit of %d MiB for cabling", file->path,
                         CABLING_LIMIT_BYTES >> 20);
    if (!is_lldp && !is_alone)
        return BAD_INPUT(why, "%s is not a table of LLDP neighbours, and only those can be joined",
                         file->path);
    if (is_lldp)
        return lldp_read(file, survey, why);
    return (dot_recognises(file) ? dot_read : containerlab_read)(file, survey->cabled, why);
}

status cabling_read(const text_file *files, int count, cabling *cabled, message *why)
{
    lldp_survey survey = {.cabled = cabled};
    cabled->path = files->path;
    for (int i = 0; i < count; i++)
        TRY(read_file(&files[i], count == 1, &survey, why));
    const bool is_plan = survey.sightings.count == 0;
    if (!is_plan)
        TRY(lldp_join_sightings(&survey, why));
    return cabling_settle(cabled, is_plan, why);
}

/* ---- What `inspect` says ---- */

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

static status describe(const text_file *file, reading *found, message *why)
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

const file_format dot_format = {"dot", "a cabling plan in DOT", ROLE_FABRIC, dot_recognises, describe};

const file_format containerlab_format = {"containerlab", "a containerlab topology", ROLE_FABRIC,
                                         containerlab_recognises, describe};

const file_format lldp_format = {"lldp", "a list of LLDP neighbours", ROLE_FABRIC, lldp_recognises, describe};
