#include "models/scenario/setting_origins.h"

void section_note_setting(scenario *model, const setting_key *key, const char *path, int line)
{
    const double value = model->current.entries[settings_find(&model->current, key->id, key->scope)].value;
    const setting_text name = setting_key_text(key), text = setting_value_text(key->id, value);
    if (line > 0)
        ledger_note(&model->origins, "settings", name.text, text.text, "%s:%d", path, line);
    else
        ledger_note(&model->origins, "settings", name.text, text.text, "%s", path);
}

void section_note_marking(scenario *model, const char *path, int line)
{
    for (const setting_entry *entry = model->current.entries;
         entry < model->current.entries + model->current.count; entry++)
        if (setting_table[entry->key.id].group == GROUP_ECN)
            section_note_setting(model, &entry->key, path, line);
}
