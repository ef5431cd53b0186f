/* Pushing to many switches, and undoing it. Whatever happens, each member ends with what is known of it, and
 * the journal knows of every write before it is sent. */
#pragma once

#include "db/journal.h"
#include "tuner/devices/inventory.h"
#include "tuner/study/recommendation.h"

#include <pthread.h>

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
} member;

typedef struct {
    database *db;
    const atomic_bool *cancel;
    int thread_count;
    bool is_applying; /* else nothing is written anywhere */
    bool overrides_warnings, overwrites_others, accepts_drift;
    double soak_s;              /* after the canary */
    const char *health_command; /* or NULL */

    bool is_rolling_back;
    int count;
    member *members;
    warnings noticed;
    pthread_mutex_t lock; /* of the database, and of what steps share */
    arena memory;
} fleet;

/* The caller has set the first group of fields and zeroed the rest. Call fleet_release either way. */
status fleet_open(fleet *all, const inventory *listed, message *why);
void fleet_release(fleet *all);

/* Reads every switch, changes a canary, lets it soak, and then changes the rest. If one fails, all are
 * restored. */
status fleet_push(fleet *all, const recommendation *advised, message *why);

/* Only reads: each member's `held` is then what its switch has. */
status fleet_read(fleet *all, message *why);

/* Undoes every push in the journal that concerns these switches. */
status fleet_roll_back(fleet *all, message *why);
