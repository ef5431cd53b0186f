#include "models/scenario/loader/settings_files.h"

/* A path, or {file: PATH} with what settles its meaning. */
static status open_file(const document_node *item, const loader *load, settings_file *opened, message *why)
{
    reading *found = &opened->found;
    *found =
        (reading){.noticed.memory = load->memory, .hints.has_queue = document_find(item, "queue") != NULL};
    int tier = -1;
    if (item->kind == NODE_MAP) {
        TRY(document_check_keys(item, KEYS("file", "port", "queue", "tier"), why));
        TRY(document_require(item, KEYS("file"), why));
        TRY(document_text(item, "port", &found->hints.port, why));
        TRY(document_count(item, "queue", 0, 15, &found->hints.queue, why));
        TRY(document_choice(item, "tier", switch_tier_names, &tier, why));
    }
    text_file file;
    const file_format *format;
    opened->name = item->kind == NODE_MAP ? document_find(item, "file") : item;
    opened->tier = tier + 1;
    TRY(section_open_file(opened->name, load, ROLE_BIT(ROLE_SETTINGS), NULL, &file, &format, why));
    TRY(format_read(format, &file, found, why));
    opened->path = arena_format(load->memory, "%s", file.path);
    return section_close_file(opened->name, &file, found, load, why);
}

status section_open_settings(const document_node *section, const loader *load, settings_files *opened,
                             message *why)
{
    if (section)
        TRY(document_expect(section, NODE_MAP, why));
    const document_items listed = document_as_list(document_find(section, "from"));
    for (int i = 0; i < listed.count; i++) {
        settings_file file;
        TRY(open_file(&listed.items[i], load, &file, why));
        if (!LIST_PUSH(load->memory, opened, file))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}
