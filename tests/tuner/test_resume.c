/* However a study is broken off, it loses no finished trial and ends as an unbroken one does. */
#include "search/search.h"
#include "tests/support/program.h"
#include "tests/support/sql.h"

#include <signal.h>
#include <unistd.h>

/* Small, but with packets at every stage and a guard of each kind. */
static void write_scenario(void)
{
    write_incast(4, "300KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD
               "settings: {kmin: 20KB}\n"
               "tune: {vary: [ecn, rpg_time_reset, rpg_ai_rate], seeds: 2, confirm: 200MB,"
               " guards: [short-messages, open-facts]}\n");
}

static void assert_same_study(const char *db_path, const char *other_path)
{
    assert_string_equal(output_of(formatted("trials --json --db %s", db_path)),
                        output_of(formatted("trials --json --db %s", other_path)));
    assert_string_equal(output_of(formatted("report --json --db %s", db_path)),
                        output_of(formatted("report --json --db %s", other_path)));
}

static int finished_trials(const char *db_path)
{
    const finished run = rocetune(formatted("trials --csv --db %s", db_path));
    int count = 0;
    for (const char *found = run.out; (found = strstr(found, ",complete,")) != NULL; found++)
        count++;
    return count;
}

/* Reading all the while. Returns how many it saw. */
static int wait_for_trials(child running, const char *db_path, int count)
{
    int seen;
    while ((seen = finished_trials(db_path)) < count)
        require(is_running(running));
    return seen;
}

TEST(thirty_trials_and_thirty_more_equal_sixty_with_every_optimiser)
{
    for (int m = 0; search_names[m]; m++) {
        const char *name = search_names[m];
        write_scenario();
        (void)output_of(
            formatted("tune scenario.yaml --search %s --db whole-%s --trials 60 --jobs 1", name, name));
        (void)output_of(
            formatted("tune scenario.yaml --search %s --db parts-%s --trials 30 --jobs 3", name, name));
        require(unlink("scenario.yaml") == 0 && unlink("flows.csv") == 0); /* the database is enough */
        (void)output_of(formatted("resume --db parts-%s --trials 60 --jobs 2", name));
        assert_same_study(formatted("whole-%s", name), formatted("parts-%s", name));
        json_t *result = json_of(formatted("report --db parts-%s", name));
        assert_exactly(number_at(result, "trials"), 60);
        assert_true(json_is_true(at(result, "confirmation.heat_on_packets")));
    }
}

TEST(a_lower_total_advises_as_a_shorter_study_would_and_keeps_the_rest)
{
    write_scenario();
    const char *shorter = output_of("tune scenario.yaml --db short.db --trials 21 --json");
    (void)output_of("tune scenario.yaml --trials 50");
    assert_string_equal(output_of("resume --trials 21 --json"), shorter);
    assert_int_equal(finished_trials("rocetune.db"), 50);
}

TEST(signals_lose_no_finished_trial)
{
    static const int signals[] = {SIGKILL, SIGINT, SIGKILL, SIGTERM};
    write_scenario();
    int seen = 0;
    for (int i = 0; i < COUNT_OF(signals); i++) {
        const child running = start_rocetune(i == 0 ? "tune scenario.yaml --trials 100000" : "resume", 0);
        seen = wait_for_trials(running, "rocetune.db", seen + 15);
        require(kill(running.id, signals[i]) == 0);
        const finished run = wait_for(running);
        assert_int_equal(run.exit_code, signals[i] == SIGKILL ? 128 + SIGKILL : 130);
        assert_contains(run.err, signals[i] == SIGKILL ? "" : "rocetune resume");
        assert_between(finished_trials("rocetune.db"), seen, INFINITY);
    }
    const int total = finished_trials("rocetune.db") + 10;
    (void)output_of(formatted("resume --trials %d", total));
    (void)output_of(formatted("tune scenario.yaml --db whole.db --trials %d", total));
    assert_same_study("rocetune.db", "whole.db");
}

/* The file can grow a little further each time, so the failure sweeps through every stage. */
TEST(a_full_disk_loses_no_finished_trial)
{
    write_scenario();
    (void)output_of("tune scenario.yaml --db whole.db --trials 52");
    (void)output_of("tune scenario.yaml --trials 2");
    int failures = 0, kept = 2;
    for (long limit_bytes = 40000;; limit_bytes += 30000, failures++) {
        const finished run = wait_for(start_rocetune("resume --trials 52", limit_bytes));
        if (run.exit_code == 0)
            break;
        assert_int_equal(run.exit_code, 1);
        assert_contains(run.err, "rocetune.db: ");
        assert_between(finished_trials("rocetune.db"), kept, 52);
        kept = finished_trials("rocetune.db");
    }
    assert_true(failures >= 5);
    assert_same_study("rocetune.db", "whole.db");
}

/* As a kill would leave it: with its starts, and only so many trials. What they came from is spoilt
 * meanwhile. */
TEST(a_warm_study_goes_on_from_any_trial_without_its_sources)
{
    write_scenario();
    (void)output_of("tune scenario.yaml --trials 20 --no-guards");
    write_incast(3, "400KB");
    require(shell("cp rocetune.db whole.db; cp scenario.yaml next.yaml").exit_code == 0);
    assert_true(
        has_note(json_of("tune next.yaml --db whole.db --warm-start --trials 16 --no-guards"), "warm-start"));
    for (int kept = 0; kept <= 6; kept += 3) {
        require(shell("cp whole.db parts.db").exit_code == 0);
        run_sql("parts.db",
                formatted("DELETE FROM trial WHERE study = 1 OR number >= %d; DELETE FROM evaluation;"
                          "UPDATE study SET result = NULL",
                          kept));
        (void)output_of("resume --db parts.db");
        assert_same_study("parts.db", "whole.db");
    }
}

TEST(during_a_run_readers_are_served_and_a_second_writer_is_told)
{
    write_scenario();
    const child running = start_rocetune("tune scenario.yaml --trials 100000 --jobs 1", 0);
    (void)wait_for_trials(running, "rocetune.db", 5);
    assert_exits("resume --trials 9", 1, "rocetune.db", "study 1");
    json_t *so_far = json_of("report");
    assert_true(json_is_false(at(so_far, "finished")));
    assert_string_equal(text_at(so_far, "verdict"), "keep");
    assert_true(number_at(so_far, "current.metrics.iteration_time_us") > 0);
    assert_names(output_of("report"), " 100000 ");
    assert_exactly(number_at(json_of("tune scenario.yaml --trials 4"), "study"), 2);
    assert_true(is_running(running));
}

TEST(results_of_another_model_version_are_simulated_again)
{
    write_scenario();
    (void)output_of("tune scenario.yaml --db whole.db --trials 30");
    (void)output_of("tune scenario.yaml --trials 20");
    run_sql("rocetune.db",
            "UPDATE evaluation SET model_version = -1, outcome = json_set(outcome, '$.iteration_time_us', 1);"
            "UPDATE trial SET model_version = -1, objective = 7");
    (void)output_of("resume --trials 30");
    assert_same_study("rocetune.db", "whole.db");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(thirty_trials_and_thirty_more_equal_sixty_with_every_optimiser),
        WITH_PROGRAM(a_lower_total_advises_as_a_shorter_study_would_and_keeps_the_rest),
        WITH_PROGRAM(signals_lose_no_finished_trial),
        WITH_PROGRAM(a_full_disk_loses_no_finished_trial),
        WITH_PROGRAM(a_warm_study_goes_on_from_any_trial_without_its_sources),
        WITH_PROGRAM(during_a_run_readers_are_served_and_a_second_writer_is_told),
        WITH_PROGRAM(results_of_another_model_version_are_simulated_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
