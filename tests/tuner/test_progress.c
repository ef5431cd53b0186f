/* What is known of long work before it ends. */
#include "tests/support/program.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_budget_too_small_for_packets_is_named_before_the_trials),
        WITH_PROGRAM(a_warm_start_that_finds_nothing_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
