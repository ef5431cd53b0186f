#include "db/journal.h"

#include "db/sql.h"

#include <string.h>

enum { JOURNAL_CLAIM = 0 }; /* studies count from 1 */

static const char *const state_names[] = {[ENTRY_PLANNED] = "planned",
                                          [ENTRY_WRITING] = "writing",
                                          [ENTRY_APPLIED] = "applied",
                                          [ENTRY_DOUBTFUL] = "doubtful",
                                          [ENTRY_CLOSED] = "closed"};

status db_claim_journal(database *db, message *why)
{
    bool is_ours;
    TRY(db_claim(db, JOURNAL_CLAIM, &is_ours, why));
    if (!is_ours)
        return FAIL(STATUS_FAILED, why, "%s: another push or rollback is running, or a measurement",
                    db_file_name(db));
    return sql_run(db_sql(db), PLAIN_SQL("PRAGMA synchronous = FULL"), why);
}

static status insert_entries(database *db, int64_t study, journal_entry *const *entries, int count,
                             message *why)
{
    for (int i = 0; i < count; i++) {
        journal_entry *entry = entries[i];
        TRY(sql_integer(db_sql(db),
                        SQL("INSERT INTO journal (study, switch, url, change, state, handle)"
                            " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                            AS_INTEGER(study), AS_TEXT(entry->switch_name), AS_TEXT(entry->url),
                            AS_TEXT(entry->change), AS_TEXT(state_names[entry->state]),
                            AS_TEXT(entry->handle)),
                        &entry->id, why));
    }
    return STATUS_OK;
}

status db_add_entries(database *db, int64_t study, journal_entry *const *entries, int count, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_entries(db, study, entries, count, why), why);
}

status db_update_entry(database *db, const journal_entry *entry, message *why)
{
    return sql_run(db_sql(db),
                   SQL("UPDATE journal SET change = ?, state = ?, handle = ?,"
                       " updated = CAST(strftime('%s') AS INTEGER) WHERE id = ?",
                       AS_TEXT(entry->change), AS_TEXT(state_names[entry->state]), AS_TEXT(entry->handle),
                       AS_INTEGER(entry->id)),
                   why);
}

status db_count_entries(database *db, const char *url, int64_t *count, message *why)
{
    return sql_integer(db_sql(db), SQL("SELECT count(*) FROM journal WHERE url = ?", AS_TEXT(url)), count,
                       why);
}

typedef struct {
    arena *memory;
    journal_entries *entries;
} entry_target;

static status read_entry(sqlite3_stmt *row, void *context, message *why)
{
    const entry_target *target = context;
    const char *state = sql_copy_text(row, 4, target->memory);
    journal_entry entry = {.id = sqlite3_column_int64(row, 0),
                           .switch_name = sql_copy_text(row, 1, target->memory),
                           .url = sql_copy_text(row, 2, target->memory),
                           .change = sql_copy_text(row, 3, target->memory),
                           .state = ENTRY_WRITING, /* the careful reading of a word that is not known */
                           .handle = sql_copy_text(row, 5, target->memory),
                           .age_s = sql_real(row, 6)};
    for (int i = 0; state && i < COUNT_OF(state_names); i++)
        if (strcmp(state, state_names[i]) == 0)
            entry.state = (entry_state)i;
    return LIST_PUSH(target->memory, target->entries, entry) && !target->memory->exhausted
               ? STATUS_OK
               : OUT_OF_MEMORY(why);
}

status db_open_entries(database *db, arena *memory, journal_entries *entries, message *why)
{
    *entries = (journal_entries){0};
    return sql_each(db_sql(db),
                    PLAIN_SQL("SELECT id, switch, url, change, state, handle, strftime('%s') - updated"
                              " FROM journal"
                              " WHERE state != 'closed' ORDER BY url, id DESC"),
                    read_entry, &(entry_target){memory, entries}, why);
}

status db_begin_loan(database *db, message *why)
{
    return sql_run(db_sql(db), PLAIN_SQL("INSERT INTO loan SELECT coalesce(max(id), 0) FROM journal"), why);
}

status db_end_loan(database *db, message *why)
{
    return sql_run(db_sql(db), PLAIN_SQL("DELETE FROM loan"), why);
}

status db_find_loan(database *db, int64_t *last_kept_entry, message *why)
{
    *last_kept_entry = NO_LOAN;
    return sql_integer(db_sql(db), PLAIN_SQL("SELECT last_kept_entry FROM loan"), last_kept_entry, why);
}
