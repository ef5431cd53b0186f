#include "models/parsing/ledger.h"

#include <string.h>

static const char *kept(ledger *notes, const char *text)
{
    return arena_copy_text(notes->memory, text, strlen(text));
}

ledger_entry *ledger_find(const ledger *notes, const char *section, const char *key)
{
    message name;
    message_set(&name, "%s.%s", section, key);
    for (ledger_entry *each = notes->entries.items; each < LIST_END(&notes->entries); each++)
        if (strcmp(each->key, name.text) == 0)
            return each;
    return NULL;
}

void ledger_note(ledger *notes, const char *section, const char *key, const char *value,
                 const char *origin_format, ...)
{
    message name, origin;
    va_list values;
    va_start(values, origin_format);
    text_format_list(origin.text, sizeof origin.text, origin_format, values);
    va_end(values);
    message_set(&name, "%s.%s", section, key);
    const ledger_entry added = {kept(notes, name.text), kept(notes, value), kept(notes, origin.text)};
    if (notes->memory->exhausted)
        return;
    ledger_entry *earlier = ledger_find(notes, section, key);
    if (earlier)
        *earlier = added;
    else
        (void)LIST_PUSH(notes->memory, &notes->entries, added);
}
