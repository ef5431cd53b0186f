/* tests/databases has a file of each schema version, written by the program of that time. Each holds a
 * finished study that says change, one that was not confirmed, and one that was interrupted. */
#include "db/database.h"
#include "db/schema.h"
#include "tests/support/program.h"

#include <sqlite3.h>

static void unpack(int version)
{
    const char *packed = formatted(SOURCE_FOLDER "/tests/databases/version-%d.db.gz", version);
    assert_int_equal(
        wait_for(start_process(WORDS("sh", "-c", "gzip -dc \"$0\" >rocetune.db", packed), 0)).exit_code, 0);
}

static int number_from(const char *query)
{
    sqlite3 *connection;
    sqlite3_stmt *statement;
    require(sqlite3_open("rocetune.db", &connection) == SQLITE_OK &&
            sqlite3_prepare_v2(connection, query, -1, &statement, NULL) == SQLITE_OK &&
            sqlite3_step(statement) == SQLITE_ROW);
    const int number = sqlite3_column_int(statement, 0);
    require(sqlite3_finalize(statement) == SQLITE_OK && sqlite3_close(connection) == SQLITE_OK);
    return number;
}

TEST(every_version_is_reported_without_being_changed)
{
    for (int version = 1; version <= DB_SCHEMA_VERSION; version++) {
        unpack(version);
        assert_near(number_at(json_of("report --study 1"), "gain.mean"), 0.1279, 1e-3);
        assert_string_equal(text_at(json_of("report --study 1"), "verdict"), "change");
        for (int study = 1; study <= 3; study++) {
            const char *line = formatted("report --study %d", study);
            assert_shows(output_of(line), text_at(json_of(line), "reason"));
        }
        assert_true(json_is_false(at(json_of("report"), "finished")));
        assert_int_equal(json_array_size(json_of("trials --study 1")), 8);
        assert_contains(output_of("export --study 1 --format nvue"), "min-threshold");
        for (int study = 1; study <= 3; study++) {
            (void)output_of(formatted("report --study %d --html page.html", study));
            assert_names(read_whole("page.html", NULL), "<svg", "id=\"trade-offs\"", "</html>");
        }
        assert_exits("export --study 3 --trial 1 --format nvue", 2, "rocetune confirm --trial 1");
        assert_exits("export --study 1 --trial 999 --format nvue", 2, "trial 999");
        write_text("hosts.yaml", "hosts: {command: 'false', names: gpu01, nics: eth0}\n");
        assert_string_equal(text_at(json_of("rollback --inventory hosts.yaml"), "hosts.0.state"),
                            "nothing to do");
        assert_exits("export --study 1 --measured --format json", 2, "study 1", "--run");
        assert_exits("resume --study 9", 2, "study 9");
        assert_exits("confirm --study 1 --trial 999", 2, "trial 999");
        assert_int_equal(number_from("PRAGMA user_version"), version);
    }
}

TEST(every_version_is_resumed_and_loses_nothing)
{
    for (int version = 1; version <= DB_SCHEMA_VERSION; version++) {
        unpack(version);
        const char *count = formatted("SELECT count(*) FROM evaluation WHERE rowid <= %d",
                                      number_from("SELECT max(rowid) FROM evaluation"));
        const int simulations = number_from(count);
        const char *advice = output_of("report --study 1 --json");
        assert_true(json_is_true(at(json_of("resume --trials 44"), "finished")));
        assert_true(number_from("SELECT count(*) FROM evaluation WHERE tolerance IS NOT NULL") > 0);
        assert_exactly(number_at(json_of("resume --study 2 --trials 6"), "trials"), 6);
        assert_true(json_is_true(at(json_of("confirm --study 1 --trial 3"), "confirmed")));
        assert_int_equal(number_from("PRAGMA user_version"), DB_SCHEMA_VERSION);
        assert_int_equal(number_from("SELECT count(*) FROM experiment, measurement, loan"), 0);
        assert_int_equal(number_from(count), simulations);
        assert_string_equal(output_of("report --study 1 --json"), advice);
    }
}

TEST(version_2_keeps_its_predictor_and_its_confirmation)
{
    unpack(2);
    write_text("trace.csv", "iterations,bandwidth\n5,50Gbps\n");
    assert_true(number_at(json_of("adapt replay trace.csv"), "iteration_time_us") > 0);
    assert_contains(output_of("export --study 1 --trial 2 --format nvue"), "trial 2");
}

TEST(a_study_of_an_older_model_is_named_as_such)
{
    unpack(1);
    assert_exactly(number_at(json_of("report"), "model_version"), 1);
    assert_contains(rocetune("resume --study 2 --trials 6").err, "rocetune 0.1.0");
    (void)output_of("report --study 2 --html page.html");
    assert_names(read_whole("page.html", NULL), "rocetune 0.1.0", "resumed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(every_version_is_reported_without_being_changed),
        WITH_PROGRAM(every_version_is_resumed_and_loses_nothing),
        WITH_PROGRAM(version_2_keeps_its_predictor_and_its_confirmation),
        WITH_PROGRAM(a_study_of_an_older_model_is_named_as_such),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
