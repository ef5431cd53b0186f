/* Private to the fleet: its entries in the journal. */
#pragma once

#include "tuner/fleet/fleet.h"

/* A journal entry's `change`. */
typedef struct {
    int queue;
    profile_set old, new;
} journalled_change;

status change_write(const journalled_change *change, arena *memory, const char **text, message *why);
status change_read(const char *text, journalled_change *change, message *why);

/* Stores the entry with this state. Any thread may call it. */
status fleet_note(fleet *all, journal_entry *entry, entry_state state, message *why);

/* A host's URL in the journal is this and its name. */
#define HOST_URL_PREFIX "host:"

bool entry_is_of_host(const journal_entry *entry);

/* Gives each switch and host its open entries with ids over `after`. Those of other devices go to `strays`,
 * which may be NULL. */
status fleet_take_entries(fleet *all, int64_t after, journal_entries *strays, message *why);
