/* Settings as a result shows them: those that matter to its scenario, which it needs no more to be read. */
#pragma once

#include "models/scenario/scenario.h"
#include "tuner/json/form.h"

typedef LIST_OF(setting_entry) setting_list;

extern const json_form setting_list_form;

/* When memory runs out, the arena says so. */
setting_list setting_list_of(const scenario *model, const settings *values, arena *memory);

/* Changes the values that the list has. */
status setting_list_apply(const setting_list *list, settings *values, message *why);

typedef struct {
    setting_id id;
    setting_text before, after;
    bool is_raised;
} setting_change;

/* False unless both lists have a setting of this name. */
bool setting_list_change(const char *name, const setting_list *before, const setting_list *after,
                         setting_change *change);
