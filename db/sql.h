/* Private to db/: the connection, and statements with bound values. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

#include <sqlite3.h>
#include <stdint.h>

typedef struct sql_connection sql_connection;

enum { SQL_BUSY_TIMEOUT_MS = 30000 };

/* Messages name `path`, which must outlive the connection. Close it whether or not this succeeds. */
status sql_open(const char *uri, const char *path, sql_connection **opened, message *why);

/* Likewise, for a private copy of a database, which goes when it is closed. */
status sql_open_copy(sql_connection *source, sql_connection **opened, message *why);

/* Accepts NULL. */
void sql_close(sql_connection *db);

const char *sql_path(const sql_connection *db);

/* For SQLite's calls that have no counterpart here. */
sqlite3 *sql_handle(const sql_connection *db);

/* Several statements, without values. */
status sql_script(sql_connection *db, const char *text, message *why);

typedef struct {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    double real;
    const void *bytes;
    size_t length;
} sql_value;

#define AS_INTEGER(value)                                   \
    {                                                       \
        .type = SQLITE_INTEGER, .integer = (int64_t)(value) \
    }
#define AS_REAL(value)                        \
    {                                         \
        .type = SQLITE_FLOAT, .real = (value) \
    } /* NaN is stored as NULL */
#define AS_TEXT(value)                        \
    {                                         \
        .type = SQLITE_TEXT, .bytes = (value) \
    } /* and so is NULL */
#define AS_BLOB(value, size)                                    \
    {                                                           \
        .type = SQLITE_BLOB, .bytes = (value), .length = (size) \
    }

/* The text is a literal: statements are cached by its address. */
typedef struct {
    const char *text;
    const sql_value *values;
} sql_query;

#define SQL(text, ...) ((sql_query){text, (const sql_value[]){__VA_ARGS__, {0}}})
#define PLAIN_SQL(text) ((sql_query){text, (const sql_value[]){{0}}})

typedef status (*sql_row_reader)(sqlite3_stmt *row, void *context, message *why);

status sql_each(sql_connection *db, sql_query query, sql_row_reader read, void *context, message *why);
status sql_run(sql_connection *db, sql_query query, message *why);

/* The first column of the last row; the value is left as it is if there are no rows. */
status sql_integer(sql_connection *db, sql_query query, int64_t *value, message *why);

/* NULL for NULL, and when memory runs out, which sets memory->exhausted. */
const char *sql_copy_text(sqlite3_stmt *row, int column, arena *memory);

/* NaN for NULL. */
double sql_real(sqlite3_stmt *row, int column);

status sql_begin(sql_connection *db, message *why);

/* Commits if the work succeeded, and otherwise rolls back and passes its status on. */
status sql_end(sql_connection *db, status work, message *why);

/* The status and message for SQLite's latest error. */
status sql_failure(const sql_connection *db, message *why);
