/* Private to db/: the tables, and the way from an older version to this one. */
#pragma once

#include "db/sql.h"

/* Refuses what is not a trial database of this version or an older one. */
status schema_check(const char *path, int64_t application_id, int64_t version, message *why);

/* Creates or migrates the tables in one transaction. A file that is up to date is only read, and so is an
 * older one with DB_READ: steps only add tables. */
status schema_update(database *db, db_access access, message *why);
