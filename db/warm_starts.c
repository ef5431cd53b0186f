#include "db/warm_starts.h"

#include "db/sql.h"

status warm_starts_insert(database *db, int64_t study, const warm_starts *starts, message *why)
{
    for (int place = 0; place < starts->count; place++)
        TRY(sql_run(db_sql(db),
                    SQL("INSERT INTO warm_start VALUES (?, ?, ?, ?)", AS_INTEGER(study), AS_INTEGER(place),
                        AS_INTEGER(starts->items[place].source), AS_TEXT(starts->items[place].settings)),
                    why));
    return STATUS_OK;
}

typedef struct {
    warm_starts *starts;
    arena *memory;
} start_target;

static status read_start(sqlite3_stmt *row, void *context, message *why)
{
    const start_target *target = context;
    const warm_start start = {sqlite3_column_int64(row, 0), sql_copy_text(row, 1, target->memory)};
    return start.settings && LIST_PUSH(target->memory, target->starts, start) ? STATUS_OK
                                                                              : OUT_OF_MEMORY(why);
}

status db_read_warm_starts(database *db, int64_t study, arena *memory, warm_starts *starts, message *why)
{
    *starts = (warm_starts){0};
    return sql_each(
        db_sql(db),
        SQL("SELECT source, settings FROM warm_start WHERE study = ? ORDER BY place", AS_INTEGER(study)),
        read_start, &(start_target){starts, memory}, why);
}
