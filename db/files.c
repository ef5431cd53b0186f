#include "db/files.h"

status files_insert(sql_connection *db, const char *statement, int64_t owner, const stored_file *files,
                    int count, message *why)
{
    for (const stored_file *file = files; file < files + count; file++)
        TRY(sql_run(
            db, SQL(statement, AS_INTEGER(owner), AS_TEXT(file->path), AS_BLOB(file->bytes, file->length)),
            why));
    return STATUS_OK;
}

typedef struct {
    stored_file_reader read;
    void *context;
} file_target;

static status read_file(sqlite3_stmt *row, void *context, message *why)
{
    const file_target *target = context;
    const char *path = (const char *)sqlite3_column_text(row, 0);
    const void *bytes = sqlite3_column_blob(row, 1);
    const size_t length = (size_t)sqlite3_column_bytes(row, 1);
    if (!path || (!bytes && length > 0))
        return OUT_OF_MEMORY(why);
    return target->read(&(stored_file){path, bytes ? bytes : "", length}, target->context, why);
}

status files_select(sql_connection *db, const char *statement, int64_t owner, stored_file_reader read,
                    void *context, message *why)
{
    return sql_each(db, SQL(statement, AS_INTEGER(owner)), read_file, &(file_target){read, context}, why);
}
