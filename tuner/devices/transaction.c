#include "tuner/devices/transaction.h"

#include <string.h>
#include <time.h>

/* ---- The journal's JSON ---- */

static const char *const leaf_keys[LEAF_COUNT] = {"kmin", "kmax", "pmax", "marks"};

static json_t *encode_leaves(const profile *values)
{
    json_t *object = json_object();
    for (int id = 0; id < LEAF_COUNT; id++)
        put_member(&object, leaf_keys[id],
                   json_pack("{so so}", "number", encode_number(values->leaves[id].number), "text",
                             encode_text(values->leaves[id].text)));
    return object;
}

static void decode_leaves(const json_t *object, profile *values)
{
    for (int id = 0; id < LEAF_COUNT; id++) {
        const json_t *stored = json_object_get(object, leaf_keys[id]);
        values->leaves[id].number = number_member(stored, "number");
        text_format(values->leaves[id].text, sizeof values->leaves[id].text, "%s",
                    text_member(stored, "text"));
    }
}

status change_write(const journalled_change *change, arena *memory, const char **text, message *why)
{
    json_t *profiles = json_array();
    for (int p = 0; p < change->old.count; p++)
        append_item(&profiles,
                    json_pack("{so so so}", "name", encode_text(change->old.of[p].name), "old",
                              encode_leaves(&change->old.of[p]), "new", encode_leaves(&change->new.of[p])));
    return write_json(json_pack("{si so}", "queue", change->queue, "profiles", profiles), EXACT_DIGITS,
                      memory, text, why);
}

static status decode_change(const json_t *object, journalled_change *change, message *why)
{
    const json_t *item;
    size_t p;
    *change = (journalled_change){.queue = (int)json_integer_value(json_object_get(object, "queue"))};
    json_array_foreach (json_object_get(object, "profiles"), p, item) {
        TRY(profiles_add(&change->old, text_member(item, "name"), why));
        TRY(profiles_add(&change->new, text_member(item, "name"), why));
        decode_leaves(json_object_get(item, "old"), &change->old.of[change->old.count - 1]);
        decode_leaves(json_object_get(item, "new"), &change->new.of[change->new.count - 1]);
    }
    return STATUS_OK;
}

status change_read(const char *text, journalled_change *change, message *why)
{
    json_t *object;
    TRY(read_json(text, &object, why));
    const status code = decode_change(object, change, why);
    json_decref(object);
    return code;
}

/* ---- One change ---- */

static status note_handle(fleet *all, member *one, message *why)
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
        if (was_marking && now->of[p].leaves[LEAF_MARKS].number == 0)
            return FAIL(STATUS_FAILED, why, "profile %s reads back with marking off", now->of[p].name);
    }
    return STATUS_OK;
}

status transact(fleet *all, member *one, profile_set *now, bool *differs, message *why)
{
    const switch_driver *driver = one->listed->driver;
    switch_link *link = &one->link;
    bool was_marking = true;
    for (int p = 0; p < now->count; p++)
        was_marking &= now->of[p].leaves[LEAF_MARKS].number != 0;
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
