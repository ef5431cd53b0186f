/* The switches and the hosts' NICs that a push or a rollback works on. Whatever happens, each device ends
 * with what is known of it, and the journal knows of every write before it is sent. */
#pragma once

#include "db/journal.h"
#include "models/parsing/ordering.h"
#include "tuner/devices/inventory.h"

#include <pthread.h>

/* Of a host too. */
typedef enum {
    SWITCH_UNREAD,     /* it was not written to */
    SWITCH_UP_TO_DATE, /* there was nothing to do */
    SWITCH_DIFFERS,    /* there is something to do, and it was not done */
    SWITCH_DRIFTED,    /* it has neither what the study took to be current nor the advice */
    SWITCH_CHANGED,
    SWITCH_RESTORED,
    SWITCH_UNCHANGED,         /* a write was tried, and left no trace */
    SWITCH_CHANGED_BY_OTHERS, /* so it was left alone */
    SWITCH_UNKNOWN,
    SWITCH_STATE_COUNT
} switch_state;

typedef struct {
    const listed_switch *listed;
    switch_link link;
    switch_state state;
    profile_set held, wanted;         /* what it had when it was read, and what it is to have */
    bool changes_group[MAX_PROFILES]; /* the advice does, even if a fill level is too coarse to show it */
    message problem;                  /* or "" */
    journal_entry *entries;           /* those to undo, newest first */
    int entry_count;
    arena memory;
} fleet_switch;

/* NaN for a setting that the NIC has no file for. */
typedef struct {
    double of[SETTING_COUNT];
} nic_values;

typedef struct {
    const char *name;
    switch_state state;
    nic_values *held, *wanted; /* [the inventory's NICs] as for a switch */
    nic_values *seen;          /* likewise: by the latest script */
    bool is_surveyed;          /* `held` and `wanted` are known */
    bool is_asked;             /* the next script is for it */
    bool may_land;             /* it did not answer a script that writes */
    message problem, remark;   /* or "" */
    journal_entry *entries;
    int entry_count;
} fleet_host;

typedef struct {
    database *db;
    const atomic_bool *cancel;
    int thread_count;
    bool is_applying; /* else nothing is written anywhere */
    bool overrides_warnings, overwrites_others, accepts_drift;
    double soak_s;              /* after the canary */
    const char *health_command; /* or NULL */
    int64_t last_kept_entry;    /* a rollback undoes only the journal's later ones */

    bool is_rolling_back;
    int count;
    fleet_switch *switches;
    int host_count;
    fleet_host *hosts;
    named_item *host_index; /* [host_count] sorted */
    listed_hosts listed;
    const char *const *secret_names;
    int stray_count; /* of changes that a rollback found to devices which are not in the inventory */
    warnings noticed;
    pthread_mutex_t lock; /* of the database, and of what steps share */
    arena memory;
} fleet;

/* The caller has set the first group of fields and zeroed the rest. Call fleet_release either way. */
status fleet_open(fleet *all, const inventory *listed, message *why);
void fleet_release(fleet *all);

/* Switches and hosts. */
int fleet_count_in_state(const fleet *all, switch_state state);

const char *fleet_state_name(const fleet *all, switch_state state);

/* NULL if there is none of that name. */
fleet_host *fleet_find_host(const fleet *all, const char *name);
