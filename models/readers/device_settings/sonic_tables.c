/* The few tables of a config_db.json that are read, without the memory that a tree of it all would take. */
#include "models/readers/device_settings/sonic_tables.h"

#include "models/parsing/names.h"

#include <string.h>

enum { MAX_ENTRY_BYTES = 1 << 20 };

typedef struct {
    const text_file *file;
    json_t *root;
    json_t *latest; /* which the next entry shares if it is the same, as most are */
} table_loader;

static status keep_entry(table_loader *loader, const json_part *part, json_t *entry, message *why)
{
    if (strcmp(part->member, "PORT") == 0) {
        json_t *whole = entry;
        entry = json_pack("{sO*}", "speed", json_object_get(whole, "speed"));
        json_decref(whole);
    }
    if (json_equal(entry, loader->latest)) {
        json_decref(entry);
    } else {
        json_decref(loader->latest);
        loader->latest = entry;
    }
    return json_object_set_nocheck(json_object_get(loader->root, part->member), part->key, loader->latest) ==
                   0
               ? STATUS_OK
               : OUT_OF_MEMORY(why);
}

static status take_part(void *context, const json_part *part, message *why)
{
    table_loader *loader = context;
    json_t *entry;
    if (names_find(KEYS("PORT", "QUEUE", "WRED_PROFILE", "PORT_QOS_MAP", "BUFFER_POOL", "BUFFER_PG",
                        "BUFFER_PROFILE", "DEFAULT_LOSSLESS_BUFFER_PARAMETER"),
                   part->member) < 0)
        return STATUS_OK;
    if (!json_object_get(loader->root, part->member) &&
        json_object_set_new(loader->root, part->member, json_object()) != 0)
        return OUT_OF_MEMORY(why);
    if (!part->key)
        return STATUS_OK;
    if (part->length > MAX_ENTRY_BYTES)
        return BAD_INPUT(why, "%s: the entry '%.80s' of %s is over the limit of %d MiB", loader->file->path,
                         part->key, part->member, MAX_ENTRY_BYTES >> 20);
    TRY(json_file_parse(loader->file, part->start, part->length, &entry, why));
    return keep_entry(loader, part, entry, why);
}

status sonic_load_tables(const text_file *file, json_t **root, message *why)
{
    if (strlen(file->text) > JSON_TREE_LIMIT_BYTES)
        return BAD_INPUT(why, "%s is over the limit of %d MiB", file->path, JSON_TREE_LIMIT_BYTES >> 20);
    table_loader loader = {.file = file, .root = json_object()};
    const status code = loader.root ? json_file_walk(file, take_part, &loader, why) : OUT_OF_MEMORY(why);
    json_decref(loader.latest);
    if (code == STATUS_OK)
        *root = loader.root;
    else
        json_decref(loader.root);
    return code;
}

setting_text sonic_referenced_name(const char *reference)
{
    const char *name = *reference == '[' && strchr(reference, '|') ? strchr(reference, '|') + 1 : reference;
    setting_text out;
    text_format(out.text, sizeof out.text, "%.*s", (int)lesser((double)strcspn(name, "]"), sizeof out.text),
                name);
    return out;
}
