/* Edits a database behind the program's back. */
#pragma once

#include "tests/support/scratch.h"

#include <sqlite3.h>

static inline void run_sql(const char *path, const char *sql)
{
    sqlite3 *connection;
    assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
    assert_int_equal(sqlite3_exec(connection, sql, NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(connection), SQLITE_OK);
}

/* The first column of the query's first row. */
static inline const char *sql_text(const char *path, const char *query)
{
    sqlite3 *connection;
    sqlite3_stmt *row;
    require(sqlite3_open(path, &connection) == SQLITE_OK &&
            sqlite3_prepare_v2(connection, query, -1, &row, NULL) == SQLITE_OK);
    require(sqlite3_step(row) == SQLITE_ROW);
    const char *text = formatted("%s", (const char *)sqlite3_column_text(row, 0));
    require(sqlite3_finalize(row) == SQLITE_OK && sqlite3_close(connection) == SQLITE_OK);
    return text;
}
