#include "tuner/result/setting_list.h"

#include "tuner/samples/codec.h"

#include <string.h>

static json_t *encode_list(const json_form *form, const void *value)
{
    (void)form;
    const setting_list *list = value;
    json_t *object = json_object();
    for (const setting_entry *entry = list->items; entry < LIST_END(list); entry++)
        put_member(&object, setting_key_text(&entry->key).text, encode_setting_value(entry));
    return object;
}

static status decode_list(const json_form *form, const json_t *json, void *value, arena *memory, message *why)
{
    (void)form;
    setting_list *list = value;
    const char *name;
    const json_t *member;
    *list = (setting_list){0};
    json_object_foreach ((json_t *)json, name, member) {
        setting_entry entry;
        TRY(decode_setting(name, member, &entry, why));
        if (!LIST_PUSH(memory, list, entry))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

const json_form setting_list_form = {.size = sizeof(setting_list), encode_list, decode_list};

setting_list setting_list_of(const scenario *model, const settings *values, arena *memory)
{
    setting_list list = {0};
    for (int entry = 0; entry < values->count; entry++)
        if (scenario_shows_setting(model, values, entry))
            (void)LIST_PUSH(memory, &list, values->entries[entry]);
    return list;
}

status setting_list_apply(const setting_list *list, settings *values, message *why)
{
    for (const setting_entry *entry = list->items; entry < LIST_END(list); entry++)
        TRY(settings_put(values, &entry->key, entry->value, why));
    return STATUS_OK;
}

static const setting_entry *find(const setting_list *list, const char *name)
{
    for (const setting_entry *entry = list->items; entry < LIST_END(list); entry++)
        if (strcmp(setting_key_text(&entry->key).text, name) == 0)
            return entry;
    return NULL;
}

bool setting_list_change(const char *name, const setting_list *before, const setting_list *after,
                         setting_change *change)
{
    const setting_entry *from = find(before, name), *to = find(after, name);
    if (!from || !to)
        return false;
    const setting_id id = to->key.id;
    *change = (setting_change){id, setting_value_text(id, from->value), setting_value_text(id, to->value),
                               to->value > from->value};
    return true;
}
