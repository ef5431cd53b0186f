#include "tuner/fleet/journal.h"

#include <string.h>

/* ---- The journal's JSON ---- */

static const char *const value_keys[ECN_VALUE_COUNT] = {"kmin", "kmax", "pmax", "marks"};

static json_t *encode_values(const profile *values)
{
    json_t *object = json_object();
    for (int id = 0; id < ECN_VALUE_COUNT; id++)
        put_member(&object, value_keys[id],
                   json_pack("{so so}", "number", encode_number(values->ecn[id].number), "text",
                             encode_text(values->ecn[id].text)));
    return object;
}

static void decode_values(const json_t *object, profile *values)
{
    for (int id = 0; id < ECN_VALUE_COUNT; id++) {
        const json_t *stored = json_object_get(object, value_keys[id]);
        values->ecn[id].number = number_member(stored, "number");
        text_format(values->ecn[id].text, sizeof values->ecn[id].text, "%s", text_member(stored, "text"));
    }
}

status change_write(const journalled_change *change, arena *memory, const char **text, message *why)
{
    json_t *profiles = json_array();
    for (int p = 0; p < change->old.count; p++)
        append_item(&profiles,
                    json_pack("{so so so}", "name", encode_text(change->old.of[p].name), "old",
                              encode_values(&change->old.of[p]), "new", encode_values(&change->new.of[p])));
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
        decode_values(json_object_get(item, "old"), &change->old.of[change->old.count - 1]);
        decode_values(json_object_get(item, "new"), &change->new.of[change->new.count - 1]);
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

/* ---- Entries ---- */

status fleet_note(fleet *all, journal_entry *entry, entry_state state, message *why)
{
    journal_entry noted = *entry;
    noted.state = state;
    (void)pthread_mutex_lock(&all->lock); /* a default mutex reports no errors */
    const status code = db_update_entry(all->db, &noted, why);
    (void)pthread_mutex_unlock(&all->lock);
    if (code == STATUS_OK)
        entry->state = state;
    return code;
}

static fleet_switch *switch_at(const fleet *all, const char *url)
{
    for (fleet_switch *one = all->switches; one < all->switches + all->count; one++)
        if (strcmp(one->listed->where.url, url) == 0)
            return one;
    return NULL;
}

bool entry_is_of_host(const journal_entry *entry)
{
    return strncmp(entry->url, HOST_URL_PREFIX, strlen(HOST_URL_PREFIX)) == 0;
}

/* A switch is known by its URL: two fabrics may well have a leaf01 each. */
status fleet_take_entries(fleet *all, int64_t after, journal_entries *strays, message *why)
{
    journal_entries open;
    TRY(db_open_entries(all->db, &all->memory, &open, why));
    for (int i = 0; i < all->count; i++)
        all->switches[i].entry_count = 0;
    for (int i = 0; i < all->host_count; i++)
        all->hosts[i].entry_count = 0;
    for (journal_entry *entry = open.items; entry < LIST_END(&open); entry++) {
        if (entry->id <= after)
            continue;
        fleet_switch *one = switch_at(all, entry->url);
        fleet_host *host = entry_is_of_host(entry) ? fleet_find_host(all, entry->switch_name) : NULL;
        if (one && one->entry_count++ == 0)
            one->entries = entry;
        if (host && host->entry_count++ == 0)
            host->entries = entry;
        if (!one && !host && strays && entry->state != ENTRY_PLANNED &&
            !LIST_PUSH(&all->memory, strays, *entry))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}
