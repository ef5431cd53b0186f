#include "db/trials.h"

#include "db/sql.h"

status db_candidate(database *db, int64_t study, const char *settings, int64_t *id, message *why)
{
    *id = 0;
    TRY(sql_integer(db_sql(db),
                    SQL("SELECT id FROM candidate WHERE study = ? AND settings = ?", AS_INTEGER(study),
                        AS_TEXT(settings)),
                    id, why));
    if (*id != 0)
        return STATUS_OK;
    return sql_integer(db_sql(db),
                       SQL("INSERT INTO candidate (study, settings) VALUES (?, ?) RETURNING id",
                           AS_INTEGER(study), AS_TEXT(settings)),
                       id, why);
}

static status insert_trial(database *db, int64_t study, int number, const char *settings, message *why)
{
    int64_t candidate;
    TRY(db_candidate(db, study, settings, &candidate, why));
    return sql_run(db_sql(db),
                   SQL("INSERT INTO trial (study, number, candidate) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                       AS_INTEGER(study), AS_INTEGER(number), AS_INTEGER(candidate)),
                   why);
}

status db_start_trial(database *db, int64_t study, int number, const char *settings, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_trial(db, study, number, settings, why), why);
}

status db_finish_trial(database *db, int64_t study, const trial_record *record, message *why)
{
    return sql_run(db_sql(db),
                   SQL("UPDATE trial SET model_version = ?1, metrics = ?2, objective = ?3, excess = ?4"
                       " WHERE study = ?5 AND number = ?6 AND model_version IS NOT ?1",
                       AS_INTEGER(record->model_version), AS_TEXT(record->metrics),
                       AS_REAL(record->objective), AS_REAL(record->excess), AS_INTEGER(study),
                       AS_INTEGER(record->number)),
                   why);
}

typedef struct {
    trial_reader read;
    void *context;
} trial_target;

static status read_trial(sqlite3_stmt *row, void *context, message *why)
{
    const trial_target *target = context;
    const bool has_metrics = sqlite3_column_type(row, 3) != SQLITE_NULL;
    const trial_record record = {.number = sqlite3_column_int(row, 0),
                                 .settings = (const char *)sqlite3_column_text(row, 1),
                                 .model_version = sqlite3_column_int(row, 2),
                                 .metrics = (const char *)sqlite3_column_text(row, 3),
                                 .objective = sql_real(row, 4),
                                 .excess = sql_real(row, 5)};
    if (!record.settings || (has_metrics && !record.metrics))
        return OUT_OF_MEMORY(why);
    return target->read(&record, target->context, why);
}

status db_read_trials(database *db, int64_t study, int first, int end, trial_reader read, void *context,
                      message *why)
{
    return sql_each(db_sql(db),
                    SQL("SELECT number, settings, model_version, metrics, objective, excess"
                        " FROM trial JOIN candidate ON candidate.id = trial.candidate"
                        " WHERE trial.study = ? AND number >= ? AND number < ? ORDER BY number",
                        AS_INTEGER(study), AS_INTEGER(first), AS_INTEGER(end)),
                    read_trial, &(trial_target){read, context}, why);
}

static status insert_evaluations(database *db, const evaluation_key *key, const evaluation_record *records,
                                 int count, message *why)
{
    for (const evaluation_record *record = records; record < records + count; record++)
        TRY(sql_run(db_sql(db),
                    SQL("INSERT INTO evaluation VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                        AS_INTEGER(key->candidate), AS_INTEGER(key->model_version), AS_TEXT(key->engine),
                        AS_REAL(key->phase_share), AS_INTEGER(record->workload), AS_INTEGER(record->seed),
                        AS_TEXT(record->outcome), AS_REAL(key->tolerance)),
                    why));
    return STATUS_OK;
}

status db_add_evaluations(database *db, const evaluation_key *key, const evaluation_record *records,
                          int count, message *why)
{
    TRY(sql_begin(db_sql(db), why));
    return sql_end(db_sql(db), insert_evaluations(db, key, records, count, why), why);
}

typedef struct {
    evaluation_reader read;
    void *context;
} evaluation_target;

static status read_evaluation(sqlite3_stmt *row, void *context, message *why)
{
    const evaluation_target *target = context;
    const evaluation_record record = {sqlite3_column_int(row, 0), (uint64_t)sqlite3_column_int64(row, 1),
                                      (const char *)sqlite3_column_text(row, 2)};
    return record.outcome ? target->read(&record, target->context, why) : OUT_OF_MEMORY(why);
}

status db_read_evaluations(database *db, const evaluation_key *key, evaluation_reader read, void *context,
                           message *why)
{
    return sql_each(db_sql(db),
                    SQL("SELECT workload, seed, outcome FROM evaluation"
                        " WHERE candidate = ? AND model_version = ? AND engine = ? AND phase_share = ?"
                        " AND tolerance = ?",
                        AS_INTEGER(key->candidate), AS_INTEGER(key->model_version), AS_TEXT(key->engine),
                        AS_REAL(key->phase_share), AS_REAL(key->tolerance)),
                    read_evaluation, &(evaluation_target){read, context}, why);
}
