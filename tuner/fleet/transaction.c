#include "tuner/fleet/transaction.h"

#include "tuner/fleet/journal.h"

#include <string.h>
#include <time.h>

static status note_handle(fleet *all, fleet_switch *one, message *why)
{
    if (one->entries->state == ENTRY_WRITING && strcmp(one->entries->handle, one->link.handle) == 0)
        return STATUS_OK;
    const char *handle = arena_copy_text(&one->memory, one->link.handle, strlen(one->link.handle));
    if (!handle)
        return OUT_OF_MEMORY(why);
    one->entries->handle = handle;
    one->state = SWITCH_UNKNOWN;
    return fleet_note(all, one->entries, ENTRY_WRITING, why);
}

/* A switch may refuse a name that it has seen before. */
static void make_up_handle(switch_link *link)
{
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    text_format(link->handle, sizeof link->handle, "rocetune-%lld-%06ld", (long long)now.tv_sec,
                now.tv_nsec / 1000);
}

static status compare_read_back(const profile_set *now, const profile_set *wanted, bool was_marking,
                                message *why)
{
    for (int p = 0; p < now->count; p++) {
        if (!profiles_equal(&now->of[p], &wanted->of[p]))
            return FAIL(STATUS_FAILED, why, "profile %s reads back as %s, not %s", now->of[p].name,
                        profile_text(&now->of[p]).text, profile_text(&wanted->of[p]).text);
        if (was_marking && now->of[p].ecn[ECN_MARKS].number == 0)
            return FAIL(STATUS_FAILED, why, "profile %s reads back with marking off", now->of[p].name);
    }
    return STATUS_OK;
}

status transact(fleet *all, fleet_switch *one, profile_set *now, bool *differs, message *why)
{
    const switch_driver *driver = one->listed->driver;
    switch_link *link = &one->link;
    bool was_marking = true;
    for (int p = 0; p < now->count; p++)
        was_marking &= now->of[p].ecn[ECN_MARKS].number != 0;
    *differs = false;
    link->is_saved = false;
    link->may_land = false;
    if (!driver->names_transactions) {
        make_up_handle(link);
        TRY(note_handle(all, one, why));
    }
    if (driver->stage)
        TRY(driver->stage(link, now, &one->wanted, why));
    TRY(note_handle(all, one, why));
    TRY(driver->commit(link, now, &one->wanted, why));
    TRY(driver->read(link, now, why));
    *differs = compare_read_back(now, &one->wanted, was_marking, why) != STATUS_OK;
    if (*differs)
        return STATUS_FAILED;
    link->may_land = false;
    return driver->confirm ? driver->confirm(link, why) : STATUS_OK;
}
