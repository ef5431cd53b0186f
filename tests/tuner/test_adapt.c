#include "tests/support/adapting.h"
#include "tests/support/program.h"
#include "tests/support/sql.h"

/* Enough for what does not depend on how well the predictor fits. */
#define TRAIN_BRIEFLY "adapt train job.yaml --trials 40"

/* Only the first test that needs it trains. The others get a copy of its database. */
static void have_good_predictor(void)
{
    static char stored[1 << 20];
    static size_t stored_bytes;
    write_adapting_job("change_cost: 1ms");
    if (stored_bytes > 0) {
        write_bytes("rocetune.db", stored, stored_bytes);
        return;
    }
    assert_between(number_at(json_of("adapt train job.yaml --trials 240"), "held_out_error"), 0, 0.02);
    size_t length;
    const char *bytes = read_whole("rocetune.db", &length);
    require(length <= sizeof stored && !file_exists("rocetune.db-wal"));
    memcpy(stored, bytes, length);
    stored_bytes = length;
}

static void train_briefly(const char *more)
{
    write_adapting_job(more);
    (void)output_of(TRAIN_BRIEFLY);
}

static finished serve(const char *lines)
{
    write_text("lines", lines);
    return wait_for(start_process(WORDS("sh", "-c", "exec \"$0\" adapt serve <lines", program_path), 0));
}

static json_t *answer_at(const char *output, int index)
{
    char *rest = formatted("%s", output), *line = NULL;
    for (int i = 0; i <= index; i++)
        line = strsep(&rest, "\n");
    require(line);
    return parsed(line);
}

TEST(a_replay_follows_the_phases_and_holds_still_in_noise)
{
    have_good_predictor();
    write_text("trace.csv", "iterations,bandwidth,noise\n4000,90Gbps,3%\n600,12Gbps,\n3000,70Gbps,\n");
    json_t *result = json_of("adapt replay trace.csv --seeds 1");
    for (int p = 0; p < 3; p++)
        assert_between(number_at(result, formatted("phases.%d.over_best", p)), 0, 0.03);
    assert_true(number_at(result, "phases.0.best.partition") >
                2 * number_at(result, "phases.1.best.partition"));
    assert_between(number_at(result, "gain_over_best_fixed"), 0.02, 0.5);
    assert_names(output_of("adapt replay trace.csv --seeds 1"),
                 formatted("%+.2f%%", -100 * number_at(result, "gain_over_best_fixed")),
                 formatted("%+.2f%%", -100 * number_at(result, "gain_over_current")));

    write_text("trace.csv", "iterations,bandwidth,noise\n1000,30Gbps,10%\n");
    assert_between(number_at(json_of("adapt replay trace.csv --seeds 1"), "changes"), 1, 2);
    write_text("trace.csv", "iterations,bandwidth\n10,400Gbps\n");
    assert_exits("adapt replay trace.csv", 2, "trace.csv:2", "bandwidth", "100Mbps", "100Gbps");
}

TEST(training_goes_on_from_its_stored_trials)
{
    train_briefly("change_cost: 1ms");
    const char *const weights = "SELECT max(model) FROM predictor";
    const char *whole = sql_text("rocetune.db", weights);
    run_sql("rocetune.db",
            "UPDATE predictor SET model = NULL; DELETE FROM predictor_trial WHERE number >= 17");
    assert_exactly(number_at(json_of(TRAIN_BRIEFLY), "predictor"), 1);
    assert_string_equal(sql_text("rocetune.db", weights), whole);

    /* A time that no simulation gave shows that the stored ones are used. */
    run_sql(
        "rocetune.db",
        "UPDATE predictor SET model = NULL; UPDATE predictor_trial SET iteration_time_us = 7 WHERE number = 3");
    (void)json_of(TRAIN_BRIEFLY);
    assert_string_not_equal(sql_text("rocetune.db", weights), whole);

    run_sql("rocetune.db", "UPDATE predictor SET model = NULL");
    train_briefly("change_cost: 2ms");
    assert_string_equal(sql_text("rocetune.db", "SELECT max(id) FROM predictor"), "2");
}

TEST(training_does_not_depend_on_the_threads)
{
    write_adapting_job("change_cost: 1ms");
    assert_exactly(number_at(json_of(TRAIN_BRIEFLY " --jobs 4"), "held_out_error"),
                   number_at(json_of(TRAIN_BRIEFLY " --jobs 1"), "held_out_error"));
}

TEST(inspect_reads_every_cell_of_a_trace)
{
    write_text("trace.csv", "iterations,bandwidth,workers\n10,800Gbps,500\n20,,\n");
    assert_exactly(number_at(json_of("inspect trace.csv"), "rows"), 2);
    write_text("trace.csv", "iterations,bandwidth,workers\n10,800Gbps,500\n20,fast,\n");
    assert_exits("inspect trace.csv", 2, "trace.csv:3: bandwidth");
    write_text("trace.csv", "iterations,bandwidth,workers\n10,800Gbps,0\n");
    assert_exits("inspect trace.csv", 2, "trace.csv:2: workers");
}

TEST(serve_answers_each_good_line_and_reports_each_bad_one)
{
    have_good_predictor();
    const finished run = serve(formatted(
        "\xEF\xBB\xBF{\"bandwidth_gbps\": 10, \"step\": 7, \"bandwidth_mbps\": 1e4}\r\n\n{oops\n{\"bandwith_gbps\": 10}\n{\"workers\": 2.5}\n[1]\n%70000s\n"
        "{\"credit\": 1}\n{\"workers\": \"two\"}\n{\"bandwidth_gbps\": 10}\n{\"bandwidth_gbps\": 1}\n{\"bandwidth_gbps\": 1}",
        "x"));
    assert_int_equal(run.exit_code, 0);
    assert_true(json_is_true(at(answer_at(run.out, 0), "change")));
    assert_between(number_at(answer_at(run.out, 0), "partition"), 250e3, 1e6);
    assert_exactly(number_at(answer_at(run.out, 1), "line"), 10);
    assert_string_equal(text_at(answer_at(run.out, 1), "reason"), "best-already");
    assert_true(json_is_true(at(answer_at(run.out, 3), "extrapolated")));
    static const char *const complaints[][2] = {
        {"line 3", "JSON"},  {"line 4", "'bandwidth_gbps'"}, {"line 5", "workers"}, {"line 6", "object"},
        {"line 7", "65536"}, {"line 8", "partition"},        {"line 9", "workers"}};
    char *rest = formatted("%s", run.err);
    for (int i = 0; i < COUNT_OF(complaints); i++) {
        require(rest);
        assert_names(strsep(&rest, "\n"), complaints[i][0], complaints[i][1]);
    }
}

TEST(a_predictor_stored_without_a_spread_still_serves)
{
    have_good_predictor();
    run_sql("rocetune.db", "UPDATE predictor SET model = json_remove(model, '$.spread_weights')");
    assert_between(number_at(answer_at(serve("{\"bandwidth_gbps\": 10}").out, 0), "partition"), 250e3, 1e6);
}

TEST(adapt_says_what_it_needs)
{
    assert_exits("adapt", 2, "adapt train", "adapt serve");
    assert_exits("adapt trian x", 2, "adapt train");
    assert_contains(output_of("adapt --help"), "rocetune adapt replay TRACE");
    assert_exits("adapt train " SOURCE_FOLDER "/examples/incast.yaml", 2, "framework: bytescheduler");
    assert_false(file_exists("rocetune.db"));
    write_incast(2, "10KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD);
    (void)output_of("tune scenario.yaml --trials 2");
    assert_exits("adapt serve", 2, "rocetune.db", "predictor");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_replay_follows_the_phases_and_holds_still_in_noise),
        WITH_PROGRAM(training_goes_on_from_its_stored_trials),
        WITH_PROGRAM(training_does_not_depend_on_the_threads),
        WITH_PROGRAM(inspect_reads_every_cell_of_a_trace),
        WITH_PROGRAM(serve_answers_each_good_line_and_reports_each_bad_one),
        WITH_PROGRAM(a_predictor_stored_without_a_spread_still_serves),
        WITH_PROGRAM(adapt_says_what_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
