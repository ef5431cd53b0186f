#include "tuner/fleet/host_journal.h"

#include <math.h>

status host_change_write(fleet *all, host_change change, const char **text, message *why)
{
    json_t *nics = json_object();
    for (int n = 0; n < all->listed.nics.count; n++) {
        json_t *values = json_object();
        FOR_EACH_NIC_SETTING (id)
            if (nic_values_differ(change.old[n].of[id], change.new[n].of[id]))
                put_member(&values, setting_table[id].name,
                           json_pack("[oo]", encode_number(change.old[n].of[id]),
                                     encode_number(change.new[n].of[id])));
        put_member(&nics, all->listed.nics.items[n], values);
    }
    return write_json(nics, EXACT_DIGITS, &all->memory, text, why);
}

static double item_of(const json_t *pair, size_t index)
{
    const json_t *item = json_array_get(pair, index);
    return json_is_number(item) ? json_number_value(item) : NAN;
}

status host_change_read(fleet *all, const journal_entry *entry, host_change *change, message *why)
{
    const text_list *names = &all->listed.nics;
    json_t *nics;
    *change = (host_change){ARENA_NEW(&all->memory, nic_values, names->count),
                            ARENA_NEW(&all->memory, nic_values, names->count)};
    if (!change->old || !change->new)
        return OUT_OF_MEMORY(why);
    TRY(read_json(entry->change, &nics, why));
    for (int n = 0; n < names->count; n++) {
        FOR_EACH_NIC_SETTING (id) {
            const json_t *pair =
                json_object_get(json_object_get(nics, names->items[n]), setting_table[id].name);
            change->old[n].of[id] = item_of(pair, 0);
            change->new[n].of[id] = item_of(pair, 1);
        }
        (void)json_object_del(nics, names->items[n]); /* it may well be absent */
    }
    const char *unlisted = json_object_iter_key(json_object_iter(nics));
    const status code =
        unlisted ? FAIL(STATUS_FAILED, why,
                        "the journal has a push to %.80s of %s; expected that NIC in the inventory", unlisted,
                        entry->switch_name)
                 : STATUS_OK;
    json_decref(nics);
    return code;
}
