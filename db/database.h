/* The trial database: one SQLite file that holds studies and the journal of pushes.
 *
 * Every call that writes is one transaction, so a crash or a full disk leaves what was there before it.
 * One thread uses a database at a time. Readers in other processes neither wait nor cause waiting. */
#pragma once

#include "common/status.h"

enum { DB_APPLICATION_ID = 0x526F4345 /* "RoCE" */, DB_SCHEMA_VERSION = 3 };

typedef struct database database;

typedef enum { DB_READ, DB_WRITE, DB_CREATE } db_access;

/* A file that is missing, foreign or newer is bad input, and is left untouched. An older one is migrated,
 * unless it is only to be read. */
status db_open(const char *path, db_access access, database **opened, message *why);

/* Accepts NULL. Gives up every claim. */
void db_close(database *db);
