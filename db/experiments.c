#include "db/experiments.h"

#include "db/sql.h"

status db_find_experiment(database *db, int64_t study, uint64_t identity, int64_t *id, message *why)
{
    *id = 0;
    return sql_integer(
        db_sql(db),
        SQL("SELECT id FROM experiment WHERE study = ? AND identity = ? AND NOT is_finished ORDER BY id",
            AS_INTEGER(study), AS_INTEGER(identity)),
        id, why);
}

status db_add_experiment(database *db, int64_t study, uint64_t identity, int64_t *id, message *why)
{
    return sql_integer(db_sql(db),
                       SQL("INSERT INTO experiment (study, identity) VALUES (?, ?) RETURNING id",
                           AS_INTEGER(study), AS_INTEGER(identity)),
                       id, why);
}

status db_summarise_experiment(database *db, int64_t id, const char *summary, bool is_finished, message *why)
{
    return sql_run(db_sql(db),
                   SQL("UPDATE experiment SET summary = ?, is_finished = ? WHERE id = ?", AS_TEXT(summary),
                       AS_INTEGER(is_finished), AS_INTEGER(id)),
                   why);
}

typedef struct {
    arena *memory;
    experiment_records *experiments;
    measurements *runs;
} row_target;

static status read_experiment(sqlite3_stmt *row, void *context, message *why)
{
    const row_target *target = context;
    const experiment_record record = {sqlite3_column_int64(row, 0), sql_copy_text(row, 1, target->memory)};
    return record.summary && LIST_PUSH(target->memory, target->experiments, record) ? STATUS_OK
                                                                                    : OUT_OF_MEMORY(why);
}

status db_read_experiments(database *db, int64_t study, arena *memory, experiment_records *all, message *why)
{
    *all = (experiment_records){0};
    return sql_each(
        db_sql(db),
        SQL("SELECT id, summary FROM experiment WHERE study = ? AND summary IS NOT NULL ORDER BY id",
            AS_INTEGER(study)),
        read_experiment, &(row_target){memory, .experiments = all}, why);
}

status db_add_measurement(database *db, int64_t experiment, int number, const measurement *taken,
                          message *why)
{
    return sql_run(
        db_sql(db),
        SQL("INSERT INTO measurement (experiment, number, arm, form, time_s, wall_s) VALUES (?, ?, ?, ?, ?, ?)",
            AS_INTEGER(experiment), AS_INTEGER(number), AS_INTEGER(taken->arm), AS_TEXT(taken->form),
            AS_REAL(taken->time_s), AS_REAL(taken->wall_s)),
        why);
}

static status read_measurement(sqlite3_stmt *row, void *context, message *why)
{
    const row_target *target = context;
    const measurement taken = {sqlite3_column_int(row, 0), sql_copy_text(row, 1, target->memory),
                               sql_real(row, 2), sql_real(row, 3), sql_copy_text(row, 4, target->memory)};
    return taken.form && taken.created && LIST_PUSH(target->memory, target->runs, taken) ? STATUS_OK
                                                                                         : OUT_OF_MEMORY(why);
}

status db_read_measurements(database *db, int64_t experiment, arena *memory, measurements *all, message *why)
{
    *all = (measurements){0};
    return sql_each(
        db_sql(db),
        SQL("SELECT arm, form, time_s, wall_s, created FROM measurement WHERE experiment = ? ORDER BY number",
            AS_INTEGER(experiment)),
        read_measurement, &(row_target){memory, .runs = all}, why);
}
