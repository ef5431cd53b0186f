/* The trial database: one SQLite file that holds studies and the journal of pushes.
 *
 * Every call that writes is one transaction, so a crash or a full disk leaves what was there before it.
 * One thread uses a database at a time. Readers in other processes neither wait nor cause waiting. */
#pragma once

#include "common/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct database database;

typedef enum { DB_READ, DB_WRITE, DB_CREATE } db_access;

/* A file that is missing, foreign or newer is bad input, and is left untouched. An older one is migrated.
 * If it is only to be read, a private copy is migrated in its place. A failure leaves no empty file of its
 * own making. */
status db_open(const char *path, db_access access, database **opened, message *why);

/* Accepts NULL. Gives up every claim. */
void db_close(database *db);

const char *db_file_name(const database *db);

/* ---- For the tables in db/ ---- */

struct sql_connection *db_sql(database *db);

/* Takes one of the file's numbered claims. It lasts until the database is closed or the process dies. */
status db_claim(database *db, int64_t claim, bool *is_ours, message *why);
