/* From what each switch sees of its neighbours to cables. */
#include "models/formats/lldp.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* EOS shortens its own ports' names in tables, and nowhere else. */
static void spell_out(lldp_neighbour *seen)
{
    const lldp_neighbour shortened = *seen;
    if (strncasecmp(shortened.local_port, "Et", 2) == 0 && isdigit((unsigned char)shortened.local_port[2]))
        SET_TEXT(seen->local_port, "Ethernet%s", shortened.local_port + 2);
}

status lldp_add(cabling *cabled, const char *reporter, lldp_neighbour seen, message *why)
{
    const char *name = *seen.name ? seen.name : *seen.chassis ? seen.chassis : seen.port;
    const bool has_named_port =
        cabling_is_mac(seen.port) && *seen.description && !strchr(seen.description, ' ');
    if (!*seen.local_port || !*name)
        return STATUS_OK;
    cable sighting;
    spell_out(&seen);
    TRY(cabling_make_cable(cabled, (cable_end){.name = reporter, .port = seen.local_port},
                           (cable_end){.name = name, .port = has_named_port ? seen.description : seen.port},
                           seen.speed, &sighting, why));
    return LIST_PUSH(cabled->found->noticed.memory, &cabled->sightings, sighting) ? STATUS_OK
                                                                                  : OUT_OF_MEMORY(why);
}

/* ---- Names ---- */

static int by_host_name(const void *a, const void *b)
{
    const char *own = ((const lldp_reporter *)a)->name, *other = ((const lldp_reporter *)b)->name;
    const size_t length = strcspn(own, "."), other_length = strcspn(other, ".");
    if (isdigit((unsigned char)*own) || isdigit((unsigned char)*other)) /* an address has no domain */
        return strcasecmp(own, other);
    const int order = strncasecmp(own, other, length < other_length ? length : other_length);
    return order != 0 ? order : (int)length - (int)other_length;
}

/* A prompt has no domain, and a neighbour's name may. */
static const lldp_reporter *reporter_named(const cabling *cabled, const char *name)
{
    const lldp_reporter *found = bsearch(&(lldp_reporter){.name = name}, cabled->reporters.items,
                                         (size_t)cabled->reporters.count, sizeof *found, by_host_name);
    const bool has_other_domain =
        found && strchr(found->name, '.') && strchr(name, '.') && strcasecmp(found->name, name) != 0;
    return has_other_domain ? NULL : found;
}

typedef struct {
    bool is_seen, sees_reporter, sees_server;
} reputation;

/* A file that is not named as the neighbours name its switch would add a second copy of that switch. */
static status match_names(cabling *cabled, message *why)
{
    const lldp_reporter *reporters = cabled->reporters.items;
    reputation *of = ARENA_NEW(cabled->found->noticed.memory, reputation, cabled->reporters.count);
    if (!of)
        return OUT_OF_MEMORY(why);
    qsort(cabled->reporters.items, (size_t)cabled->reporters.count, sizeof *reporters, by_host_name);
    for (cable *each = cabled->sightings.items; each < LIST_END(&cabled->sightings); each++) {
        const lldp_reporter *own = reporter_named(cabled, each->ends[0].name),
                            *far = reporter_named(cabled, each->ends[1].name);
        if (far) {
            each->ends[1].name = far->name;
            of[far - reporters].is_seen = true;
        }
        if (own) {
            of[own - reporters].sees_reporter |= far != NULL;
            of[own - reporters].sees_server |= !cabling_is_switch_port(each->ends[1].port);
        }
    }
    for (int r = 0; r < cabled->reporters.count && cabled->reporters.count > 1; r++) {
        const lldp_reporter *own = reporter_named(cabled, reporters[r].name);
        const reputation *known = &of[own ? own - reporters : r];
        if (reporters[r].path && !known->is_seen && (known->sees_reporter || !known->sees_server))
            return BAD_INPUT(
                why,
                "%s is taken to be from a switch named '%s', which no neighbour sees; name the file after its switch, or keep the prompt in it",
                reporters[r].path, reporters[r].name);
    }
    return STATUS_OK;
}

/* ---- One cable for each port, and for each pair of sightings ---- */

static int compare_ends(const cable_end *a, const cable_end *b)
{
    const int order = cabling_compare_names(a->name, b->name);
    return order != 0 ? order : cabling_compare_names(a->port, b->port);
}

/* A NIC's firmware may announce itself beside its host, without the host's name. */
static int by_local_port(const void *a, const void *b)
{
    const cable_end *own = ((const cable *)a)->ends, *other = ((const cable *)b)->ends;
    const int order = compare_ends(own, other),
              namelessness = cabling_is_mac(own[1].name) - cabling_is_mac(other[1].name);
    return order != 0 ? order : namelessness != 0 ? namelessness : compare_ends(own + 1, other + 1);
}

static void keep_one_for_each_port(cabling *cabled)
{
    cable *sightings = cabled->sightings.items;
    int kept = 0, nameless_count = 0;
    qsort(sightings, (size_t)cabled->sightings.count, sizeof *sightings, by_local_port);
    for (const cable *each = sightings; each < LIST_END(&cabled->sightings); each++)
        if (kept == 0 || compare_ends(each->ends, sightings[kept - 1].ends) != 0) {
            nameless_count += cabling_is_mac(each->ends[1].name);
            sightings[kept++] = *each;
        }
    cabled->sightings.count = kept;
    if (nameless_count > 0)
        warnings_note(
            &cabled->found->noticed,
            "%s: %d neighbours give only an address, so each is taken for a server of its own; lldpd on the servers would name them",
            cabled->path, nameless_count);
}

/* Which end has the name that comes first. */
static int first_side(const cable *sighting)
{
    return cabling_compare_names(sighting->ends[0].name, sighting->ends[1].name) > 0;
}

static int compare_pairs(const cable *a, const cable *b)
{
    const int own = first_side(a), other = first_side(b);
    const int order = cabling_compare_names(a->ends[own].name, b->ends[other].name);
    return order != 0 ? order : cabling_compare_names(a->ends[!own].name, b->ends[!other].name);
}

static int by_pair_side_and_port(const void *a, const void *b)
{
    const cable *own = a, *other = b;
    const int order = compare_pairs(own, other), side = first_side(own);
    return order != 0                  ? order
           : side != first_side(other) ? side - first_side(other)
                                       : compare_ends(own->ends + side, other->ends + side);
}

/* SONiC announces a port by its alias, so the two ends' sightings are matched by their order and not by name.
 * If one end sees more cables than the other, it is believed. */
static void join_pair(cabling *cabled, const cable *sightings, int count)
{
    int own_count = 0;
    while (own_count < count && first_side(&sightings[own_count]) == 0)
        own_count++;
    const int other_count = count - own_count;
    const cable *believed = own_count >= other_count ? sightings : sightings + own_count;
    for (int i = 0; i < own_count || i < other_count; i++) {
        cable joined = believed[i];
        if (own_count == other_count) {
            joined.ends[1] = sightings[own_count + i].ends[0];
            joined.speed_bps = greater(joined.speed_bps, sightings[own_count + i].speed_bps);
        }
        (void)LIST_PUSH(cabled->found->noticed.memory, &cabled->cables, joined);
    }
}

status lldp_join_sightings(cabling *cabled, message *why)
{
    cable *sightings = cabled->sightings.items;
    TRY(match_names(cabled, why));
    keep_one_for_each_port(cabled);
    qsort(sightings, (size_t)cabled->sightings.count, sizeof *sightings, by_pair_side_and_port);
    for (int first = 0, next = 1; first < cabled->sightings.count; first = next) {
        while (next < cabled->sightings.count && compare_pairs(&sightings[first], &sightings[next]) == 0)
            next++;
        join_pair(cabled, sightings + first, next - first);
    }
    return cabled->found->noticed.memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
