#include "db/predictors.h"

#include "db/files.h"

/* Claims under this are studies'. */
static const int64_t FIRST_PREDICTOR_CLAIM = (int64_t)1 << 40;

/* Leaves the id at 0 if there is none. */
static status find_unfinished(database *db, predictor_record *record, const stored_file *files,
                              int file_count, message *why)
{
    int64_t id = 0, alike_count = 0;
    bool is_ours = false;
    TRY(sql_integer(
        db_sql(db),
        SQL("SELECT id FROM predictor WHERE model IS NULL AND scenario_path = ? AND seed = ? ORDER BY id",
            AS_TEXT(record->scenario_path), AS_INTEGER(record->seed)),
        &id, why));
    for (const stored_file *file = files; file < files + file_count; file++)
        TRY(sql_integer(
            db_sql(db),
            SQL("SELECT ? + count(*) FROM predictor_file WHERE predictor = ? AND path = ? AND content = ?",
                AS_INTEGER(alike_count), AS_INTEGER(id), AS_TEXT(file->path),
                AS_BLOB(file->bytes, file->length)),
            &alike_count, why));
    if (id != 0 && alike_count == file_count)
        TRY(db_claim(db, FIRST_PREDICTOR_CLAIM + id, &is_ours, why));
    record->id = is_ours ? id : 0;
    return STATUS_OK;
}

static status insert_predictor(database *db, predictor_record *record, const stored_file *files,
                               int file_count, message *why)
{
    bool is_ours;
    TRY(find_unfinished(db, record, files, file_count, why));
    if (record->id != 0)
        return STATUS_OK;
    TRY(sql_integer(db_sql(db),
                    SQL("INSERT INTO predictor (scenario_path, seed) VALUES (?, ?) RETURNING id",
                        AS_TEXT(record->scenario_path), AS_INTEGER(record->seed)),
                    &record->id, why));
    TRY(db_claim(db, FIRST_PREDICTOR_CLAIM + record->id, &is_ours, why));
    return files_insert(db_sql(db), "INSERT INTO predictor_file VALUES (?, ?, ?)", record->id, files,
                        file_count, why);
}

status db_add_predictor(database *db, predictor_record *record, const stored_file *files, int file_count,
                        message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_predictor(db, record, files, file_count, why), why);
}

static status insert_trials(database *db, int64_t predictor, int model_version, const predictor_trial *trials,
                            int count, message *why)
{
    for (const predictor_trial *trial = trials; trial < trials + count; trial++)
        TRY(sql_run(db_sql(db),
                    SQL("INSERT OR REPLACE INTO predictor_trial VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        AS_INTEGER(predictor), AS_INTEGER(trial->number), AS_INTEGER(model_version),
                        AS_REAL(trial->bandwidth_bps), AS_REAL(trial->compute_speed),
                        AS_INTEGER(trial->workers), AS_REAL(trial->partition_bytes),
                        AS_REAL(trial->credit_bytes), AS_REAL(trial->iteration_time_us)),
                    why));
    return STATUS_OK;
}

status db_add_predictor_trials(database *db, int64_t predictor, int model_version,
                               const predictor_trial *trials, int count, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_trials(db, predictor, model_version, trials, count, why), why);
}

typedef struct {
    predictor_trial *trial;
    bool *is_found;
} trial_target;

static status read_trial_time(sqlite3_stmt *row, void *context, message *why)
{
    const trial_target *target = context;
    (void)why;
    target->trial->iteration_time_us = sql_real(row, 0);
    *target->is_found = true;
    return STATUS_OK;
}

status db_find_predictor_trial(database *db, int64_t predictor, int model_version, predictor_trial *trial,
                               bool *is_found, message *why)
{
    *is_found = false;
    return sql_each(
        db_sql(db),
        SQL("SELECT iteration_time_us FROM predictor_trial WHERE (predictor, number, model_version, bandwidth_bps, "
            "compute_speed, workers, partition_bytes, credit_bytes) = (?, ?, ?, ?, ?, ?, ?, ?)",
            AS_INTEGER(predictor), AS_INTEGER(trial->number), AS_INTEGER(model_version),
            AS_REAL(trial->bandwidth_bps), AS_REAL(trial->compute_speed), AS_INTEGER(trial->workers),
            AS_REAL(trial->partition_bytes), AS_REAL(trial->credit_bytes)),
        read_trial_time, &(trial_target){trial, is_found}, why);
}

status db_finish_predictor(database *db, int64_t predictor, const char *model, message *why)
{
    return sql_run(db_sql(db),
                   SQL("UPDATE predictor SET model = ? WHERE id = ?", AS_TEXT(model), AS_INTEGER(predictor)),
                   why);
}

typedef struct {
    predictor_record *record;
    arena *memory;
} predictor_target;

static status read_predictor(sqlite3_stmt *row, void *context, message *why)
{
    const predictor_target *target = context;
    *target->record =
        (predictor_record){sqlite3_column_int64(row, 0), sql_copy_text(row, 1, target->memory),
                           (uint64_t)sqlite3_column_int64(row, 2), sql_copy_text(row, 3, target->memory)};
    return target->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status db_find_predictor(database *db, int64_t id, arena *memory, predictor_record *record, message *why)
{
    *record = (predictor_record){0};
    TRY(sql_each(
        db_sql(db),
        SQL("SELECT id, scenario_path, seed, model FROM predictor WHERE ? IN (0, id) AND model NOT NULL ORDER BY id DESC LIMIT 1",
            AS_INTEGER(id)),
        read_predictor, &(predictor_target){record, memory}, why));
    return record->id != 0
               ? STATUS_OK
               : BAD_INPUT(why, "%s holds no %spredictor; 'rocetune adapt train SCENARIO' makes one",
                           db_file_name(db), id ? "such " : "");
}

status db_read_predictor_files(database *db, int64_t predictor, stored_file_reader read, void *context,
                               message *why)
{
    return files_select(db_sql(db),
                        "SELECT path, content FROM predictor_file WHERE predictor = ? ORDER BY rowid",
                        predictor, read, context, why);
}
