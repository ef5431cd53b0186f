#include "models/scenario/loader/loader.h"

#include <string.h>

status section_open_file(const document_node *name, const loader *load, unsigned roles,
                         const file_format *fallback, text_file *file, const file_format **format,
                         message *why)
{
    TRY(document_read_file(name, load->files, file, why));
    TRY(document_blame(format_for(file, roles, fallback, format, why), name, why));
    if (name->notes && name->section && strrchr(name->section, '.')) {
        message section, value;
        message_set(&section, "%.*s", (int)(strrchr(name->section, '.') - name->section), name->section);
        message_set(&value, "%s (%s)", name->text, (*format)->name);
        ledger_note(name->notes, section.text, name->key, value.text, "%s:%d", name->path, name->line);
    }
    return STATUS_OK;
}

status section_close_file(const document_node *name, const text_file *file, const reading *found,
                          const loader *load, message *why)
{
    if (load->memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (*found->obstacle.text)
        return BAD_NODE(name, why, "%s: %s", file->path, found->obstacle.text);
    for (int i = 0; i < found->noticed.notes.count; i++)
        TRY(warnings_add(load->noticed, &found->noticed.notes.items[i], why));
    return STATUS_OK;
}

status section_factor(const document_node *section, const char *key, interval range, double *value,
                      message *why)
{
    TRY(document_quantity(section, key, UNIT_FRACTION, range.low, range.high, value, why));
    document_note(section, key, units_exact(*value, UNIT_NUMBER).text, NULL);
    return STATUS_OK;
}

void listing_add(message *items, const char *item)
{
    message_append(items, "%s%s", *items->text ? ", " : "", item);
}

message listing_text(const message *items)
{
    message text;
    message_set(&text, strchr(items->text, ',') ? "[%s]" : "%s", *items->text ? items->text : "none");
    return text;
}
