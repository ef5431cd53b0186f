/* Private to db/: the files that a study or a predictor was made from. The statements are literals. */
#pragma once

#include "db/sql.h"
#include "db/stored_file.h"

/* The statement takes the owner, a path and its content. */
status files_insert(sql_connection *db, const char *statement, int64_t owner, const stored_file *files,
                    int count, message *why);

/* The statement takes the owner, and gives paths and contents. */
status files_select(sql_connection *db, const char *statement, int64_t owner, stored_file_reader read,
                    void *context, message *why);
