/* What is known of long work before it ends. */
#include "tests/support/program.h"
#include "tuner/tuning/new_study.h"
#include "tuner/tuning/run.h"

TEST(a_budget_too_small_for_packets_is_named_before_the_trials)
{
    write_incast(2, "200KB");
    write_text("small.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [kmin], confirm: 1KB, guards: none}\n");
    write_text("ample.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [kmin], guards: none}\n");
    assert_contains(rocetune("tune small.yaml --trials 2").err, "tune.confirm");
    assert_null(strstr(rocetune("tune ample.yaml --trials 2").err, "tune.confirm"));
}

TEST(a_warm_start_that_finds_nothing_says_so)
{
    write_incast(2, "200KB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [kmin], confirm: 0, guards: none}\n");
    const finished run = rocetune("tune scenario.yaml --trials 2 --warm-start");
    assert_int_equal(run.exit_code, 0);
    assert_names(run.err, "warm start", "rocetune.db");
    assert_null(strstr(rocetune("tune scenario.yaml --trials 2").err, "warm start"));
}

static double most_left_s;

static void hear(const char *activity, double seconds_left)
{
    (void)activity;
    most_left_s = fmax(most_left_s, seconds_left);
}

TEST(a_study_tells_its_time_left_while_it_weighs_the_causes_of_delay)
{
    const worker_pool workers = pool_of_threads(1);
    study subject = {0};
    write_incast(4, "1MB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {confirm: 0, guards: none}\n");
    assert_ok(
        study_create(&subject, "trials.db", &(study_request){"scenario.yaml", .trial_count = 1}, &said));
    study_run run = run_of_study(&subject);
    run.stages.bench.workers = &workers;
    run.stages.on_time_left = hear;
    assert_ok(run_trials(&run, &said));
    assert_true(most_left_s > 0);
    study_release(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_budget_too_small_for_packets_is_named_before_the_trials),
        WITH_PROGRAM(a_warm_start_that_finds_nothing_says_so),
        WITH_PROGRAM(a_study_tells_its_time_left_while_it_weighs_the_causes_of_delay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
