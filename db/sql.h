/* Private to db/: the connection, and statements with bound values. */
#pragma once

#include "common/arena.h"
#include "db/database.h"

#include <sqlite3.h>
#include <stdint.h>

enum { SQL_CACHE_SIZE = 64, FIRST_VERSION_WITH_EXPERIMENTS = 3 };

struct database {
    sqlite3 *connection;
    int64_t version; /* of its schema, which is older than ours only in a file that is just read */
    int descriptor;  /* for claims. Closing it drops SQLite's own locks, so it outlives the connection */
    struct {
        const char *text;
        sqlite3_stmt *statement;
    } cache[SQL_CACHE_SIZE];
    char path[];
};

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

status sql_each(database *db, sql_query query, sql_row_reader read, void *context, message *why);
status sql_run(database *db, sql_query query, message *why);

/* The first column of the last row; the value is left as it is if there are no rows. */
status sql_integer(database *db, sql_query query, int64_t *value, message *why);

/* NULL for NULL, and when memory runs out, which sets memory->exhausted. */
const char *sql_copy_text(sqlite3_stmt *row, int column, arena *memory);

/* NaN for NULL. */
double sql_real(sqlite3_stmt *row, int column);

status sql_begin(database *db, message *why);

/* Commits if the work succeeded, and otherwise rolls back and passes its status on. */
status sql_end(database *db, status work, message *why);

/* The status and message for SQLite's latest error. */
status sql_failure(const database *db, message *why);

/* Takes one of the file's numbered claims. It lasts until the database is closed or the process dies. */
status sql_claim(database *db, int64_t claim, bool *is_ours, message *why);
