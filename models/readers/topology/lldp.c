#include "models/readers/topology/lldp.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Its neighbours are those of its members. */
static bool is_logical_port(const char *port)
{
    static const char *const shapes[] = {"vlan*", "bond*", "peerlink*", "port*channel*", "po[0-9]*"};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (fnmatch(shapes[i], port, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Cisco's "spine1(FDO1234)" is spine1. Many devices may have a factory name, so an address tells them apart
 * better; so does that serial number. */
static const char *name_of(lldp_neighbour *seen)
{
    char *serial = *seen->name ? strchr(seen->name + 1, '(') : NULL;
    if (serial) {
        *serial = '\0';
        *serial = cabling_is_factory_name(seen->name) ? '(' : '\0';
    }
    const bool has_address = *seen->chassis || cabling_is_mac(seen->port);
    if (*seen->name && !(has_address && cabling_is_factory_name(seen->name)))
        return seen->name;
    return *seen->chassis ? seen->chassis : seen->port;
}

status lldp_add(lldp_survey *survey, const char *reporter, lldp_neighbour seen, message *why)
{
    const char *name = name_of(&seen);
    const bool has_named_port =
        cabling_is_mac(seen.port) && *seen.description && !strchr(seen.description, ' ');
    if (!*seen.local_port || !*name || is_logical_port(seen.local_port))
        return STATUS_OK;
    char own_port[sizeof seen.local_port], far_port[sizeof seen.port];
    cabling_spell_out_port(seen.local_port, own_port, sizeof own_port);
    SET_TEXT(far_port, "%s", has_named_port ? seen.description : seen.port);
    lldp_sighting added = {.report = survey->reporters.count,
                           .is_on_subinterface = own_port[cabling_physical_port_length(own_port)] != '\0'};
    own_port[cabling_physical_port_length(own_port)] = far_port[cabling_physical_port_length(far_port)] =
        '\0';
    TRY(cabling_make_cable(
        survey->cabled, (cable_end){.name = reporter, .port = own_port, .is_first_hand = true},
        (cable_end){.name = name, .port = far_port, .alias = has_named_port ? seen.port : NULL}, seen.speed,
        &added.seen, why));
    return LIST_PUSH(survey->cabled->found->noticed.memory, &survey->sightings, added) ? STATUS_OK
                                                                                       : OUT_OF_MEMORY(why);
}

/* ---- Names ---- */

static int compare_host_names(const char *a, const char *b)
{
    const size_t length = cabling_host_name_length(a), other_length = cabling_host_name_length(b);
    const int order = strncasecmp(a, b, length < other_length ? length : other_length);
    return order != 0 ? order : (int)length - (int)other_length;
}

static int by_host_name(const void *a, const void *b)
{
    return compare_host_names(((const lldp_reporter *)a)->name, ((const lldp_reporter *)b)->name);
}

/* A prompt has no domain, and a neighbour's name may. */
static const lldp_reporter *reporter_named(const lldp_survey *survey, const char *name)
{
    const lldp_reporter *found = bsearch(&(lldp_reporter){.name = name}, survey->reporters.items,
                                         (size_t)survey->reporters.count, sizeof *found, by_host_name);
    const bool has_other_domain =
        found && strchr(found->name, '.') && strchr(name, '.') && strcasecmp(found->name, name) != 0;
    return has_other_domain ? NULL : found;
}

typedef struct {
    bool is_seen, sees_reporter, sees_server;
} reputation;

/* A file that is not named as the neighbours name its switch would add a second copy of that switch. */
static status match_names(lldp_survey *survey, message *why)
{
    const lldp_reporter *reporters = survey->reporters.items;
    reputation *of = ARENA_NEW(survey->cabled->found->noticed.memory, reputation, survey->reporters.count);
    if (!of)
        return OUT_OF_MEMORY(why);
    qsort(survey->reporters.items, (size_t)survey->reporters.count, sizeof *reporters, by_host_name);
    for (int s = 0; s < survey->sightings.count; s++) {
        cable *each = &survey->sightings.items[s].seen;
        const lldp_reporter *own = reporter_named(survey, each->ends[0].name),
                            *far = reporter_named(survey, each->ends[1].name);
        if (far) {
            each->ends[1].name = far->name;
            of[far - reporters].is_seen = true;
        }
        if (own) {
            each->ends[0].name = own->name;
            of[own - reporters].sees_reporter |= far != NULL;
            of[own - reporters].sees_server |= !cabling_is_switch_port(each->ends[1].port);
        }
    }
    for (int r = 0; r < survey->reporters.count && survey->reporters.count > 1; r++) {
        const lldp_reporter *own = reporter_named(survey, reporters[r].name);
        const reputation *known = &of[own ? own - reporters : r];
        if (reporters[r].path && !known->is_seen && (known->sees_reporter || !known->sees_server))
            return BAD_INPUT(
                why,
                "%s is taken to be from a switch named '%s', which no neighbour sees; name the file after its switch, or put its host name above the output, as in '### leaf1'",
                reporters[r].path, reporters[r].name);
    }
    return STATUS_OK;
}

static const char **far_name(lldp_sighting *sighting)
{
    return &sighting->seen.ends[1].name;
}

/* In each host name's run, the one without a domain comes first. */
static int by_neighbour(const void *a, const void *b)
{
    const char *own = ((const lldp_sighting *)a)->seen.ends[1].name,
               *other = ((const lldp_sighting *)b)->seen.ends[1].name;
    const int order = compare_host_names(own, other);
    return order != 0 ? order : strcasecmp(own, other);
}

/* Some switches print a neighbour's domain and some do not. It is added where only one is known. */
static void complete_domains(lldp_survey *survey)
{
    lldp_sighting *all = survey->sightings.items;
    const int count = survey->sightings.count;
    qsort(all, (size_t)count, sizeof *all, by_neighbour);
    for (int first = 0, next = 0; first < count; first = next) {
        int full = first;
        for (; next < count && compare_host_names(*far_name(&all[first]), *far_name(&all[next])) == 0; next++)
            full += !strchr(*far_name(&all[next]), '.');
        if (full < next && by_neighbour(&all[full], &all[next - 1]) == 0)
            for (int i = first; i < full; i++)
                *far_name(&all[i]) = *far_name(&all[full]);
    }
}

/* ---- One cable for each port, and for each pair of sightings ---- */

static int compare_ends(const cable_end *a, const cable_end *b)
{
    const int order = cabling_compare_names(a->name, b->name);
    return order != 0 ? order : cabling_compare_names(a->port, b->port);
}

/* Of one report's sightings at a port, the best comes first. A NIC's firmware may announce itself beside its
 * host, without the host's name. */
static int by_local_port(const void *a, const void *b)
{
    const lldp_sighting *own = a, *other = b;
    const int orders[] = {compare_ends(own->seen.ends, other->seen.ends), own->report - other->report,
                          own->is_on_subinterface - other->is_on_subinterface,
                          cabling_is_mac(own->seen.ends[1].name) - cabling_is_mac(other->seen.ends[1].name)};
    for (int i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return compare_ends(own->seen.ends + 1, other->seen.ends + 1);
}

/* A switch's output may be there twice, even in two forms, of which one gives only the port's address. */
static status check_agreement(const lldp_survey *survey, const cable_end *a, const cable_end *b, message *why)
{
    const bool has_address = cabling_is_mac(a[1].port) != cabling_is_mac(b[1].port);
    if ((has_address ? cabling_compare_names(a[1].name, b[1].name) : compare_ends(a + 1, b + 1)) == 0)
        return STATUS_OK;
    return BAD_INPUT(
        why,
        "%s: two lists of neighbours are under the name '%s', and %s leads to %s:%s in one and to %s:%s in the other; keep one for each switch, under a line such as '### leaf1'",
        survey->cabled->path, a->name, a->port, a[1].name, a[1].port, b[1].name, b[1].port);
}

static status keep_one_for_each_port(lldp_survey *survey, message *why)
{
    lldp_sighting *sightings = survey->sightings.items;
    int kept = 0, nameless_count = 0, report = 0;
    qsort(sightings, (size_t)survey->sightings.count, sizeof *sightings, by_local_port);
    for (const lldp_sighting *each = sightings; each < LIST_END(&survey->sightings); report = each++->report)
        if (kept == 0 || compare_ends(each->seen.ends, sightings[kept - 1].seen.ends) != 0) {
            nameless_count += cabling_is_mac(each->seen.ends[1].name);
            sightings[kept++] = *each;
        } else if (each->report != report) {
            TRY(check_agreement(survey, sightings[kept - 1].seen.ends, each->seen.ends, why));
        }
    survey->sightings.count = kept;
    if (nameless_count > 0)
        warnings_note(
            &survey->cabled->found->noticed,
            "%s: %d neighbours give only an address, so each is taken for a server of its own; lldpd and a host name on each server would name them",
            survey->cabled->path, nameless_count);
    return STATUS_OK;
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
    const cable *own = &((const lldp_sighting *)a)->seen, *other = &((const lldp_sighting *)b)->seen;
    const int order = compare_pairs(own, other), side = first_side(own);
    return order != 0                  ? order
           : side != first_side(other) ? side - first_side(other)
                                       : compare_ends(own->ends + side, other->ends + side);
}

/* SONiC announces a port by its alias, so the two ends' sightings are matched by their order and not by name.
 * If one end sees more cables than the other, it is believed. */
static void join_pair(lldp_survey *survey, const lldp_sighting *sightings, int count)
{
    int own_count = 0;
    while (own_count < count && first_side(&sightings[own_count].seen) == 0)
        own_count++;
    const int other_count = count - own_count;
    const lldp_sighting *believed = own_count >= other_count ? sightings : sightings + own_count;
    for (int i = 0; i < own_count || i < other_count; i++) {
        cable joined = believed[i].seen;
        if (own_count == other_count) {
            const cable *other = &sightings[own_count + i].seen;
            joined.ends[0].alias = other->ends[1].port;
            joined.ends[1] = other->ends[0];
            joined.ends[1].alias = believed[i].seen.ends[1].port;
            joined.speed_bps = greater(joined.speed_bps, other->speed_bps);
        }
        (void)LIST_PUSH(survey->cabled->found->noticed.memory, &survey->cabled->cables, joined);
    }
}

status lldp_join_sightings(lldp_survey *survey, message *why)
{
    lldp_sighting *sightings = survey->sightings.items;
    TRY(match_names(survey, why));
    complete_domains(survey);
    TRY(keep_one_for_each_port(survey, why));
    qsort(sightings, (size_t)survey->sightings.count, sizeof *sightings, by_pair_side_and_port);
    for (int first = 0, next = 1; first < survey->sightings.count; first = next) {
        while (next < survey->sightings.count &&
               compare_pairs(&sightings[first].seen, &sightings[next].seen) == 0)
            next++;
        join_pair(survey, sightings + first, next - first);
    }
    return survey->cabled->found->noticed.memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
