/* What is read from a benchmark's output. */
#include "tests/support/scratch.h"
#include "tuner/measuring/timing.h"

#define MEGATRON(step, ms)                   \
    " [2025-01-01 10:00:00] iteration " step \
    "/      10 | consumed samples: 512 | elapsed time per iteration (ms): " ms " | lm loss: 8.1E+00 |\n"
#define TITAN(step, tps)                                  \
    "[rank0]:[titan] - root - INFO - \x1B[31mstep: " step \
    "  \x1B[32mloss:  7.6  memory: 66.91GiB(37.51%)  \x1B[34mtps: " tps "  \x1B[36mtflops: 314.71\n"
#define NCCL_ROW(size, count, us) size " " count " float sum -1 " us " 1.00 1.00 0 " us " 1.00 1.00 0\n"

static timing timing_of(const char *out, const char *err)
{
    timing found;
    assert_ok(timing_read((shell_output){out, err}, &found, &said));
    return found;
}

static status read_only(const char *out)
{
    timing found;
    return timing_read((shell_output){out, ""}, &found, &said);
}

TEST(a_last_line_that_is_a_time_comes_before_all_else)
{
    assert_near(timing_of("warming up\n812.4ms\n", "done in 3s\n5s\n").time_s, 0.8124, 1e-12);
    assert_near(timing_of("50%\r100%\r\n  2 s \r\n\r\n", "").time_s, 2, 1e-12);
    assert_near(timing_of(MEGATRON("1", "9.0") MEGATRON("2", "7.0") "15us", "").time_s, 15e-6, 1e-12);
}

TEST(steps_are_averaged_without_the_first_fifth)
{
    assert_near(timing_of(MEGATRON("1", "9000.0") MEGATRON("2", "900.0") MEGATRON("3", "100.0")
                              MEGATRON("10", "120.0") "bye\n",
                          "")
                    .time_s,
                0.11, 1e-12);
    assert_near(
        timing_of("", TITAN(" 1", "90") TITAN(" 2", "10,000") TITAN(" 1", "91") TITAN(" 2", "2,500")).time_s,
        (1 / 1e4 + 1 / 2500.0) / 2, 1e-12);
    const timing lone = timing_of(MEGATRON("1", "9000.0"), "");
    assert_near(lone.time_s, 9, 1e-12);
    assert_string_not_equal(lone.form, timing_of(MEGATRON("1", "9.0") MEGATRON("2", "7.0"), "").form);
}

TEST(a_table_gives_the_geometric_mean_and_names_its_sizes)
{
    const timing whole = timing_of("# nThread 1\n" NCCL_ROW("0", "0", "0.10") NCCL_ROW("1024", "256", "10.0")
                                       NCCL_ROW("4096", "1024", "1000.0"),
                                   "");
    assert_near(whole.time_s, 100e-6, 1e-12);
    assert_string_not_equal(
        timing_of(NCCL_ROW("1024", "256", "10.0") "4096 1024 float sum NCCL WARN\n", "").form, whole.form);
}

TEST(doubtful_output_is_refused)
{
    static const char *const cases[][2] = {{"", "nothing"},
                                           {"812.4\n", "812.4"},
                                           {"812,4ms\n", "812,4ms"},
                                           {"took 3s\n", "took 3s"},
                                           {"0ms\n", "above 0"},
                                           {"-3ms\n", "-3ms"},
                                           {"3ms\nSegmentation fault\n", "Segmentation"},
                                           {MEGATRON("1", "9.0") MEGATRON("2", "nan"), "nan"},
                                           {MEGATRON("1", "9.0") MEGATRON("2", "812,4"), "812,4"},
                                           {TITAN("1", "90") TITAN("2", "10,05"), "10,05"},
                                           {"# nThread 1 nGpus 1\n", "no row"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_says(read_only(cases[i][0]), STATUS_FAILED, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_last_line_that_is_a_time_comes_before_all_else),
        cmocka_unit_test(steps_are_averaged_without_the_first_fifth),
        cmocka_unit_test(a_table_gives_the_geometric_mean_and_names_its_sizes),
        cmocka_unit_test(doubtful_output_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
