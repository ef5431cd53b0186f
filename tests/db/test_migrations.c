/* The databases that each release wrote. */
#include "db/confirmations.h"
#include "db/experiments.h"
#include "db/schema.h"
#include "db/studies.h"
#include "db/trials.h"
#include "tests/support/scratch.h"

#include <zlib.h>

enum { MOST_BYTES = 8 << 20 };

static const char *unpack(int version)
{
    const char *path = formatted("version-%d.db", version);
    gzFile packed = gzopen(formatted("%s/tests/databases/%s.gz", SOURCE_FOLDER, path), "rb");
    char *bytes = ARENA_NEW(&test_memory, char, MOST_BYTES);
    require(packed && bytes);
    const int length = gzread(packed, bytes, MOST_BYTES);
    require(gzclose(packed) == Z_OK && length > 0 && length < MOST_BYTES);
    write_bytes(path, bytes, (size_t)length);
    return path;
}

static int64_t number_from(database *db, sql_query query)
{
    int64_t number = -1;
    assert_ok(sql_integer(db_sql(db), query, &number, &said));
    return number;
}

static status add_trial(const trial_record *record, void *text, message *why)
{
    (void)why;
    *(char **)text =
        formatted("%s%d %s %a\n", *(char **)text, record->number, record->settings, record->objective);
    return STATUS_OK;
}

/* It touches the tables and columns of every version. */
static const char *contents_of(const char *path, db_access access)
{
    database *db;
    study_record study;
    experiment_records experiments;
    const char *confirmed;
    assert_ok(db_open(path, access, &db, &said));
    assert_int_equal(number_from(db, PLAIN_SQL("PRAGMA user_version")), DB_SCHEMA_VERSION);
    assert_ok(db_find_study(db, 1, &test_memory, &study, &said));
    assert_ok(db_find_confirmation(db, 1, 0, &test_memory, &confirmed, &said));
    assert_ok(db_read_experiments(db, 1, &test_memory, &experiments, &said));
    const int64_t evaluations = number_from(db, PLAIN_SQL("SELECT count(*) FROM evaluation"));
    require(study.result && evaluations >= study.trial_count);
    char *text = formatted("%s %g %d %d %lld\n", study.created, study.tolerance, confirmed != NULL,
                           experiments.count, (long long)evaluations);
    assert_ok(db_read_trials(db, 1, 0, study.trial_count, add_trial, &text, &said));
    db_close(db);
    return text;
}

TEST(an_old_file_reads_as_if_migrated_and_stays_as_it_was)
{
    for (int version = 1; version <= DB_SCHEMA_VERSION; version++) {
        size_t length, later_length;
        const char *path = unpack(version), *bytes = read_whole(path, &length);
        const char *read = contents_of(path, DB_READ), *later_bytes = read_whole(path, &later_length);
        assert_int_equal(later_length, length);
        assert_memory_equal(later_bytes, bytes, length);
        assert_false(file_exists(formatted("%s-wal", path)) || file_exists(formatted("%s-shm", path)));
        assert_string_equal(contents_of(path, DB_WRITE), read);
        assert_string_equal(contents_of(path, DB_READ), read);
    }
}

TEST(a_write_to_the_copy_fails_and_is_not_just_lost)
{
    database *db;
    study_record study;
    assert_ok(db_open(unpack(1), DB_READ, &db, &said));
    assert_ok(db_find_study(db, 1, &test_memory, &study, &said));
    assert_true(isnan(study.tolerance) && !study.is_without_guards);
    assert_says(db_finish_study(db, 1, "{}", &said), STATUS_FAILED, "version-1.db");
    db_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_old_file_reads_as_if_migrated_and_stays_as_it_was),
        IN_SCRATCH(a_write_to_the_copy_fails_and_is_not_just_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
