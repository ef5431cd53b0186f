#include "models/readers/device_settings/port_survey.h"

#include "models/settings/knobs.h"

#include <string.h>

port_survey survey_open(reading *found)
{
    return (port_survey){.found = found,
                         .queue = found->hints.has_queue ? found->hints.queue : DEFAULT_ROCE_QUEUE};
}

bool survey_wants(const port_survey *all, const char *port)
{
    return !all->found->hints.port || strcasecmp(all->found->hints.port, port) == 0;
}

static const char *profile_of(const port_marking *own)
{
    return own->profile ? own->profile : "its own thresholds";
}

static bool mark_alike(const port_marking *a, const port_marking *b)
{
    return a->marks == b->marks && a->is_in_cells == b->is_in_cells &&
           knobs_markings_equal(a->marking, b->marking);
}

/* Whether a scenario could not tell the two apart. */
static bool may_be_same_kind(const port_marking *a, const port_marking *b)
{
    return (a->speed_bps == b->speed_bps || a->speed_bps * b->speed_bps == 0) &&
           (a->tier == b->tier || a->tier * b->tier == 0);
}

status survey_add(port_survey *all, port_marking own, message *why)
{
    if (!own.marks)
        own.marking = (dcqcn_marking){0};
    else if (own.marking.kmax_bytes < own.marking.kmin_bytes)
        return BAD_INPUT(why, "%s marks by %s, whose upper threshold is under the lower", own.port.text,
                         profile_of(&own));
    else /* equal ones are a step */
        own.marking.kmax_bytes = greater(own.marking.kmax_bytes, own.marking.kmin_bytes + 1);
    for (port_marking *other = all->kinds; other < all->kinds + all->count; other++) {
        if (!mark_alike(other, &own) && (may_be_same_kind(other, &own) || other->marks != own.marks) &&
            !*all->found->obstacle.text)
            message_set(&all->found->obstacle,
                        "queue %d marks by '%s' on %s, and by '%s' on %s; say which to take, as in port: %s",
                        all->queue, profile_of(other), other->port.text, profile_of(&own), own.port.text,
                        own.port.text);
        if (other->speed_bps == own.speed_bps && other->tier == own.tier) {
            other->has_other_profiles |= strcmp(profile_of(other), profile_of(&own)) != 0;
            return STATUS_OK;
        }
    }
    if (all->count == MAX_PORT_KINDS)
        return BAD_INPUT(why, "the ports have more than %d speeds", MAX_PORT_KINDS);
    all->kinds[all->count++] = own;
    return STATUS_OK;
}

/* A speed with several profiles gets no name, since a patch for one would leave the rest. */
static void name_profiles(const port_survey *all)
{
    arena *memory = all->found->noticed.memory;
    for (const port_marking *own = all->kinds; own < all->kinds + all->count; own++)
        if (own->profile && !own->has_other_profiles)
            (void)LIST_PUSH(
                memory, &all->found->wred_profiles,
                (found_profile){{own->tier, own->speed_bps}, arena_format(memory, "%s", own->profile)});
}

static status take_marking(const port_survey *all, const port_marking *own, bool is_general, const char *path,
                           message *why)
{
    for (setting_id id = SETTING_KMIN; id <= SETTING_PMAX; id++)
        TRY(reading_setting(all->found, path,
                            (found_setting){.id = id,
                                            .speed_bps = is_general ? 0 : own->speed_bps,
                                            .value = knobs_marking_value(&own->marking, id),
                                            .tier = is_general ? 0 : own->tier,
                                            .is_in_cells = own->is_in_cells && id != SETTING_PMAX},
                            why));
    return STATUS_OK;
}

status survey_close(const port_survey *all, const char *path, message *why)
{
    reading *found = all->found;
    if (all->count == 0 && !*found->obstacle.text)
        message_set(&found->obstacle,
                    "it gives no ECN thresholds for queue %d of %s; queue and port name others", all->queue,
                    found->hints.port ? found->hints.port : "any port");
    if (*found->obstacle.text)
        return STATUS_OK;
    bool are_alike = true;
    for (int i = 1; i < all->count; i++)
        are_alike &= mark_alike(&all->kinds[0], &all->kinds[i]);
    reading_number(found, "queue", UNIT_COUNT, all->queue);
    reading_text(found, "profile", "%s%s", profile_of(all->kinds), are_alike ? "" : " and others");
    name_profiles(all);
    found->never_marks = !all->kinds->marks;
    if (found->never_marks)
        warnings_note(&found->noticed, "%s: the profile '%s' does not turn ECN on, so nothing is marked",
                      path, profile_of(all->kinds));
    for (int i = 0; i < (are_alike ? 1 : all->count) && !found->never_marks; i++)
        TRY(take_marking(all, &all->kinds[i], are_alike, path, why));
    return STATUS_OK;
}
