/* The journal of pushes: what each switch or host held, and what was sent to it. Entries are closed,
 * never deleted. */
#pragma once

#include "common/arena.h"
#include "db/database.h"

#include <stdint.h>

typedef enum {
    ENTRY_PLANNED, /* nothing was sent */
    ENTRY_WRITING, /* something may have been, and may yet take effect */
    ENTRY_APPLIED,
    ENTRY_DOUBTFUL, /* the switch had its old values, but a write that got no answer could still land */
    ENTRY_CLOSED    /* nothing is left to undo */
} entry_state;

typedef struct {
    int64_t id;
    const char *switch_name, *url;
    const char *change; /* JSON */
    entry_state state;
    const char *handle;
    double age_s; /* when it was read: since its last update */
} journal_entry;

typedef LIST_OF(journal_entry) journal_entries;

/* Makes this the only process that pushes from the database, and makes its writes survive a power cut. */
status db_claim_journal(database *db, message *why);

/* All or none. Sets their ids. */
status db_add_entries(database *db, int64_t study, journal_entry *const *entries, int count, message *why);

status db_update_entry(database *db, const journal_entry *entry, message *why);

/* Closed ones too. */
status db_count_entries(database *db, const char *url, int64_t *count, message *why);

/* Those that are not closed, by URL and then newest first. */
status db_open_entries(database *db, arena *memory, journal_entries *entries, message *why);

/* An experiment borrows the devices: entries from then on are its own, and are all to be undone. The loan
 * outlives a process that is killed. */
status db_begin_loan(database *db, message *why);
status db_end_loan(database *db, message *why);

enum { NO_LOAN = -1 };

/* The id of the last entry before the loan, or NO_LOAN. */
status db_find_loan(database *db, int64_t *last_kept_entry, message *why);
