/* Undoing walks a switch's entries from the newest to the oldest, so several pushes lead back to the values
 * before the first. It never goes back past a value that someone else has set. */
#include "tuner/fleet/rollback.h"

#include "tuner/fleet/each_switch.h"
#include "tuner/fleet/hosts.h"
#include "tuner/fleet/journal.h"
#include "tuner/fleet/transaction.h"

#include <string.h>

status settle_entries(fleet_switch *one, message *why)
{
    const switch_driver *driver = one->listed->driver;
    for (const journal_entry *entry = one->entries; driver->settle && entry < one->entries + one->entry_count;
         entry++)
        if (entry->state == ENTRY_WRITING || entry->state == ENTRY_DOUBTFUL) {
            text_format(one->link.handle, sizeof one->link.handle, "%s", entry->handle);
            TRY(driver->settle(&one->link, why));
        }
    return STATUS_OK;
}

/* A switch's entries with their JSON read. One that was only planned has no profiles. */
typedef struct {
    journalled_change *changes;
    int count;
    int undone_count; /* the newest ones, which lead to the switch's wanted values */
} history;

/* Also names in one->held every profile that was written to. */
static status read_history(fleet_switch *one, history *past, message *why)
{
    *past = (history){.changes = ARENA_NEW(&one->memory, journalled_change, one->entry_count),
                      .count = one->entry_count};
    if (!past->changes)
        return OUT_OF_MEMORY(why);
    one->held.count = 0;
    for (int e = 0; e < past->count; e++) {
        journalled_change *change = &past->changes[e];
        if (one->entries[e].state == ENTRY_PLANNED)
            continue;
        TRY(change_read(one->entries[e].change, change, why));
        if (one->held.count > 0 && change->queue != one->link.queue)
            return FAIL(STATUS_FAILED, why, "the journal has pushes to queues %d and %d; undo them by hand",
                        change->queue, one->link.queue);
        one->link.queue = change->queue;
        for (int p = 0; p < change->old.count; p++)
            TRY(profiles_add(&one->held, change->old.of[p].name, why));
    }
    return STATUS_OK;
}

static bool has_value(const profile_set *set, const profile *values, int id)
{
    const profile *same_name = profiles_find(set, values->name);
    return same_name && ecn_values_equal(&same_name->ecn[id], &values->ecn[id]);
}

static bool was_written(const journalled_change *change, const char *name, int id)
{
    const profile *old = profiles_find(&change->old, name);
    return old && !has_value(&change->new, old, id);
}

/* Whether the value is that of entry `e`, or one from before it, as after a reboot. */
static bool is_accounted_for(const history *past, int e, const profile *values, int id)
{
    for (int earlier = e; earlier < past->count; earlier++)
        if (has_value(&past->changes[earlier].old, values, id))
            return true;
    return has_value(&past->changes[e].new, values, id);
}

/* A profile in which someone else has replaced a value that entry `e` wrote, or NULL. `was_seen` tells
 * whether a later push found it so. */
static const profile *find_others_value(const history *past, int e, const profile_set *set, bool *was_seen)
{
    for (const profile *values = set->of; values < set->of + set->count; values++)
        for (int id = ECN_KMIN; id <= ECN_PMAX; id++)
            if (was_written(&past->changes[e], values->name, id) && !is_accounted_for(past, e, values, id)) {
                *was_seen = false;
                for (int later = 0; later < e; later++)
                    *was_seen |= has_value(&past->changes[later].old, values, id);
                return values;
            }
    return NULL;
}

/* Marking that someone has turned off stays off. */
static void step_back(const journalled_change *change, profile_set *set)
{
    for (profile *values = set->of; values < set->of + set->count; values++) {
        const profile *old = profiles_find(&change->old, values->name);
        for (int id = 0; old && id < ECN_VALUE_COUNT; id++)
            if (has_value(&change->old, values, id) ||
                (id != ECN_MARKS && was_written(change, values->name, id)))
                values->ecn[id] = old->ecn[id];
    }
}

static message first_values(const history *past, profile_set set, const char *name)
{
    for (int e = 0; e < past->count; e++)
        step_back(&past->changes[e], &set);
    const profile *first = profiles_find(&set, name);
    return first ? profile_text(first) : (message){""};
}

/* Another's value is an error if it came after our last push, and the end of the way back if it
 * came before. */
static status trace_back(const fleet *all, fleet_switch *one, history *past, message *why)
{
    profile_set wanted = one->held;
    for (; past->undone_count < past->count; past->undone_count++) {
        bool was_seen = false;
        const profile *theirs =
            all->overwrites_others ? NULL : find_others_value(past, past->undone_count, &wanted, &was_seen);
        if (theirs) {
            message_set(&one->link.remark, "'rollback --overwrite' would put %s back in profile %s",
                        first_values(past, wanted, theirs->name).text, theirs->name);
            if (was_seen) {
                message_prepend(&one->link.remark, "someone set these values between two pushes; ");
                break;
            }
            one->state = SWITCH_CHANGED_BY_OTHERS;
            return FAIL(STATUS_FAILED, why, "someone has changed profile %s since it was pushed",
                        theirs->name);
        }
        step_back(&past->changes[past->undone_count], &wanted);
    }
    one->wanted = wanted;
    return STATUS_OK;
}

static status close_entries(fleet *all, fleet_switch *one, int end, message *why)
{
    for (int e = 0; all->is_applying && e < end; e++)
        TRY(fleet_note(all, &one->entries[e], ENTRY_CLOSED, why));
    return STATUS_OK;
}

/* A restore that seemed to fail may have worked. */
static status look_again(fleet_switch *one, message *why)
{
    profile_set now = one->held;
    message ignored;
    message_prepend(why, "restoring: ");
    if (settle_entries(one, &ignored) != STATUS_OK ||
        one->listed->driver->read(&one->link, &now, &ignored) != STATUS_OK)
        return STATUS_FAILED;
    if (profile_sets_equal(&now, &one->wanted))
        return STATUS_OK;
    if (profile_sets_equal(&now, &one->held) && !one->link.may_land)
        one->state = SWITCH_CHANGED;
    return STATUS_FAILED;
}

static status put_back(fleet *all, fleet_switch *one, profile_set now, message *why)
{
    bool differs;
    return transact(all, one, &now, &differs, why) == STATUS_OK ? STATUS_OK : look_again(one, why);
}

/* The switch has its old values, but a write may still be on its way. If the protocol cannot ask after it,
 * the old values are sent behind it. Either way the entry stays open for a later look. */
static status leave_in_doubt(fleet *all, fleet_switch *one, const history *past, message *why)
{
    if (one->entries->state != ENTRY_DOUBTFUL) {
        profile_set if_landed = one->held;
        for (profile *values = if_landed.of; values < if_landed.of + if_landed.count; values++) {
            const profile *new = profiles_find(&past->changes->new, values->name);
            if (new)
                memcpy(values->ecn, new->ecn, ECN_MARKS * sizeof *new->ecn);
        }
        if (!one->listed->driver->settle && !profile_sets_equal(&if_landed, &one->wanted))
            TRY(put_back(all, one, if_landed, why));
        TRY(fleet_note(all, one->entries, ENTRY_DOUBTFUL, why));
    }
    message_set(
        &one->link.remark,
        "it has its old values, but a write that got no clear answer could still land; run rollback again in %s",
        units_rounded(one->link.apply_timeout_s, UNIT_TIME).text);
    one->state = all->is_rolling_back ? SWITCH_UNCHANGED : SWITCH_UNKNOWN;
    return all->is_rolling_back ? STATUS_OK : FAIL(STATUS_FAILED, why, "its state is in doubt");
}

status restore(fleet *all, fleet_switch *one, message *why)
{
    bool was_written_to = false;
    for (int e = 0; e < one->entry_count; e++)
        was_written_to |= one->entries[e].state != ENTRY_PLANNED;
    if (!was_written_to)
        return close_entries(all, one, one->entry_count, why);

    history past;
    one->state = SWITCH_UNKNOWN;
    one->wanted.count = 0;
    TRY(read_history(one, &past, why));
    if (all->is_applying)
        TRY(settle_entries(one, why));
    TRY(one->listed->driver->read(&one->link, &one->held, why));
    TRY(trace_back(all, one, &past, why));
    const bool is_as_before = profile_sets_equal(&one->held, &one->wanted);
    if (!all->is_applying) {
        one->state = is_as_before ? SWITCH_UP_TO_DATE : SWITCH_DIFFERS;
        return STATUS_OK;
    }
    if (is_as_before && one->link.may_land)
        return leave_in_doubt(all, one, &past, why);
    if (!is_as_before)
        TRY(put_back(all, one, one->held, why));
    one->state = is_as_before ? SWITCH_UNCHANGED : SWITCH_RESTORED;
    return close_entries(all, one, past.undone_count, why);
}

/* Leaving a switch out of the inventory is a way to undo only a part. Listing it elsewhere is a mistake. */
static status check_strays(fleet *all, const journal_entries *strays, message *why)
{
    for (const journal_entry *entry = strays->items; entry < LIST_END(strays); entry++)
        for (const fleet_switch *one = all->switches; one < all->switches + all->count; one++)
            if (one->entry_count == 0 && !entry_is_of_host(entry) &&
                strcmp(one->listed->name, entry->switch_name) == 0)
                return BAD_NODE(one->listed->source, why, "%s was pushed to at %s; expected that url",
                                entry->switch_name, entry->url);
    if (strays->count == 0)
        return STATUS_OK;
    message note;
    message_set(&note, "the journal also has %d changes to %s that are not in this inventory, such as %s",
                strays->count, entry_is_of_host(strays->items) ? "hosts" : "switches",
                strays->items->switch_name);
    if (!entry_is_of_host(strays->items))
        message_append(&note, " at %s", strays->items->url);
    return warnings_add(&all->noticed, &note, why);
}

/* With the wrong database there is nothing to do either, and the switches keep the pushed values. */
static status check_database(fleet *all, message *why)
{
    int64_t count = 0;
    for (const fleet_switch *one = all->switches; one < all->switches + all->count && count == 0; one++)
        TRY(db_count_entries(all->db, one->listed->where.url, &count, why));
    message note;
    for (int i = 0; i < all->host_count && count == 0; i++) {
        message_set(&note, HOST_URL_PREFIX "%s", all->hosts[i].name);
        TRY(db_count_entries(all->db, note.text, &count, why));
    }
    message_set(
        &note,
        "this database has never pushed to these %s, so they were not read; --db names the one that did",
        all->count > 0 ? "switches" : "hosts");
    return count > 0 ? STATUS_OK : warnings_add(&all->noticed, &note, why);
}

static bool may_still_land(const journal_entry *newest, double timeout_s)
{
    return newest->state == ENTRY_WRITING || (newest->state == ENTRY_DOUBTFUL && newest->age_s < timeout_s);
}

static status roll_back_switches(fleet *all, message *why)
{
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++) {
        one->link.may_land = one->entry_count > 0 && may_still_land(one->entries, one->link.apply_timeout_s);
        one->problem = (message){""};
    }
    return fleet_each(all, 0, all->count, restore, GO_ON_AFTER_FAILURE, why);
}

static status roll_back_hosts(fleet *all, message *why)
{
    for (fleet_host *one = all->hosts; one < all->hosts + all->host_count; one++) {
        one->may_land = one->entry_count > 0 && may_still_land(one->entries, all->listed.timeout_s);
        one->problem = (message){""};
    }
    return hosts_restore(all, why);
}

/* The id of the newest entry of the hosts, or of the switches, up to `most`; or 0. */
static int64_t newest_entry(const journal_entries *open, bool of_hosts, int64_t most)
{
    int64_t newest = 0;
    for (const journal_entry *entry = open->items; entry < LIST_END(open); entry++)
        if (entry_is_of_host(entry) == of_hosts && entry->id <= most && entry->id > newest)
            newest = entry->id;
    return newest;
}

/* Only the fleets between steps were simulated, so switches and hosts take turns as they did on the way out.
 * A device that fails is tried again in its next turn, so only the last turn of each counts. */
static status roll_back_in_turns(fleet *all, message *why)
{
    journal_entries open;
    status of_switches = STATUS_OK, of_hosts = STATUS_OK;
    message hosts_why;
    TRY(db_open_entries(all->db, &all->memory, &open, why));
    for (int64_t most = INT64_MAX; most > all->last_kept_entry;) {
        const bool is_for_hosts = newest_entry(&open, true, most) > newest_entry(&open, false, most);
        most = newest_entry(&open, !is_for_hosts, most);
        const bool takes_all = !all->is_applying || most < all->last_kept_entry;
        TRY(fleet_take_entries(all, takes_all ? all->last_kept_entry : most, NULL, why));
        if (is_for_hosts)
            of_hosts = roll_back_hosts(all, &hosts_why);
        else
            of_switches = roll_back_switches(all, why);
        if (of_hosts == STATUS_INTERRUPTED || of_switches == STATUS_INTERRUPTED)
            return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    }
    if (of_switches == STATUS_OK)
        *why = (message){""};
    if (of_hosts != STATUS_OK)
        message_append(why, "%s%s", *why->text ? "; " : "", hosts_why.text);
    return of_switches == STATUS_OK ? of_hosts : of_switches;
}

static switch_state state_before_reading(const journal_entry *entries, int count)
{
    return count > 0 && entries->state != ENTRY_PLANNED ? SWITCH_UNREAD : SWITCH_UP_TO_DATE;
}

status fleet_roll_back(fleet *all, message *why)
{
    journal_entries strays = {0};
    all->is_rolling_back = true;
    TRY(fleet_take_entries(all, all->last_kept_entry, &strays, why));
    all->stray_count = strays.count;
    TRY(check_strays(all, &strays, why));
    TRY(check_database(all, why));
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        one->state = state_before_reading(one->entries, one->entry_count);
    for (fleet_host *one = all->hosts; one < all->hosts + all->host_count; one++)
        one->state = state_before_reading(one->entries, one->entry_count);
    return roll_back_in_turns(all, why);
}
