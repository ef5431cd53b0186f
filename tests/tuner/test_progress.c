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

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_budget_too_small_for_packets_is_named_before_the_trials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
