#include "models/readers/topology/cabling_settle.h"

#include "models/readers/topology/cabling_networks.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* ---- Who is who ---- */

static int by_name(const void *a, const void *b)
{
    return cabling_compare_names(((const cabled_device *)a)->name, ((const cabled_device *)b)->name);
}

static int by_name_and_role(const void *a, const void *b)
{
    const int order = by_name(a, b);
    return order != 0 ? order : (int)((const cabled_device *)a)->role - (int)((const cabled_device *)b)->role;
}

/* Every name once, in order, with all that was said of it. */
static status list_devices(cabling *cabled, message *why)
{
    arena *memory = cabled->found->noticed.memory;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (const cable_end *end = each->ends; end < each->ends + 2; end++)
            (void)LIST_PUSH(memory, &cabled->devices, (cabled_device){end->name, DEVICE_UNSTATED, "", ""});
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    cabled_device *devices = cabled->devices.items, *kept = devices;
    qsort(devices, (size_t)cabled->devices.count, sizeof *devices, by_name_and_role);
    for (const cabled_device *each = devices; each < LIST_END(&cabled->devices); each++) {
        if (by_name(kept, each) != 0)
            *++kept = *each;
        kept->system = *each->system ? each->system : kept->system;
        kept->address = *each->address ? each->address : kept->address;
    }
    cabled->devices.count = (int)(kept + 1 - devices);
    for (cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (cable_end *end = each->ends; end < each->ends + 2; end++) {
            const cabled_device *known = bsearch(&(cabled_device){.name = end->name}, devices,
                                                 (size_t)cabled->devices.count, sizeof *devices, by_name);
            end->device = (int)(known - devices);
        }
    return STATUS_OK;
}

static cabled_device *device_at(const cabling *cabled, const cable_end *end)
{
    return &cabled->devices.items[end->device];
}

/* What the file states comes first, then the look of a device's ports, and then its name. A NIC's port counts
 * only if it faces a known switch, since a lab's switches may be Linux machines too. */
static void tell_roles(cabling *cabled)
{
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (const cable_end *end = each->ends; end < each->ends + 2; end++)
            if (device_at(cabled, end)->role == DEVICE_UNSTATED && cabling_is_switch_port(end->port))
                device_at(cabled, end)->role = DEVICE_SWITCH;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (int side = 0; side < 2; side++) {
            cabled_device *own = device_at(cabled, &each->ends[side]);
            if (own->role == DEVICE_UNSTATED && cabling_is_nic_port(each->ends[side].port) &&
                !each->ends[side].is_first_hand && cabling_is_switch(device_at(cabled, &each->ends[!side])))
                own->role = DEVICE_SERVER;
        }
    for (cabled_device *each = cabled->devices.items; each < LIST_END(&cabled->devices); each++) {
        const device_role named = cabling_role_by_name(each->name);
        if (each->role == DEVICE_UNSTATED)
            each->role = named == DEVICE_UNSTATED ? DEVICE_SERVER : named;
        else if (named == DEVICE_MANAGEMENT || (named == DEVICE_UPPER_SWITCH && cabling_is_switch(each)))
            each->role = named;
    }
}

/* ---- Leaving out ---- */

/* A server's eth0 may well carry RoCE. */
static bool is_management_port(const cabling *cabled, const cable_end *end)
{
    static const char *const shapes[] = {"*mgmt*", "management*", "ma[0-9]*", "fxp0",
                                         "bmc*",   "ipmi*",       "idrac*"};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (fnmatch(shapes[i], end->port, FNM_CASEFOLD) == 0)
            return true;
    return cabling_is_switch(device_at(cabled, end)) && strcasecmp(end->port, "eth0") == 0;
}

/* Whatever it is called, a device is for management if most of its cables to switches end at such ports. */
static status find_management_devices(cabling *cabled, message *why)
{
    int *votes = ARENA_NEW(cabled->found->noticed.memory, int, cabled->devices.count);
    if (!votes)
        return OUT_OF_MEMORY(why);
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (int side = 0; side < 2; side++) {
            const cable_end *own = &each->ends[side], *far = &each->ends[!side];
            if (cabling_is_switch(device_at(cabled, far)) && !is_management_port(cabled, own))
                votes[own->device] += is_management_port(cabled, far) ? 1 : -1;
        }
    for (int d = 0; d < cabled->devices.count; d++)
        if (votes[d] > 0)
            cabled->devices.items[d].role = DEVICE_MANAGEMENT;
    return STATUS_OK;
}

static bool is_for_management(const cabling *cabled, const cable_end *end)
{
    return device_at(cabled, end)->role == DEVICE_MANAGEMENT || is_management_port(cabled, end);
}

static void drop_other_cables(cabling *cabled)
{
    int kept = 0, management_count = 0, loop_count = 0;
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++) {
        if (is_for_management(cabled, &each->ends[0]) || is_for_management(cabled, &each->ends[1]))
            management_count++;
        else if (each->ends[0].device == each->ends[1].device)
            loop_count++;
        else
            cabled->cables.items[kept++] = *each;
    }
    cabled->cables.count = kept;
    reading_number(cabled->found, "management_links", UNIT_COUNT, management_count);
    if (management_count > 0)
        warnings_note(&cabled->found->noticed,
                      "%s: %d links for management, or to placeholders, are left out", cabled->path,
                      management_count);
    if (loop_count > 0)
        warnings_note(&cabled->found->noticed, "%s: %d cables from a device to itself are left out",
                      cabled->path, loop_count);
}

/* Keeps those with a cable, the servers first. */
static status renumber_devices(cabling *cabled, message *why)
{
    arena *memory = cabled->found->noticed.memory;
    cabled_device *kept = ARENA_NEW(memory, cabled_device, cabled->devices.count);
    int *numbers = ARENA_NEW(memory, int, cabled->devices.count), count = 0;
    bool *has_cable = ARENA_NEW(memory, bool, cabled->devices.count);
    message others = {""};
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (const cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        has_cable[each->ends[0].device] = has_cable[each->ends[1].device] = true;
    for (int wants_switches = 0; wants_switches <= 1; wants_switches++) {
        cabled->server_count = count;
        for (int d = 0; d < cabled->devices.count; d++) {
            const cabled_device *each = &cabled->devices.items[d];
            if (has_cable[d] && cabling_is_switch(each) == wants_switches)
                kept[numbers[d] = count++] = *each;
            else if (!has_cable[d] && wants_switches)
                message_append(&others, "%s%s", *others.text ? ", " : "", each->name);
        }
    }
    for (cable *each = cabled->cables.items; each < LIST_END(&cabled->cables); each++)
        for (cable_end *end = each->ends; end < each->ends + 2; end++)
            end->device = numbers[end->device];
    if (*others.text)
        warnings_note(&cabled->found->noticed,
                      "%s: %d devices have no link to the fabric, and are left out: %.300s", cabled->path,
                      cabled->devices.count - count, others.text);
    cabled->devices.items = kept;
    cabled->devices.count = cabled->devices.capacity = count;
    return STATUS_OK;
}

/* ---- A port takes one cable ---- */

static int compare_ends(const cable_end *a, const cable_end *b)
{
    return a->device != b->device ? a->device - b->device : cabling_compare_names(a->port, b->port);
}

static int by_ends(const void *a, const void *b)
{
    const cable_end *own = ((const cable *)a)->ends, *other = ((const cable *)b)->ends;
    const int order = compare_ends(own, other);
    return order != 0 ? order : compare_ends(own + 1, other + 1);
}

static int by_port(const void *a, const void *b)
{
    return compare_ends(a, b);
}

/* The order of a file's lines, and of each cable's ends, then makes no difference. */
static void sort_cables(cabling *cabled)
{
    cable *cables = cabled->cables.items;
    for (cable *each = cables; each < LIST_END(&cabled->cables); each++)
        if (each->ends[0].device > each->ends[1].device)
            *each = (cable){{each->ends[1], each->ends[0]}, each->speed_bps};
    qsort(cables, (size_t)cabled->cables.count, sizeof *cables, by_ends);
    int kept = 0;
    for (const cable *each = cables; each < LIST_END(&cabled->cables); each++)
        if (kept > 0 && (*each->ends[0].port || *each->ends[1].port) && by_ends(each, &cables[kept - 1]) == 0)
            cables[kept - 1].speed_bps = greater(cables[kept - 1].speed_bps, each->speed_bps);
        else
            cables[kept++] = *each;
    cabled->cables.count = kept;
}

/* Among LLDP's neighbours, a port with two cables shows that devices share a name. What a device says of
 * itself is left aside, since another port may have that name for its alias; so is a bond's one address. */
static status check_ports(const cabling *cabled, bool is_plan, message *why)
{
    cable_end *ends = ARENA_NEW(cabled->found->noticed.memory, cable_end, 2 * cabled->cables.count);
    int count = 0;
    if (!ends)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < 2 * cabled->cables.count; i++)
        if (!cabled->cables.items[i / 2].ends[i % 2].is_first_hand)
            ends[count++] = cabled->cables.items[i / 2].ends[i % 2];
    qsort(ends, (size_t)count, sizeof *ends, by_port);
    for (int i = 1; i < count; i++) {
        const cable_end *end = &ends[i];
        const bool is_taken = *end->port && compare_ends(end - 1, end) == 0;
        if (is_plan && is_taken)
            return BAD_INPUT(why, "%s: two cables end at port %s of %s", cabled->path, end->port, end->name);
        if (!is_plan && is_taken && !cabling_is_mac(end->port))
            return BAD_INPUT(
                why,
                "%s: two cables end at port %s of '%s', so several devices have that name; give each a host name of its own",
                cabled->path, end->port, end->name);
        if (!is_plan && end[-1].device == end->device && cabling_is_factory_name(end->name))
            return BAD_INPUT(
                why,
                "%s: several neighbours are named '%s', and nothing says which are one device; give each a host name of its own",
                cabled->path, end->name);
    }
    return STATUS_OK;
}

status cabling_settle(cabling *cabled, bool is_plan, message *why)
{
    if (cabled->cables.count == 0)
        return BAD_INPUT(why, "%s names no cable", cabled->path);
    TRY(list_devices(cabled, why));
    tell_roles(cabled);
    TRY(find_management_devices(cabled, why));
    drop_other_cables(cabled);
    TRY(cabling_drop_front_ends(cabled, why));
    TRY(renumber_devices(cabled, why));
    sort_cables(cabled);
    return check_ports(cabled, is_plan, why);
}
