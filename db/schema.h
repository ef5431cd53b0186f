/* Private to db/: the tables, and the way from an older version to this one. */
#pragma once

#include "db/sql.h"

enum { DB_APPLICATION_ID = 0x526F4345 /* "RoCE" */, DB_SCHEMA_VERSION = 3 };

/* Refuses what is not a trial database of this version or an older one. */
status schema_check(const char *path, int64_t application_id, int64_t version, message *why);

status schema_is_current(sql_connection *db, bool *is_current, message *why);

/* Creates or migrates the tables in one transaction. */
status schema_update(sql_connection *db, message *why);
