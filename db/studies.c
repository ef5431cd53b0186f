#include "db/studies.h"

#include "db/files.h"

status db_claim_study(database *db, int64_t id, message *why)
{
    bool is_ours;
    TRY(db_claim(db, id, &is_ours, why));
    if (!is_ours)
        return FAIL(STATUS_FAILED, why, "%s: study %lld is already being run by another process",
                    db_file_name(db), (long long)id);
    return STATUS_OK;
}

static status insert_study(database *db, study_record *record, const stored_file *files, int file_count,
                           const warm_starts *starts, message *why)
{
    TRY(sql_integer(
        db_sql(db),
        SQL("INSERT INTO study (program_version, scenario_path, search, seed, batch, seeds_per_trial,"
            " trial_count, tolerance, without_guards) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            AS_TEXT(record->program_version), AS_TEXT(record->scenario_path), AS_TEXT(record->search),
            AS_INTEGER(record->seed), AS_INTEGER(record->batch), AS_INTEGER(record->seeds_per_trial),
            AS_INTEGER(record->trial_count), AS_REAL(record->tolerance),
            AS_INTEGER(record->is_without_guards)),
        &record->id, why));
    TRY(files_insert(db_sql(db), "INSERT INTO study_file VALUES (?, ?, ?)", record->id, files, file_count,
                     why));
    TRY(warm_starts_insert(db, record->id, starts, why));
    return db_claim_study(db, record->id, why); /* before anyone else can see it */
}

status db_add_study(database *db, study_record *record, const stored_file *files, int file_count,
                    const warm_starts *starts, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_study(db, record, files, file_count, starts, why), why);
}

status db_study_before(database *db, int64_t id, int64_t *earlier, message *why)
{
    *earlier = 0;
    return sql_integer(db_sql(db), SQL("SELECT max(id) FROM study WHERE id < ?", AS_INTEGER(id)), earlier,
                       why);
}

typedef struct {
    study_record *record;
    arena *memory;
} study_target;

static status read_study(sqlite3_stmt *row, void *context, message *why)
{
    const study_target *target = context;
    *target->record = (study_record){.id = sqlite3_column_int64(row, 0),
                                     .created = sql_copy_text(row, 1, target->memory),
                                     .program_version = sql_copy_text(row, 2, target->memory),
                                     .scenario_path = sql_copy_text(row, 3, target->memory),
                                     .search = sql_copy_text(row, 4, target->memory),
                                     .seed = (uint64_t)sqlite3_column_int64(row, 5),
                                     .batch = sqlite3_column_int(row, 6),
                                     .seeds_per_trial = sqlite3_column_int(row, 7),
                                     .trial_count = sqlite3_column_int(row, 8),
                                     .result = sql_copy_text(row, 9, target->memory),
                                     .tolerance = sql_real(row, 10),
                                     .is_without_guards = sqlite3_column_int(row, 11)};
    return target->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status db_find_study(database *db, int64_t id, arena *memory, study_record *record, message *why)
{
    *record = (study_record){0};
    TRY(sql_each(
        db_sql(db),
        SQL("SELECT id, created, program_version, scenario_path, search, seed, batch, seeds_per_trial,"
            " trial_count, result, tolerance, without_guards FROM study WHERE ? IN (0, id) ORDER BY id DESC LIMIT 1",
            AS_INTEGER(id)),
        read_study, &(study_target){record, memory}, why));
    if (record->id != 0)
        return STATUS_OK;
    int64_t newest;
    TRY(db_study_before(db, INT64_MAX, &newest, why));
    if (newest == 0)
        return BAD_INPUT(why, "%s: this database holds no study", db_file_name(db));
    return BAD_INPUT(why, "%s: there is no study %lld; the newest is %lld", db_file_name(db), (long long)id,
                     (long long)newest);
}

status db_read_files(database *db, int64_t study, stored_file_reader read, void *context, message *why)
{
    return files_select(db_sql(db), "SELECT path, content FROM study_file WHERE study = ? ORDER BY rowid",
                        study, read, context, why);
}

static status set_total(database *db, int64_t study, int trial_count, message *why)
{
    TRY(sql_run(db_sql(db),
                SQL("DELETE FROM trial WHERE study = ? AND number >= ? AND model_version IS NULL",
                    AS_INTEGER(study), AS_INTEGER(trial_count)),
                why));
    return sql_run(db_sql(db),
                   SQL("UPDATE study SET trial_count = ?, result = NULL WHERE id = ?",
                       AS_INTEGER(trial_count), AS_INTEGER(study)),
                   why);
}

status db_reopen_study(database *db, int64_t study, int trial_count, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), set_total(db, study, trial_count, why), why);
}

status db_finish_study(database *db, int64_t study, const char *result, message *why)
{
    return sql_run(db_sql(db),
                   SQL("UPDATE study SET result = ? WHERE id = ?", AS_TEXT(result), AS_INTEGER(study)), why);
}
