/* How two samples of jobs together compare. */
#include "tests/support/jobs.h"
#include "tuner/samples/comparison.h"

#define LAYER "layers: [{bytes: 1MB, forward: 1ms, backward: 1ms}], framework: bytescheduler"
#define SHARED                                                               \
    STAR_FABRIC "workload: {together: [{name: ring, servers: [0, 1], " LAYER \
                "}, {name: ps, servers: [2, 3], weight: 3, " LAYER "}]}\n"

static comparison compare_times(const char *limits, double ring_share, double ps_share)
{
    evaluation *runs = ARENA_NEW(&test_memory, evaluation, 2);
    require(runs);
    assert_ok(load_text(formatted(SHARED "tune: {limits: {%s}}\n", limits)));
    for (int i = 0; i < 2; i++) {
        runs[i].measured.of[METRIC_ITERATION_TIME] = 1;
        runs[i].members[0].measured.of[METRIC_ITERATION_TIME] = 100 * (i ? ring_share : 1);
        runs[i].members[1].measured.of[METRIC_ITERATION_TIME] = 5000 * (i ? ps_share : 1);
    }
    return sample_compare(&loaded, &(sample){.jobs = {0, 1}, .seed_count = 1, .runs = runs},
                          &(sample){.jobs = {0, 1}, .seed_count = 1, .runs = runs + 1});
}

TEST(the_goal_is_weighted_and_no_job_pays_for_the_others)
{
    comparison found = compare_times("", 1.009, 0.8);
    assert_near(found.gain.mean, 1 - (1.009 + 3 * 0.8) / 4, 1e-9);
    assert_true(keeps_limits(&found));
    found = compare_times("", 1.011, 0.8);
    assert_false(keeps_limits(&found));
    assert_string_equal(found.tightest.harmed, "ring");
    found = compare_times("harm: 5%", 1.04, 0.8);
    assert_true(keeps_limits(&found));
    found = compare_times("harm: none", 1.5, 0.8);
    assert_true(keeps_limits(&found));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(the_goal_is_weighted_and_no_job_pays_for_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
