#include "tuner/fleet/push.h"

#include "models/settings/knobs.h"
#include "tuner/devices/fill_levels.h"
#include "tuner/fleet/each_switch.h"
#include "tuner/fleet/hosts.h"
#include "tuner/fleet/journal.h"
#include "tuner/fleet/rollback.h"
#include "tuner/fleet/soak.h"
#include "tuner/fleet/transaction.h"

#include <math.h>
#include <string.h>

static profile profile_of(const dcqcn_marking *marking)
{
    return (profile){.ecn = {ecn_value_of(marking->kmin_bytes), ecn_value_of(marking->kmax_bytes),
                             ecn_value_of(round(100 * marking->pmax)), ecn_value_of(1)}};
}

static const char *devices_word(const fleet *all)
{
    return all->host_count == 0 ? "switches" : all->count == 0 ? "hosts" : "devices";
}

static void add_remark(message *remarks, const message *remark)
{
    if (*remark->text)
        message_append(remarks, "%s%s", *remarks->text ? "; " : "", remark->text);
}

/* ---- Planning, before any switch is contacted ---- */

static status plan_group(const recommendation *advised, fleet_switch *one, int group, message *why)
{
    const listed_switch *listed = one->listed;
    const fabric *net = &advised->model->net;
    port_class ports;
    dcqcn_marking marking;
    TRY(recommendation_ports(advised, listed->tier, listed->groups[group].speed_bps, &ports, why));
    TRY(recommendation_marking(advised, ports, &marking, why));
    if (marking.kmax_bytes > listed->driver->most_bytes)
        return BAD_INPUT(why, "kmax is %s on %s, but %s holds at most %s",
                         units_exact(marking.kmax_bytes, UNIT_BYTES).text, port_class_text(ports).text,
                         listed->driver->name, units_exact(listed->driver->most_bytes, UNIT_BYTES).text);
    const dcqcn_marking assumed = knobs_marking(&advised->before, net, ports);
    one->wanted.of[group] = profile_of(&marking);
    one->held.of[group] = profile_of(&assumed);
    one->changes_group[group] = !profiles_equal(&one->wanted.of[group], &one->held.of[group]);

    const port_class *others = recommendation_other_ports(advised, listed->tier, ports);
    if (others && (listed->tier == 0 || listed->groups[group].speed_bps == 0))
        message_set(&one->link.remark,
                    "taken to have only %s; %s are advised other thresholds, so give its tier and speed",
                    port_class_text(ports).text, port_class_text(*others).text);
    return STATUS_OK;
}

/* If no fill level is near what the study took to be current, that stays in bytes, and so shows as drift. */
static status plan_fill_levels(fleet_switch *one, int group, message *why)
{
    const listed_switch *listed = one->listed;
    const double buffer_bytes = listed->groups[group].buffer_bytes;
    profile *advice = &one->wanted.of[group], *assumed = &one->held.of[group];
    const profile exact = *advice;
    if (buffer_bytes == 0)
        return BAD_INPUT(why,
                         "%s has its thresholds in percent of the queue's buffer; expected queue_buffer, the "
                         "bytes that the RoCE queue holds at 100%%",
                         listed->driver->name);
    message note;
    (void)fill_levels_fit(assumed, buffer_bytes, listed->most_rounding, &note);
    if (!one->changes_group[group]) {
        *advice = *assumed;
        return STATUS_OK;
    }
    TRY(fill_levels_fit(advice, buffer_bytes, listed->most_rounding, why));
    message_set(&note, "fill levels %s and %s of a queue_buffer of %s %s the advised %s",
                advice->ecn[ECN_KMIN].text, advice->ecn[ECN_KMAX].text,
                units_exact(buffer_bytes, UNIT_BYTES).text,
                profiles_equal(advice, &exact) ? "give" : "are the nearest to", profile_text(&exact).text);
    add_remark(&one->link.remark, &note);
    return STATUS_OK;
}

static status plan_member(const recommendation *advised, fleet_switch *one, message *why)
{
    for (int group = 0; group < one->listed->group_count; group++)
        TRY(plan_group(advised, one, group, why));
    for (int group = 0; one->listed->driver->has_fill_levels && group < one->listed->group_count; group++)
        TRY(plan_fill_levels(one, group, why));
    return STATUS_OK;
}

/* Until the survey, `wanted` and `held` have one profile for each of the inventory's groups: the advice, and
 * what the study took to be current. */
status fleet_plan(fleet *all, const recommendation *advised, message *why)
{
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        TRY(document_blame(plan_member(advised, one, why), one->listed->source, why));
    return hosts_plan(all, advised, why);
}

/* ---- The survey ---- */

static status choose_profiles(const fleet_switch *one, const profile_set *found, profile_set *chosen,
                              message *why)
{
    const listed_switch *listed = one->listed;
    if (found->count == 0)
        return FAIL(STATUS_FAILED, why, "no profile in use marks on queue %d; set ECN up there first",
                    listed->queue);
    if (!listed->groups[0].profile)
        *chosen = *found;
    for (const port_group *group = listed->groups;
         group < listed->groups + listed->group_count && group->profile; group++) {
        if (!profiles_find(found, group->profile))
            return FAIL(STATUS_FAILED, why, "queue %d does not use a profile '%.80s'; it uses '%s'%s",
                        listed->queue, group->profile, found->of[0].name,
                        found->count > 1 ? " and others" : "");
        TRY(profiles_add(chosen, group->profile, why));
    }
    return STATUS_OK;
}

static status member_read(fleet_switch *one, profile_set *held, message *why)
{
    profile_set found = {0};
    TRY(one->listed->driver->find(&one->link, &found, why));
    TRY(choose_profiles(one, &found, held, why));
    return one->listed->driver->read(&one->link, held, why);
}

static status read_member(fleet *all, fleet_switch *one, message *why)
{
    (void)all;
    return member_read(one, &one->held, why);
}

status fleet_read(fleet *all, message *why)
{
    return fleet_each(all, 0, all->count, read_member, GO_ON_AFTER_FAILURE, why);
}

static status survey(fleet *all, fleet_switch *one, message *why)
{
    const profile_set advice = one->wanted, assumed = one->held;
    const message planned_remark = one->link.remark;
    profile_set held = {0};
    one->link.remark = (message){""};
    TRY(member_read(one, &held, why));
    add_remark(&one->link.remark, &planned_remark);

    profile_set wanted = held;
    bool has_drifted = false;
    for (int p = 0; p < held.count; p++) {
        const int group = one->listed->groups[0].profile ? p : 0;
        if (held.of[p].ecn[ECN_MARKS].number == 0)
            return FAIL(STATUS_FAILED, why,
                        "ECN marking is off on queue %d in profile %s; thresholds would do nothing",
                        one->listed->queue, held.of[p].name);
        if (one->changes_group[group])
            memcpy(wanted.of[p].ecn, advice.of[group].ecn, sizeof wanted.of[p].ecn);
        message surprise;
        message_set(&surprise, "the study took %s to be current", profile_text(&assumed.of[group]).text);
        if (!profiles_equal(&held.of[p], &assumed.of[group]) &&
            !profiles_equal(&held.of[p], &advice.of[group])) {
            add_remark(&one->link.remark, &surprise);
            has_drifted = !all->accepts_drift;
        }
    }
    one->held = held;
    one->wanted = wanted;
    one->state = has_drifted                          ? SWITCH_DRIFTED
                 : profile_sets_equal(&held, &wanted) ? SWITCH_UP_TO_DATE
                                                      : SWITCH_DIFFERS;
    return STATUS_OK;
}

/* A profile is expected to hold what the newest of its entries sent, or else what was planned. */
static status expect_pushed(const fleet_switch *one, profile *expected, message *why)
{
    for (int e = one->entry_count - 1; e >= 0; e--) {
        journalled_change change;
        TRY(change_read(one->entries[e].change, &change, why));
        const profile *pushed = profiles_find(&change.new, expected->name);
        if (pushed && one->entries[e].state == ENTRY_APPLIED)
            memcpy(expected->ecn, pushed->ecn, sizeof expected->ecn);
    }
    return STATUS_OK;
}

static status check_member(fleet *all, fleet_switch *one, message *why)
{
    (void)all;
    const profile_set planned = one->wanted;
    profile_set held = {0};
    one->wanted.count = 0;
    one->link.remark = (message){""};
    TRY(member_read(one, &held, why));
    profile_set expected = held;
    bool is_marking = true;
    for (int p = 0; p < held.count; p++) {
        memcpy(expected.of[p].ecn, planned.of[one->listed->groups[0].profile ? p : 0].ecn,
               sizeof expected.of[p].ecn);
        TRY(expect_pushed(one, &expected.of[p], why));
        is_marking &= held.of[p].ecn[ECN_MARKS].number != 0;
    }
    if (!is_marking)
        add_remark(&one->link.remark, &(message){"ECN marking is off"});
    one->held = held;
    one->wanted = expected;
    one->state = is_marking && profile_sets_equal(&held, &expected) ? SWITCH_UP_TO_DATE : SWITCH_DRIFTED;
    return STATUS_OK;
}

static void drop_entries_after(int64_t last_kept, journal_entry **entries, int *count)
{
    for (; *count > 0 && (*entries)->id > last_kept; --*count)
        ++*entries;
}

/* What an experiment has changed is not meant to stay. */
static status take_lasting_entries(fleet *all, message *why)
{
    int64_t last_kept;
    TRY(db_find_loan(all->db, &last_kept, why));
    TRY(fleet_take_entries(all, 0, NULL, why));
    for (int i = 0; last_kept != NO_LOAN && i < all->count; i++)
        drop_entries_after(last_kept, &all->switches[i].entries, &all->switches[i].entry_count);
    for (int i = 0; last_kept != NO_LOAN && i < all->host_count; i++)
        drop_entries_after(last_kept, &all->hosts[i].entries, &all->hosts[i].entry_count);
    return STATUS_OK;
}

status fleet_check(fleet *all, const recommendation *expected, bool heeds_journal, message *why)
{
    TRY(fleet_plan(all, expected, why));
    if (heeds_journal)
        TRY(take_lasting_entries(all, why));
    message second;
    const status code = fleet_each(all, 0, all->count, check_member, GO_ON_AFTER_FAILURE, why);
    const status of_hosts = hosts_check(all, expected, code == STATUS_OK ? why : &second);
    return code == STATUS_OK ? of_hosts : code;
}

static status refuse_drift(fleet *all, message *why)
{
    const int count = fleet_count_in_state(all, SWITCH_DRIFTED);
    if (count == 0)
        return STATUS_OK;
    message_set(
        why,
        "%d of the %s hold%s neither the advised values nor those that the study took to be current, so "
        "its gain and its safety are in doubt; tune again from what they hold, or add --accept-drift",
        count, devices_word(all), count == 1 ? "s" : "");
    return all->is_applying ? STATUS_FAILED : warnings_add(&all->noticed, why, why);
}

/* ---- Changing ---- */

static status describe_change(fleet_switch *one, const profile_set *new, message *why)
{
    return change_write(&(journalled_change){one->link.queue, one->held, *new}, &one->memory,
                        &one->entries->change, why);
}

static status journal_all(fleet *all, int64_t study_id, message *why)
{
    LIST_OF(journal_entry *) entries = {0};
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++) {
        if (one->state != SWITCH_DIFFERS)
            continue;
        one->entries = ARENA_NEW(&one->memory, journal_entry, 1);
        if (!one->entries || !LIST_PUSH(&all->memory, &entries, one->entries))
            return OUT_OF_MEMORY(why);
        *one->entries = (journal_entry){.switch_name = one->listed->name,
                                        .url = one->listed->where.url,
                                        .state = ENTRY_PLANNED,
                                        .handle = ""};
        TRY(describe_change(one, &one->wanted, why));
    }
    TRY(db_add_entries(all->db, study_id, entries.items, entries.count, why));
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        one->entry_count = one->state == SWITCH_DIFFERS;
    return STATUS_OK;
}

/* What a switch made of a value that we sent is ours to undo. An old value may only be a stale reading. */
static status own_read_back(fleet *all, fleet_switch *one, const profile_set *now, message *why)
{
    profile_set new = one->wanted;
    for (int p = 0; p < new.count; p++)
        for (int id = ECN_KMIN; id <= ECN_PMAX; id++) {
            const ecn_value *old = &one->held.of[p].ecn[id], *seen = &now->of[p].ecn[id];
            if (!ecn_values_equal(old, &new.of[p].ecn[id]) && !ecn_values_equal(old, seen))
                new.of[p].ecn[id] = *seen;
        }
    TRY(describe_change(one, &new, why));
    return fleet_note(all, one->entries, ENTRY_WRITING, why);
}

static status change(fleet *all, fleet_switch *one, message *why)
{
    if (one->state != SWITCH_DIFFERS)
        return STATUS_OK;
    profile_set now = one->held;
    TRY(one->listed->driver->read(&one->link, &now, why));
    if (!profile_sets_equal(&now, &one->held)) {
        one->state = SWITCH_CHANGED_BY_OTHERS;
        return FAIL(STATUS_FAILED, why, "someone changed its thresholds during the push");
    }
    bool differs;
    const status code = transact(all, one, &now, &differs, why);
    if (differs)
        TRY(own_read_back(all, one, &now, why));
    TRY(code);
    one->state = SWITCH_CHANGED;
    return fleet_note(all, one->entries, ENTRY_APPLIED, why);
}

static status soak(fleet *all, fleet_switch *canary, message *why)
{
    message name;
    message_set(&name, "ROCETUNE_SWITCH=%s", canary->listed->name);
    TRY(fleet_soak(all, name.text, canary->link.apply_timeout_s, why));
    profile_set now = canary->wanted;
    TRY(canary->listed->driver->read(&canary->link, &now, why));
    return profile_sets_equal(&now, &canary->wanted)
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "its thresholds changed again during the soak");
}

static status change_switches(fleet *all, int64_t study_id, message *why)
{
    int canary = 0;
    while (canary < all->count && all->switches[canary].state != SWITCH_DIFFERS)
        canary++;
    if (canary == all->count)
        return STATUS_OK;
    TRY(journal_all(all, study_id, why));
    TRY(fleet_each(all, canary, canary + 1, change, STOP_AT_FAILURE, why));
    if (all->soak_s > 0 || all->health_command)
        TRY(fleet_each(all, canary, canary + 1, soak, STOP_AT_FAILURE, why));
    return fleet_each(all, canary + 1, all->count, change, STOP_AT_FAILURE, why);
}

/* A push that was killed may have left a revision on its way, or values that a commit timer will
 * take back. */
static status settle_earlier_push(fleet *all, fleet_switch *one, message *why)
{
    (void)all;
    one->link.may_land = true;
    const status code = settle_entries(one, why);
    one->entry_count = 0; /* a failure of this push undoes only this push */
    return code;
}

static status settle_earlier_pushes(fleet *all, message *why)
{
    TRY(fleet_take_entries(all, 0, NULL, why));
    for (int i = 0; i < all->host_count; i++)
        all->hosts[i].entry_count = 0;
    return fleet_each(all, 0, all->count, settle_earlier_push, GO_ON_AFTER_FAILURE, why);
}

/* Taking a change back goes the other way. */
static status change_all(fleet *all, const recommendation *advised, message *why)
{
    if (advised->is_undoing)
        TRY(hosts_change(all, advised->study_id, why));
    TRY(change_switches(all, advised->study_id, why));
    return advised->is_undoing ? STATUS_OK : hosts_change(all, advised->study_id, why);
}

static status undo_push(fleet *all)
{
    message ignored; /* each device keeps its own problem */
    const status of_hosts = hosts_restore(all, &ignored);
    const status code = fleet_each(all, 0, all->count, restore, GO_ON_AFTER_FAILURE, &ignored);
    return code == STATUS_OK ? of_hosts : code;
}

status fleet_push(fleet *all, const recommendation *advised, message *why)
{
    TRY(fleet_plan(all, advised, why));
    status code = all->is_applying ? settle_earlier_pushes(all, why) : STATUS_OK;
    if (code == STATUS_OK)
        code = fleet_each(all, 0, all->count, survey, GO_ON_AFTER_FAILURE, why);
    if (code == STATUS_OK)
        code = hosts_survey(all, advised, why);
    if (code == STATUS_OK)
        code = refuse_drift(all, why);
    if (code != STATUS_OK)
        message_append(why, "; nothing was changed");
    if (code != STATUS_OK || !all->is_applying)
        return code;
    code = change_all(all, advised, why);
    if (code == STATUS_OK)
        return STATUS_OK;

    const status undone = code == STATUS_INTERRUPTED ? code : undo_push(all);
    if (undone == STATUS_OK)
        message_append(why, "; all that the push changed is undone");
    else
        message_append(why, "; some %s may be changed, so run 'rocetune rollback'", devices_word(all));
    return undone == STATUS_INTERRUPTED ? STATUS_INTERRUPTED : STATUS_FAILED;
}
