#include "db/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

/* Claims are locks on bytes far beyond any that SQLite uses. */
static const int64_t FIRST_CLAIM_BYTE = INT64_C(1) << 60;

status sql_failure(const database *db, message *why)
{
    const int code = sqlite3_errcode(db->connection) & 0xFF, cause = sqlite3_system_errno(db->connection);
    message_set(why, "%s: %s", db->path, sqlite3_errmsg(db->connection));
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
        message_append(why, " (%s)", strerror(cause));
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? STATUS_BAD_INPUT : STATUS_FAILED;
}

static status prepare(database *db, const char *text, sqlite3_stmt **statement, message *why)
{
    int slot = 0;
    while (slot < SQL_CACHE_SIZE && db->cache[slot].text && db->cache[slot].text != text)
        slot++;
    if (slot == SQL_CACHE_SIZE)
        return FAIL(STATUS_FAILED, why, "more than %d different SQL statements", SQL_CACHE_SIZE);
    if (!db->cache[slot].text &&
        sqlite3_prepare_v2(db->connection, text, -1, &db->cache[slot].statement, NULL) != SQLITE_OK)
        return sql_failure(db, why);
    db->cache[slot].text = text;
    *statement = db->cache[slot].statement;
    return STATUS_OK;
}

static int bind(sqlite3_stmt *statement, int place, const sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, place, value->bytes, value->length, SQLITE_STATIC);
    }
}

static status step_through(database *db, sqlite3_stmt *statement, const sql_value *values,
                           sql_row_reader read, void *context, message *why)
{
    for (int i = 0; values[i].type; i++)
        if (bind(statement, i + 1, &values[i]) != SQLITE_OK)
            return sql_failure(db, why);
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
        if (read)
            TRY(read(statement, context, why));
    return code == SQLITE_DONE ? STATUS_OK : sql_failure(db, why);
}

status sql_each(database *db, sql_query query, sql_row_reader read, void *context, message *why)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(db, query.text, &statement, why));
    const status code = step_through(db, statement, query.values, read, context, why);
    (void)sqlite3_reset(statement); /* it only repeats the last step's error */
    return code;
}

status sql_run(database *db, sql_query query, message *why)
{
    return sql_each(db, query, NULL, NULL, why);
}

static status read_integer(sqlite3_stmt *row, void *value, message *why)
{
    (void)why;
    *(int64_t *)value = sqlite3_column_int64(row, 0);
    return STATUS_OK;
}

status sql_integer(database *db, sql_query query, int64_t *value, message *why)
{
    return sql_each(db, query, read_integer, value, why);
}

const char *sql_copy_text(sqlite3_stmt *row, int column, arena *memory)
{
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return NULL;
    const char *text = (const char *)sqlite3_column_text(row, column);
    memory->exhausted |= !text;
    return text ? arena_copy_text(memory, text, (size_t)sqlite3_column_bytes(row, column)) : NULL;
}

double sql_real(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

/* A transaction that began by reading could not wait for another writer. */
status sql_begin(database *db, message *why)
{
    return sql_run(db, PLAIN_SQL("BEGIN IMMEDIATE"), why);
}

status sql_end(database *db, status work, message *why)
{
    const status code = work == STATUS_OK ? sql_run(db, PLAIN_SQL("COMMIT"), why) : work;
    if (!sqlite3_get_autocommit(db->connection)) /* if this fails too, closing the file rolls back */
        (void)sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return code;
}

status sql_claim(database *db, int64_t claim, bool *is_ours, message *why)
{
    const struct flock byte = {.l_type = F_WRLCK, .l_start = FIRST_CLAIM_BYTE + claim, .l_len = 1};
    *is_ours = fcntl(db->descriptor, F_OFD_SETLK, &byte) == 0;
    if (*is_ours || errno == EAGAIN || errno == EACCES)
        return STATUS_OK;
    return FAIL(STATUS_FAILED, why, "%s: cannot lock it: %s", db->path, strerror(errno));
}
