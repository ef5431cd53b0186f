/* Undoing walks a switch's entries from the newest to the oldest, so several pushes lead back to the values
 * before the first. It never goes back past a value that someone else has set. */
#include "tuner/devices/transaction.h"

#include <string.h>

status settle_entries(member *one, message *why)
{
    const switch_driver *driver = one->listed->driver;
    for (const journal_entry *entry = one->entries; driver->settle && entry < one->entries + one->entry_count;
         entry++)
        if (entry->state == ENTRY_WRITING) {
            text_format(one->link.handle, sizeof one->link.handle, "%s", entry->handle);
            TRY(driver->settle(&one->link, why));
        }
    return STATUS_OK;
}

/* Names in one->held every profile that was written to. */
static status list_profiles(member *one, message *why)
{
    one->held.count = 0;
    for (const journal_entry *entry = one->entries; entry < one->entries + one->entry_count; entry++) {
        journalled_change change;
        if (entry->state == ENTRY_PLANNED)
            continue;
        TRY(change_read(entry->change, &change, why));
        if (one->held.count > 0 && change.queue != one->link.queue)
            return FAIL(STATUS_FAILED, why, "the journal has pushes to queues %d and %d; undo them by hand",
                        change.queue, one->link.queue);
        one->link.queue = change.queue;
        for (int p = 0; p < change.old.count; p++)
            TRY(profiles_add(&one->held, change.old.of[p].name, why));
    }
    return STATUS_OK;
}

static bool was_written(const profile *old, const profile *new, int id)
{
    return !leaves_equal(&old->leaves[id], &new->leaves[id]);
}

static bool has_others_value(const profile *values, const profile *old, const profile *new)
{
    for (int id = LEAF_KMIN; id <= LEAF_PMAX; id++)
        if (was_written(old, new, id) && !leaves_equal(&values->leaves[id], &new->leaves[id]) &&
            !leaves_equal(&values->leaves[id], &old->leaves[id]))
            return true;
    return false;
}

static void step_back(profile *values, const profile *old, const profile *new)
{
    for (int id = LEAF_KMIN; id <= LEAF_PMAX; id++)
        if (was_written(old, new, id) || leaves_equal(&values->leaves[id], &old->leaves[id]))
            values->leaves[id] = old->leaves[id];
    values->leaves[LEAF_MARKS] = old->leaves[LEAF_MARKS];
}

/* Another's value is an error if it came after our last push, and the end of the way back if it
 * came before. */
static status trace_back(const fleet *all, member *one, profile *values, message *why)
{
    bool is_newest = true;
    for (const journal_entry *entry = one->entries; entry < one->entries + one->entry_count; entry++) {
        journalled_change change;
        TRY(change_read(entry->change, &change, why));
        const profile *old = profiles_find(&change.old, values->name),
                      *new = profiles_find(&change.new, values->name);
        if (entry->state == ENTRY_PLANNED || !old || !new)
            continue;
        if (!all->overwrites_others && has_others_value(values, old, new)) {
            if (is_newest) {
                one->state = SWITCH_CHANGED_BY_OTHERS;
                return FAIL(
                    STATUS_FAILED, why,
                    "profile %s has %s, which was not pushed; 'rollback --overwrite' would put %s back",
                    values->name, profile_text(values).text, profile_text(old).text);
            }
            message_set(&one->link.remark,
                        "someone set these values between two pushes; before those it had %s",
                        profile_text(old).text);
            break;
        }
        step_back(values, old, new);
        is_newest = false;
    }
    return STATUS_OK;
}

static status close_entries(fleet *all, member *one, message *why)
{
    for (int i = one->entry_count - 1; all->is_applying && i >= 0; i--)
        TRY(fleet_note(all, &one->entries[i], ENTRY_CLOSED, why));
    return STATUS_OK;
}

/* With no way to ask whether a write is still on its way, the old values are sent after it all the same. */
static status assume_write_landed(const member *one, profile_set *now, message *why)
{
    journalled_change change;
    TRY(change_read(one->entries->change, &change, why));
    for (profile *each = now->of; each < now->of + now->count; each++) {
        const profile *new = profiles_find(&change.new, each->name),
                      *old = profiles_find(&change.old, each->name);
        for (int id = LEAF_KMIN; new &&old &&id <= LEAF_PMAX; id++)
            if (was_written(old, new, id))
                each->leaves[id] = new->leaves[id];
    }
    return STATUS_OK;
}

/* A restore that seemed to fail may have worked. */
static status look_again(member *one, message *why)
{
    profile_set now = one->held;
    const switch_driver *driver = one->listed->driver;
    const bool may_yet_land = !driver->settle && one->link.http.is_write_in_doubt;
    message ignored;
    if (settle_entries(one, &ignored) != STATUS_OK || driver->read(&one->link, &now, &ignored) != STATUS_OK ||
        may_yet_land)
        return STATUS_FAILED;
    if (profile_sets_equal(&now, &one->wanted))
        return STATUS_OK;
    if (profile_sets_equal(&now, &one->held))
        one->state = SWITCH_CHANGED;
    message_prepend(why, "restoring: ");
    return STATUS_FAILED;
}

static status put_back(fleet *all, member *one, bool is_in_doubt, message *why)
{
    profile_set now = one->held;
    const bool was_as_before = profile_sets_equal(&now, &one->wanted);
    bool differs;
    if (was_as_before && is_in_doubt)
        TRY(assume_write_landed(one, &now, why));
    if (!profile_sets_equal(&now, &one->wanted) && transact(all, one, &now, &differs, why) != STATUS_OK)
        TRY(look_again(one, why));
    one->state = was_as_before ? SWITCH_UNCHANGED : SWITCH_RESTORED;
    return close_entries(all, one, why);
}

status restore(fleet *all, member *one, message *why)
{
    const switch_driver *driver = one->listed->driver;
    bool was_written_to = false;
    for (int i = 0; i < one->entry_count; i++)
        was_written_to |= one->entries[i].state != ENTRY_PLANNED;
    if (!was_written_to)
        return close_entries(all, one, why);

    const bool is_in_doubt =
        !driver->settle && one->entries->state == ENTRY_WRITING && one->link.http.is_write_in_doubt;
    one->state = SWITCH_UNKNOWN;
    one->wanted.count = 0;
    TRY(list_profiles(one, why));
    if (all->is_applying)
        TRY(settle_entries(one, why));
    TRY(driver->read(&one->link, &one->held, why));
    profile_set wanted = one->held;
    for (int p = 0; p < wanted.count; p++)
        TRY(trace_back(all, one, &wanted.of[p], why));
    one->wanted = wanted;
    if (all->is_applying)
        return put_back(all, one, is_in_doubt, why);
    one->state = profile_sets_equal(&one->held, &wanted) ? SWITCH_UP_TO_DATE : SWITCH_DIFFERS;
    return STATUS_OK;
}

/* Leaving a switch out of the inventory is a way to undo only a part. Listing it elsewhere is a mistake. */
static status check_strays(fleet *all, const journal_entries *strays, message *why)
{
    for (const journal_entry *entry = strays->items; entry < strays->items + strays->count; entry++)
        for (const member *one = all->members; one < all->members + all->count; one++)
            if (one->entry_count == 0 && strcmp(one->listed->name, entry->switch_name) == 0)
                return BAD_NODE(one->listed->source, why, "%s was pushed to at %s; expected that url",
                                entry->switch_name, entry->url);
    if (strays->count == 0)
        return STATUS_OK;
    message note;
    message_set(
        &note, "the journal also has %d changes to switches that are not in this inventory, such as %s at %s",
        strays->count, strays->items[0].switch_name, strays->items[0].url);
    return warnings_add(&all->noticed, &note, why);
}

status fleet_roll_back(fleet *all, message *why)
{
    journal_entries strays = {0};
    TRY(fleet_take_entries(all, &strays, why));
    TRY(check_strays(all, &strays, why));
    for (member *one = all->members; one < all->members + all->count; one++) {
        one->state =
            one->entry_count > 0 && one->entries->state != ENTRY_PLANNED ? SWITCH_UNREAD : SWITCH_UP_TO_DATE;
        one->link.http.is_write_in_doubt = true; /* the process that knew is gone */
    }
    return fleet_each(all, 0, all->count, restore, GO_ON_AFTER_FAILURE, why);
}
