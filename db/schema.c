#include "db/schema.h"

/* Step k leads from version k to k + 1. A released step is never edited: add another, and raise
 * DB_SCHEMA_VERSION. Settings and results are JSON, so that a new setting or metric needs no step. */
static const char *const steps[DB_SCHEMA_VERSION] = {
    "CREATE TABLE study (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  program_version TEXT NOT NULL,\n"
    "  scenario_path TEXT NOT NULL, -- one of its files\n"
    "  search TEXT NOT NULL,\n"
    "  seed INTEGER NOT NULL,\n"
    "  batch INTEGER NOT NULL,\n"
    "  seeds_per_trial INTEGER NOT NULL,\n"
    "  trial_count INTEGER NOT NULL, -- the total asked for\n"
    "  result TEXT -- JSON, once the study is finished\n"
    ") STRICT;\n"

    "CREATE TABLE study_file (\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  path TEXT NOT NULL,\n"
    "  content BLOB NOT NULL,\n"
    "  UNIQUE (study, path)\n"
    ") STRICT;\n"

    "CREATE TABLE candidate ( -- the settings of a trial, a baseline or a finalist\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  settings TEXT NOT NULL, -- JSON\n"
    "  UNIQUE (study, settings)\n"
    ") STRICT;\n"

    "CREATE TABLE trial (\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  number INTEGER NOT NULL,\n"
    "  candidate INTEGER NOT NULL REFERENCES candidate,\n"
    "  model_version INTEGER, -- NULL until the trial is finished\n"
    "  metrics TEXT, -- JSON, the mean over its seeds; NULL if it stalled\n"
    "  objective REAL, -- log of its time over trial 0's\n"
    "  excess REAL, -- above 0 if it breaks a limit\n"
    "  PRIMARY KEY (study, number)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE TABLE evaluation ( -- one simulation\n"
    "  candidate INTEGER NOT NULL REFERENCES candidate,\n"
    "  model_version INTEGER NOT NULL,\n"
    "  engine TEXT NOT NULL,\n"
    "  phase_share REAL NOT NULL, -- under 1: the engine ran only the most congested phases\n"
    "  workload INTEGER NOT NULL,\n"
    "  seed INTEGER NOT NULL,\n"
    "  outcome TEXT NOT NULL, -- JSON\n"
    "  UNIQUE (candidate, model_version, engine, phase_share, workload, seed)\n"
    ") STRICT;\n"

    "CREATE TABLE journal ( -- what one push did to one switch\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  switch TEXT NOT NULL,\n"
    "  url TEXT NOT NULL,\n"
    "  change TEXT NOT NULL, -- JSON: each profile's old and new values\n"
    "  state TEXT NOT NULL, -- planned, writing, applied, doubtful or closed\n"
    "  updated INTEGER NOT NULL DEFAULT (CAST(strftime('%s') AS INTEGER)),\n"
    "  handle TEXT NOT NULL -- the device's name for the latest transaction\n"
    ") STRICT;\n",

    "CREATE TABLE predictor ( -- what `adapt train` makes\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  scenario_path TEXT NOT NULL, -- one of its files\n"
    "  seed INTEGER NOT NULL,\n"
    "  model TEXT -- JSON, once it is fitted\n"
    ") STRICT;\n"
    "CREATE TABLE predictor_file (\n"
    "  predictor INTEGER NOT NULL REFERENCES predictor,\n"
    "  path TEXT NOT NULL,\n"
    "  content BLOB NOT NULL,\n"
    "  UNIQUE (predictor, path)\n"
    ") STRICT;\n"
    "CREATE TABLE predictor_trial ( -- one simulation\n"
    "  predictor INTEGER NOT NULL REFERENCES predictor,\n"
    "  number INTEGER NOT NULL,\n"
    "  model_version INTEGER NOT NULL,\n"
    "  bandwidth_bps REAL NOT NULL,\n"
    "  compute_speed REAL NOT NULL,\n"
    "  workers INTEGER NOT NULL,\n"
    "  partition_bytes REAL NOT NULL,\n"
    "  credit_bytes REAL NOT NULL,\n"
    "  iteration_time_us REAL, -- NULL if it stalled\n"
    "  PRIMARY KEY (predictor, number)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE TABLE confirmation ( -- what `confirm` made of a trial\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  trial INTEGER NOT NULL,\n"
    "  result TEXT NOT NULL, -- JSON\n"
    "  PRIMARY KEY (study, trial)\n"
    ") STRICT;\n",

    "ALTER TABLE study ADD COLUMN tolerance REAL /* NULL leaves it to the scenario */;\n"
    "ALTER TABLE study ADD COLUMN without_guards INTEGER NOT NULL DEFAULT 0;\n"
    "ALTER TABLE evaluation RENAME TO evaluation_without_tolerance;\n"
    "CREATE TABLE evaluation ( -- one simulation\n"
    "  candidate INTEGER NOT NULL REFERENCES candidate,\n"
    "  model_version INTEGER NOT NULL,\n"
    "  engine TEXT NOT NULL,\n"
    "  phase_share REAL NOT NULL, -- under 1: the engine ran only some phases\n"
    "  workload INTEGER NOT NULL,\n"
    "  seed INTEGER NOT NULL,\n"
    "  outcome TEXT NOT NULL, -- JSON\n"
    "  tolerance REAL, -- NULL before model version 4\n"
    "  UNIQUE (candidate, model_version, engine, phase_share, tolerance, workload, seed)\n"
    ") STRICT;\n"
    "INSERT INTO evaluation SELECT *, NULL FROM evaluation_without_tolerance ORDER BY rowid;\n"
    "DROP TABLE evaluation_without_tolerance;\n"

    "CREATE TABLE experiment ( -- one `verify` or `tune --run`\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  identity INTEGER NOT NULL, -- a hash of its command, devices and settings\n"
    "  is_finished INTEGER NOT NULL DEFAULT 0,\n"
    "  summary TEXT -- JSON: what its measurements show so far\n"
    ") STRICT;\n"
    "CREATE TABLE measurement ( -- one run of a benchmark on the cluster\n"
    "  experiment INTEGER NOT NULL REFERENCES experiment,\n"
    "  number INTEGER NOT NULL,\n"
    "  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  arm INTEGER NOT NULL, -- whose settings; 0 is the baseline\n"
    "  form TEXT NOT NULL, -- what kind of output was read\n"
    "  time_s REAL, -- NULL if the benchmark failed\n"
    "  wall_s REAL NOT NULL,\n"
    "  PRIMARY KEY (experiment, number)\n"
    ") STRICT, WITHOUT ROWID;\n"
    "CREATE TABLE loan ( -- has a row while an experiment may have changed devices\n"
    "  last_kept_entry INTEGER NOT NULL -- of the journal; later ones are the experiment's\n"
    ") STRICT;\n"

    "CREATE TABLE warm_start ( -- settings of an earlier study, which `tune --warm-start` tries first\n"
    "  study INTEGER NOT NULL REFERENCES study,\n"
    "  place INTEGER NOT NULL, -- 0 is the most promising\n"
    "  source INTEGER NOT NULL REFERENCES study,\n"
    "  settings TEXT NOT NULL, -- JSON, as the source had them\n"
    "  PRIMARY KEY (study, place)\n"
    ") STRICT;\n",
};

status schema_check(const char *path, int64_t application_id, int64_t version, message *why)
{
    if (application_id != DB_APPLICATION_ID || version < 1)
        return BAD_INPUT(why, "%s: this is not a rocetune database; name another file with --db", path);
    if (version > DB_SCHEMA_VERSION)
        return BAD_INPUT(
            why,
            "%s: a newer rocetune wrote this database (schema version %lld, and this one reads up to %d)",
            path, (long long)version, DB_SCHEMA_VERSION);
    return STATUS_OK;
}

/* Version 0 is a file with nothing in it. */
static status read_version(sql_connection *db, int64_t *version, message *why)
{
    int64_t marks[3] = {0};
    TRY(sql_integer(db, PLAIN_SQL("SELECT count(*) FROM sqlite_schema"), &marks[0], why));
    TRY(sql_integer(db, PLAIN_SQL("PRAGMA user_version"), &marks[1], why));
    TRY(sql_integer(db, PLAIN_SQL("PRAGMA application_id"), &marks[2], why));
    *version = marks[1];
    return marks[0] == 0 && *version == 0 ? STATUS_OK : schema_check(sql_path(db), marks[2], *version, why);
}

static status take_steps(sql_connection *db, message *why)
{
    int64_t version;
    TRY(read_version(db, &version, why)); /* again: another process may have been first */
    for (; version < DB_SCHEMA_VERSION; version++)
        TRY(sql_script(db, steps[version], why));
    char marks[80];
    text_format(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                DB_APPLICATION_ID, DB_SCHEMA_VERSION);
    return sql_script(db, marks, why);
}

status schema_is_current(sql_connection *db, bool *is_current, message *why)
{
    int64_t version;
    TRY(read_version(db, &version, why));
    *is_current = version == DB_SCHEMA_VERSION;
    return STATUS_OK;
}

status schema_update(sql_connection *db, message *why)
{
    TRY(sql_begin(db, why));
    return sql_end(db, take_steps(db, why), why);
}
