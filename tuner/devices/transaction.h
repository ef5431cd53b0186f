/* Private to the fleet: one journalled change to one switch, and steps over all members. */
#pragma once

#include "tuner/devices/fleet.h"

/* A journal entry's `change`. */
typedef struct {
    int queue;
    profile_set old, new;
} journalled_change;

status change_write(const journalled_change *change, arena *memory, const char **text, message *why);
status change_read(const char *text, journalled_change *change, message *why);

/* Stores the entry with this state. Any thread may call it. */
status fleet_note(fleet *all, journal_entry *entry, entry_state state, message *why);

/* Takes the switch from `now`, as just read, to one->wanted, and reads it back into `now`. The member's
 * newest entry is left as ENTRY_WRITING. `differs` is set if the failure is that the read-back differs. */
status transact(fleet *all, member *one, profile_set *now, bool *differs, message *why);

/* A host's URL in the journal is this and its name. */
#define HOST_URL_PREFIX "host:"

bool entry_is_of_host(const journal_entry *entry);

/* NULL if there is none of that name. */
fleet_host *fleet_find_host(const fleet *all, const char *name);

/* Gives each member and host its open entries with ids over `after`. Those of other devices go to `strays`,
 * which may be NULL. */
status fleet_take_entries(fleet *all, int64_t after, journal_entries *strays, message *why);

/* Waits out the soak, with the health command. `variable` names the canary to that. */
status fleet_soak(const fleet *all, const char *variable, double timeout_s, message *why);

/* Sees to it that no transaction in the member's entries can still take effect, if its driver can. */
status settle_entries(member *one, message *why);

/* Undoes the member's entries, if the fleet is applying, and says how that left it. */
status restore(fleet *all, member *one, message *why);

typedef status (*member_step)(fleet *all, member *one, message *why);
typedef enum { GO_ON_AFTER_FAILURE, STOP_AT_FAILURE } failure_policy;

/* Takes the step for members `first` to `end` - 1, several at a time. A failure goes into that member's
 * `problem`, and the first one is returned. */
status fleet_each(fleet *all, int first, int end, member_step step, failure_policy policy, message *why);
