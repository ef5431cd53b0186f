#include "db/schema.h"
#include "db/studies.h"
#include "db/trials.h"
#include "tests/support/scratch.h"
#include "tests/support/sql.h"

#include <sqlite3.h>
#include <sys/stat.h>

static const char AWKWARD[] = "x'); DROP TABLE study; --";

static database *open_with_study(const char *path, study_record *record)
{
    database *db;
    const stored_file files[] = {{AWKWARD, "a\0b", 3}, {"empty", "", 0}};
    *record = (study_record){.program_version = "0",
                             .scenario_path = AWKWARD,
                             .search = "bayes",
                             .seed = UINT64_C(1) << 52,
                             .batch = 4,
                             .seeds_per_trial = 8,
                             .trial_count = 30};
    assert_ok(db_open(path, DB_CREATE, &db, &said));
    assert_ok(db_add_study(db, record, files, 2, &(warm_starts){0}, &said));
    return db;
}

static status describe_file(const stored_file *file, void *text, message *why)
{
    (void)why;
    message_append(text, "%s:%zu ", file->path, file->length);
    return STATUS_OK;
}

static status describe_trial(const trial_record *record, void *text, message *why)
{
    (void)why;
    message_append(text, "%d:%s:%s:%g ", record->number, record->settings,
                   record->metrics ? record->metrics : "-", record->objective);
    return STATUS_OK;
}

static status describe_evaluation(const evaluation_record *record, void *text, message *why)
{
    (void)why;
    message_append(text, "%d:%d:%s ", record->workload, (int)record->seed, record->outcome);
    return STATUS_OK;
}

TEST(a_study_comes_back_whole_whatever_its_names)
{
    const char *path = "file:odd name?mode=ro#%41";
    study_record written, read;
    db_close(open_with_study(path, &written));
    database *db;
    message files = {""};
    assert_true(file_exists(path));
    assert_ok(db_open(path, DB_READ, &db, &said));
    assert_ok(db_find_study(db, 0, &test_memory, &read, &said));
    assert_string_equal(read.scenario_path, AWKWARD);
    assert_int_equal(read.seed, written.seed);
    assert_null(read.result);
    assert_ok(db_read_files(db, read.id, describe_file, &files, &said));
    assert_string_equal(files.text, formatted("%s:3 empty:0 ", AWKWARD));
    assert_refused(db_find_study(db, 7, &test_memory, &read, &said), "study 7");
    db_close(db);
    assert_false(file_exists(formatted("%s-wal", path)));
}

static void assert_refused_untouched(const char *path, const char *text)
{
    size_t before_length, after_length;
    const char *before = read_whole(path, &before_length);
    database *db;
    for (db_access access = DB_READ; access <= DB_CREATE; access++)
        assert_refused(db_open(path, access, &db, &said), path, text);
    const char *after = read_whole(path, &after_length);
    assert_int_equal(after_length, before_length);
    assert_memory_equal(after, before, before_length);
    assert_false(file_exists(formatted("%s-shm", path)));
}

TEST(a_foreign_or_newer_file_is_refused_untouched)
{
    study_record record;
    database *db;
    write_text("notes.txt", "not a database");
    assert_refused_untouched("notes.txt", "--db");
    run_sql("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE study (x); PRAGMA user_version = 1");
    assert_refused_untouched("other.db", "--db");
    db_close(open_with_study("newer.db", &record));
    run_sql("newer.db", formatted("PRAGMA user_version = %d", DB_SCHEMA_VERSION + 1));
    assert_refused_untouched("newer.db", formatted("version %d", DB_SCHEMA_VERSION + 1));
    assert_refused(db_open("absent.db", DB_WRITE, &db, &said), "absent.db");
    assert_false(file_exists("absent.db"));
    require(mkfifo("pipe", 0600) == 0);
    assert_refused(db_open("pipe", DB_READ, &db, &said), "pipe: ");
}

TEST(a_study_has_one_writer_and_studies_do_not_block_each_other)
{
    study_record first, second;
    database *one = open_with_study("trials.db", &first), *other = open_with_study("trials.db", &second);
    assert_int_equal(second.id, first.id + 1);
    assert_says(db_claim_study(other, first.id, &said), STATUS_FAILED, "trials.db", "study 1");
    db_close(one);
    assert_ok(db_claim_study(other, first.id, &said));
    db_close(other);
}

TEST(a_reader_in_mid_transaction_does_not_hold_up_the_writer)
{
    study_record record;
    database *db = open_with_study("trials.db", &record);
    sqlite3 *reader;
    assert_int_equal(sqlite3_open("trials.db", &reader), SQLITE_OK);
    assert_int_equal(sqlite3_exec(reader, "BEGIN; SELECT * FROM study", NULL, NULL, NULL), SQLITE_OK);
    assert_ok(db_start_trial(db, record.id, 0, "a", &said));
    assert_int_equal(sqlite3_close(reader), SQLITE_OK);
    db_close(db);
}

TEST(a_lower_total_drops_only_unfinished_trials)
{
    study_record record;
    database *db = open_with_study("trials.db", &record);
    message trials = {""};
    for (int number = 0; number < 4; number++)
        assert_ok(db_start_trial(db, record.id, number, formatted("s%d", number), &said));
    assert_ok(db_finish_trial(db, record.id, &(trial_record){3, NULL, 1, "m", -0.5, 0}, &said));
    assert_ok(db_finish_study(db, record.id, "{}", &said));
    assert_ok(db_reopen_study(db, record.id, 1, &said));
    assert_ok(db_read_trials(db, record.id, 0, 99, describe_trial, &trials, &said));
    assert_string_equal(trials.text, "0:s0:-:nan 3:s3:m:-0.5 ");
    assert_ok(db_find_study(db, record.id, &test_memory, &record, &said));
    assert_null(record.result);
    db_close(db);
}

TEST(evaluations_of_other_versions_engines_and_phases_are_kept_apart)
{
    study_record record;
    database *db = open_with_study("trials.db", &record);
    int64_t candidate, again;
    assert_ok(db_candidate(db, record.id, "s", &candidate, &said));
    assert_ok(db_candidate(db, record.id, "s", &again, &said));
    assert_int_equal(candidate, again);
    const evaluation_key keys[] = {{candidate, 1, "fluid", 1, 0},
                                   {candidate, 2, "fluid", 1, 0},
                                   {candidate, 1, "fluid", 1, 0.01},
                                   {candidate, 1, "packet", 1, 0},
                                   {candidate, 1, "packet", 0.1, 0}};
    for (int i = 0; i < COUNT_OF(keys); i++)
        assert_ok(
            db_add_evaluations(db, &keys[i], &(evaluation_record){0, 5, formatted("o%d", i)}, 1, &said));
    for (int i = 0; i < COUNT_OF(keys); i++) {
        message found = {""};
        assert_ok(db_read_evaluations(db, &keys[i], describe_evaluation, &found, &said));
        assert_string_equal(found.text, formatted("0:5:o%d ", i));
    }
    db_close(db);
}

TEST(a_study_is_added_with_its_warm_starts_or_not_at_all)
{
    study_record record;
    database *db = open_with_study("trials.db", &record);
    warm_start given[] = {{1, "{\"kmin\": 2}"}, {99, "{}"}};
    warm_starts found, starts = {.items = given, .count = COUNT_OF(given)};
    int64_t newest;
    assert_int_not_equal(db_add_study(db, &record, NULL, 0, &starts, &said),
                         STATUS_OK); /* there is no study 99 */
    assert_ok(db_study_before(db, INT64_MAX, &newest, &said));
    assert_int_equal(newest, 1);

    given[1].source = 1;
    assert_ok(db_add_study(db, &record, NULL, 0, &starts, &said));
    assert_ok(db_read_warm_starts(db, record.id, &test_memory, &found, &said));
    require(found.count == 2);
    assert_string_equal(found.items[0].settings, given[0].settings);
    assert_int_equal(found.items[1].source, 1);
    assert_ok(db_read_warm_starts(db, 1, &test_memory, &found, &said));
    assert_int_equal(found.count, 0);
    db_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_study_comes_back_whole_whatever_its_names),
        IN_SCRATCH(a_foreign_or_newer_file_is_refused_untouched),
        IN_SCRATCH(a_study_has_one_writer_and_studies_do_not_block_each_other),
        IN_SCRATCH(a_reader_in_mid_transaction_does_not_hold_up_the_writer),
        IN_SCRATCH(a_study_is_added_with_its_warm_starts_or_not_at_all),
        IN_SCRATCH(a_lower_total_drops_only_unfinished_trials),
        IN_SCRATCH(evaluations_of_other_versions_engines_and_phases_are_kept_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
