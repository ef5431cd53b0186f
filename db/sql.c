#include "db/sql.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SQL_CACHE_SIZE = 64 };

struct sql_connection {
    sqlite3 *connection;
    const char *path;
    struct {
        const char *text;
        sqlite3_stmt *statement;
    } cache[SQL_CACHE_SIZE];
};

status sql_open(const char *uri, const char *path, sql_connection **opened, message *why)
{
    sql_connection *db = *opened = calloc(1, sizeof *db);
    if (!db)
        return OUT_OF_MEMORY(why);
    db->path = path;
    if (sqlite3_open_v2(uri, &db->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) != SQLITE_OK)
        return db->connection ? sql_failure(db, why) : OUT_OF_MEMORY(why);
    return sqlite3_busy_timeout(db->connection, SQL_BUSY_TIMEOUT_MS) == SQLITE_OK ? STATUS_OK
                                                                                  : sql_failure(db, why);
}

/* A database without a name stays in SQLite's cache, and only a large one spills to a temporary file. */
status sql_open_copy(sql_connection *source, sql_connection **opened, message *why)
{
    TRY(sql_open("", source->path, opened, why));
    sqlite3_backup *copying = sqlite3_backup_init((*opened)->connection, "main", source->connection, "main");
    if (!copying)
        return sql_failure(*opened, why);
    const int step = sqlite3_backup_step(copying, -1), end = sqlite3_backup_finish(copying);
    return step == SQLITE_DONE && end == SQLITE_OK ? STATUS_OK : sql_failure(*opened, why);
}

/* All that was written has been committed, so there is no failure to report. */
void sql_close(sql_connection *db)
{
    if (!db)
        return;
    for (int slot = 0; slot < SQL_CACHE_SIZE; slot++)
        (void)sqlite3_finalize(db->cache[slot].statement);
    (void)sqlite3_close(db->connection);
    free(db);
}

const char *sql_path(const sql_connection *db)
{
    return db->path;
}

sqlite3 *sql_handle(const sql_connection *db)
{
    return db->connection;
}

status sql_script(sql_connection *db, const char *text, message *why)
{
    return sqlite3_exec(db->connection, text, NULL, NULL, NULL) == SQLITE_OK ? STATUS_OK
                                                                             : sql_failure(db, why);
}

status sql_failure(const sql_connection *db, message *why)
{
    const int code = sqlite3_errcode(db->connection) & 0xFF, cause = sqlite3_system_errno(db->connection);
    message_set(why, "%s: %s", db->path, sqlite3_errmsg(db->connection));
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
        message_append(why, " (%s)", strerror(cause));
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? STATUS_BAD_INPUT : STATUS_FAILED;
}

static status prepare(sql_connection *db, const char *text, sqlite3_stmt **statement, message *why)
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

static status step_through(sql_connection *db, sqlite3_stmt *statement, const sql_value *values,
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

status sql_each(sql_connection *db, sql_query query, sql_row_reader read, void *context, message *why)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(db, query.text, &statement, why));
    const status code = step_through(db, statement, query.values, read, context, why);
    (void)sqlite3_reset(statement); /* it only repeats the last step's error */
    return code;
}

status sql_run(sql_connection *db, sql_query query, message *why)
{
    return sql_each(db, query, NULL, NULL, why);
}

static status read_integer(sqlite3_stmt *row, void *value, message *why)
{
    (void)why;
    *(int64_t *)value = sqlite3_column_int64(row, 0);
    return STATUS_OK;
}

status sql_integer(sql_connection *db, sql_query query, int64_t *value, message *why)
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
status sql_begin(sql_connection *db, message *why)
{
    return sql_run(db, PLAIN_SQL("BEGIN IMMEDIATE"), why);
}

status sql_end(sql_connection *db, status work, message *why)
{
    const status code = work == STATUS_OK ? sql_run(db, PLAIN_SQL("COMMIT"), why) : work;
    if (!sqlite3_get_autocommit(db->connection)) /* if this fails too, closing the file rolls back */
        (void)sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return code;
}
