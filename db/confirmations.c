#include "db/confirmations.h"

#include "db/sql.h"

status db_put_confirmation(database *db, int64_t study, int trial, const char *result, message *why)
{
    return sql_run(db_sql(db),
                   SQL("REPLACE INTO confirmation VALUES (?, ?, ?)", AS_INTEGER(study), AS_INTEGER(trial),
                       AS_TEXT(result)),
                   why);
}

typedef struct {
    const char **result;
    arena *memory;
} result_target;

static status read_result(sqlite3_stmt *row, void *context, message *why)
{
    const result_target *target = context;
    *target->result = sql_copy_text(row, 0, target->memory);
    return target->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status db_find_confirmation(database *db, int64_t study, int trial, arena *memory, const char **result,
                            message *why)
{
    *result = NULL;
    return sql_each(db_sql(db),
                    SQL("SELECT result FROM confirmation WHERE study = ? AND trial = ?", AS_INTEGER(study),
                        AS_INTEGER(trial)),
                    read_result, &(result_target){result, memory}, why);
}
