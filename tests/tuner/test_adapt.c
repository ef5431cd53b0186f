#include "common/random.h"
#include "tests/support/program.h"
#include "tests/support/sql.h"

#include "tuner/adapt/adviser.h"

#include <sqlite3.h>

/* Each piece costs the host 200 us, so a fast link wants few of them. A slow one wants many, for its pushes
 * and pulls to overlap. */
static void train(const char *more)
{
    write_text(
        "job.yaml",
        formatted(
            "fabric: {servers: 3, link: 100Gbps}\n"
            "workload: {layers: [{bytes: 8MB, forward: 50us, backward: 50us}], framework: bytescheduler, sync: parameter-server, piece_overhead: 200us, iterations: 1}\n"
            "settings: {preset: pfc-only, partition: 8MB, credit: 16MB}\ntune: {ranges: {partition: [250KB, 8MB], credit: [8MB, 16MB]}}\n"
            "adapt: {bandwidth: [10Gbps, 100Gbps], compute_speed: 1, %s}\n",
            more));
    assert_between(number_at(json_of("adapt train job.yaml --trials 240"), "held_out_error"), 0, 0.02);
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
    train("change_cost: 1ms");
    write_text("trace.csv", "iterations,bandwidth,noise\n4000,90Gbps,3%\n600,12Gbps,\n3000,70Gbps,\n");
    json_t *result = json_of("adapt replay trace.csv --seeds 1");
    for (int p = 0; p < 3; p++)
        assert_between(number_at(result, formatted("phases.%d.over_best", p)), 0, 0.03);
    assert_true(number_at(result, "phases.0.best.partition") >
                2 * number_at(result, "phases.1.best.partition"));
    assert_between(number_at(result, "gain_over_best_fixed"), 0.02, 0.5);
    assert_contains(output_of("adapt replay trace.csv --seeds 1"), "against the best fixed schedule");

    write_text("trace.csv", "iterations,bandwidth,noise\n1000,30Gbps,10%\n");
    assert_between(number_at(json_of("adapt replay trace.csv --seeds 1"), "changes"), 1, 2);
    write_text("trace.csv", "iterations,bandwidth\n10,400Gbps\n");
    assert_exits("adapt replay trace.csv", 2, "trace.csv:2: bandwidth: expected 100Mbps to 100Gbps");
}

TEST(training_goes_on_from_its_stored_trials)
{
    train("change_cost: 1ms");
    const char *const weights = "SELECT max(model) FROM predictor";
    const char *whole = sql_text("rocetune.db", weights);
    run_sql("rocetune.db",
            "UPDATE predictor SET model = NULL; DELETE FROM predictor_trial WHERE number >= 100");
    assert_exactly(number_at(json_of("adapt train job.yaml --trials 240"), "predictor"), 1);
    assert_string_equal(sql_text("rocetune.db", weights), whole);

    /* A time that no simulation gave shows that the stored ones are used. */
    run_sql(
        "rocetune.db",
        "UPDATE predictor SET model = NULL; UPDATE predictor_trial SET iteration_time_us = 7 WHERE number = 3");
    (void)json_of("adapt train job.yaml --trials 240");
    assert_string_not_equal(sql_text("rocetune.db", weights), whole);

    run_sql("rocetune.db", "UPDATE predictor SET model = NULL");
    train("change_cost: 2ms");
    assert_string_equal(sql_text("rocetune.db", "SELECT max(id) FROM predictor"), "2");
}

TEST(training_does_not_depend_on_the_threads)
{
    train("change_cost: 1ms");
    assert_exactly(number_at(json_of("adapt train job.yaml --trials 240 --jobs 4"), "held_out_error"),
                   number_at(json_of("adapt train job.yaml --trials 240 --jobs 1"), "held_out_error"));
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
    train("change_cost: 1ms");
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
    static const char *const complaints[] = {"line 3 is skipped: not valid JSON",
                                             "did you mean 'bandwidth_gbps'",
                                             "line 5 is skipped: workers: expected a whole",
                                             "line 6 is skipped: expected an object",
                                             "line 7 is skipped: it is longer",
                                             "line 8 is skipped: expected both",
                                             "line 9 is skipped: workers"};
    for (int i = 0; i < COUNT_OF(complaints); i++)
        assert_contains(run.err, complaints[i]);
}

static answer first_answer(predictor *model, double threshold, double change_cost_s)
{
    model->model.adapting.threshold = threshold;
    model->model.adapting.change_cost_s = change_cost_s;
    adviser follower = adviser_open(model);
    return adviser_hear(&follower, &(job_report){.found.bandwidth_bps = 10e9});
}

TEST(a_change_must_pass_the_threshold_repay_its_cost_and_prove_itself)
{
    train("horizon: 100");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    /* At 10 Gb/s whole tensors take 26 ms, and small pieces about 14: 1.2 s saved in 100 iterations. */
    assert_int_equal(first_answer(&model, 0.6, 0).reason, ADVICE_UNDER_THRESHOLD);
    assert_int_equal(first_answer(&model, 0.02, 1.5).reason, ADVICE_NOT_REPAID);
    const answer taken = first_answer(&model, 0.02, 0.01);
    assert_int_equal(taken.reason, ADVICE_CHANGE);

    /* In this job, pieces under 3 MB take three times as long as the predictor thinks. */
    adviser follower = adviser_open(&model);
    job_report heard = {.found = {10e9, 1, 2}};
    answer given = {.next = follower.used};
    for (int report = 0; report < 150; report++) {
        double point[PREDICTOR_DIMENSIONS];
        (void)predictor_locate(&model, &heard.found, given.next, point);
        heard.iteration_time_us =
            exp(predictor_log_us(&model, point)) * (given.next.partition_bytes < 3e6 ? 3 : 1);
        given = adviser_hear(&follower, &heard);
        assert_true(report < 100 || given.next.partition_bytes >= 3e6);
    }
    assert_near(given.predicted_us, heard.iteration_time_us, 0.02);

    follower = adviser_open(&model);
    heard.iteration_time_us = 0;
    const answer unbiased = adviser_hear(&follower, &heard);
    follower = adviser_open(&model);
    heard.iteration_time_us = 20 * unbiased.predicted_us; /* as a first iteration may be */
    assert_exactly(adviser_hear(&follower, &heard).predicted_us, unbiased.predicted_us);
    predictor_release(&model);
}

/* Fits a net to a plane over the coordinates of the schedule. */
static void fit_plane(perceptron *net, double at_origin, double per_partition, double per_pieces)
{
    enum { COUNT = 300 };
    double points[COUNT][PREDICTOR_DIMENSIONS], values[COUNT];
    random_stream random = random_open(1, 0);
    for (int i = 0; i < COUNT; i++) {
        for (int d = 0; d < PREDICTOR_DIMENSIONS; d++)
            points[i][d] = random_unit(&random);
        values[i] = at_origin + per_partition * points[i][AT_PARTITION] + per_pieces * points[i][AT_PIECES];
    }
    net->member_count = 1;
    assert_ok(perceptron_fit(net, 0, &(perceptron_data){COUNT, points[0], values}, 1, &said));
}

TEST(a_change_prefers_more_credit_and_a_small_spread)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    assert_int_equal(model.spread.member_count, 1);

    /* Small pieces are the fastest, and less credit is faster by a hair. */
    fit_plane(&model.net, 0, 0.3, 0.01);
    model.spread.member_count = 0;
    const answer bold = first_answer(&model, 0.02, 0);
    assert_exactly(bold.next.partition_bytes, 250e3);
    assert_exactly(bold.next.credit_bytes, 16e6);

    /* Their trials scatter by more than they gain, but the change must still pass the threshold. */
    fit_plane(&model.spread, 0.5 * PREDICTOR_SPREAD_GAIN, -0.5 * PREDICTOR_SPREAD_GAIN, 0);
    const answer wary = first_answer(&model, 0.1, 0);
    assert_int_equal(wary.reason, ADVICE_CHANGE);
    assert_between(wary.next.partition_bytes, 1e6, 2e6);
    assert_between(wary.gain, 0.1, bold.gain);
    predictor_release(&model);
}

TEST(a_predictor_stored_without_a_spread_still_serves)
{
    train("change_cost: 1ms");
    sqlite3 *db;
    assert_int_equal(sqlite3_open("rocetune.db", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "UPDATE predictor SET model = json_remove(model, '$.spread_weights')",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
    assert_between(number_at(answer_at(serve("{\"bandwidth_gbps\": 10}").out, 0), "partition"), 250e3, 1e6);
}

TEST(conditions_that_come_with_another_worker_count_are_believed_at_once)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    adviser follower = adviser_open(&model);
    for (int report = 0; report < 20; report++)
        (void)adviser_hear(&follower, &(job_report){.found = {100e9, 1, 1}});
    assert_int_equal(adviser_hear(&follower, &(job_report){.found = {10e9, 1.2, 2}}).reason, ADVICE_CHANGE);
    assert_near(follower.compute_speed.value, 1.2, 1e-9);
    predictor_release(&model);
}

/* Every report is off by a normal share with this deviation. */
static int changes_in_steady_noise(const predictor *model, double noise, uint64_t seed)
{
    random_stream random = random_open(seed, 0);
    adviser follower = adviser_open(model);
    const conditions steady = {30e9, 1, 2};
    int changes = 0;
    for (int report = 0; report < 500; report++) {
        double point[PREDICTOR_DIMENSIONS];
        (void)predictor_locate(model, &steady, follower.used, point);
        job_report heard = {.found = steady};
        heard.found.bandwidth_bps *= exp(noise * random_normal(&random));
        heard.iteration_time_us = exp(predictor_log_us(model, point) + noise * random_normal(&random));
        changes += adviser_hear(&follower, &heard).reason == ADVICE_CHANGE;
    }
    return changes;
}

TEST(heavy_noise_is_taken_neither_for_new_phases_nor_for_a_slow_setting)
{
    train("change_cost: 1ms");
    predictor model = {0};
    assert_ok(predictor_open(&model, "rocetune.db", 0, &said));
    enum { SEEDS = 10 };
    int changes = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        changes += changes_in_steady_noise(&model, 0.2, seed);
    assert_between(changes, SEEDS, 3 * SEEDS);
    predictor_release(&model);
}

TEST(adapt_says_what_it_needs)
{
    assert_exits("adapt", 2, "'rocetune adapt train', 'rocetune adapt serve'");
    assert_exits("adapt trian x", 2, "did you mean 'adapt train'");
    assert_contains(output_of("adapt --help"), "rocetune adapt replay TRACE");
    assert_exits("adapt train " SOURCE_FOLDER "/examples/incast.yaml", 2, "framework: bytescheduler");
    assert_false(file_exists("rocetune.db"));
    (void)output_of("tune " SOURCE_FOLDER "/examples/incast.yaml --trials 2");
    assert_exits("adapt serve", 2, "holds no predictor");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_replay_follows_the_phases_and_holds_still_in_noise),
        WITH_PROGRAM(training_goes_on_from_its_stored_trials),
        WITH_PROGRAM(training_does_not_depend_on_the_threads),
        WITH_PROGRAM(inspect_reads_every_cell_of_a_trace),
        WITH_PROGRAM(serve_answers_each_good_line_and_reports_each_bad_one),
        WITH_PROGRAM(a_change_must_pass_the_threshold_repay_its_cost_and_prove_itself),
        WITH_PROGRAM(a_change_prefers_more_credit_and_a_small_spread),
        WITH_PROGRAM(a_predictor_stored_without_a_spread_still_serves),
        WITH_PROGRAM(conditions_that_come_with_another_worker_count_are_believed_at_once),
        WITH_PROGRAM(heavy_noise_is_taken_neither_for_new_phases_nor_for_a_slow_setting),
        WITH_PROGRAM(adapt_says_what_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
