/* Private to the fleet: a host's change in the journal, which is {NIC: {SETTING: [OLD, NEW]}}. */
#pragma once

#include "tuner/fleet/host_script.h"

/* [the inventory's NICs] NaN for what was not written. */
typedef struct {
    nic_values *old, *new;
} host_change;

status host_change_write(fleet *all, host_change change, const char **text, message *why);

/* It fails if the entry has a NIC that the inventory lacks. */
status host_change_read(fleet *all, const journal_entry *entry, host_change *change, message *why);
