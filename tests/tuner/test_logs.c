/* The forms of nccl-tests' output, its groups, and perftest. */
#include "tests/support/program.h"

#define SAMPLES SOURCE_FOLDER "/tests/samples/"
#define JOB "settings: {preset: pfc-only}\nworkload: {collective: all-reduce, sizes: 1MiB}\n"
#define PAIRS "fabric: {servers: 2, gpus_per_server: 2, link: 200Gbps}\n" JOB

static json_t *calibrated(const char *logs)
{
    return json_of(formatted("calibrate job.yaml %s", logs));
}

/* ---- nccl-tests ---- */

/* The sample's sizes and times. */
static const char *rows_as(const char *before, const char *after, bool is_table)
{
    static const double times_us[] = {120, 360, 1320, 5160};
    const char *text = "";
    for (int r = 0, bytes = 1 << 20; r < COUNT_OF(times_us); r++, bytes *= 4) {
        const double algbw = bytes / times_us[r] / 1e3;
        const char *times =
            formatted("%.1f %.2f %.2f 0 1.00 9.00 8.00 2.50", times_us[r], algbw, 1.5 * algbw);
        text = is_table
                   ? formatted("%s%d %d float sum -1 %s %s%s\n", text, bytes, bytes / 4, times, times, after)
                   : formatted("%s%s%d%s%f%s%f%s\n", text, before, bytes, *after ? ", \"time\": " : ", 0, ",
                               times_us[r], *after ? ", \"busBw\": " : ", ", 1.5 * algbw, after);
    }
    return text;
}

TEST(every_form_of_a_run_gives_the_same_result)
{
    write_text("job.yaml", PAIRS);
    write_text("iterations.log", rows_as("", "  2026-01-05 10:00:00", true));
    write_text("lines.json",
               rows_as("{\"name\": \"AllReduce\", \"ranks\": 2, \"ranksPerNode\": 1, \"gpusPerRank\": 2, "
                       "\"inPlace\": 0, \"size\": ",
                       "}", false));
    write_text("early.csv",
               formatted("collective, rankspernode, ranks, gpusperrank, size, inplace, time, busbw\n%s",
                         rows_as("\"AllReduce\", 4, 4, 1, ", "", false)));
    json_t *table = calibrated(SAMPLES "nccl-tests.log");
    static const char *const forms[] = {SAMPLES "nccl-tests.json",
                                        SAMPLES "rccl-tests.json",
                                        SAMPLES "rccl-tests.csv",
                                        "iterations.log",
                                        "lines.json",
                                        "early.csv"};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        json_t *found = calibrated(forms[i]), *facts = json_of(formatted("inspect %s", forms[i]));
        assert_true(json_equal(at(found, "calibration"), at(table, "calibration")));
        assert_true(json_equal(at(found, "logs.0.rows"), at(table, "logs.0.rows")));
        assert_string_equal(text_at(facts, "collective"), "all-reduce");
        assert_exactly(number_at(facts, "gpus"), 4);
        assert_exactly(number_at(facts, "last_time_us"), 5160);
    }
    assert_exactly(number_at(json_of("inspect " SAMPLES "nccl-tests.json"), "gpus_per_server"), 2);
}

TEST(a_report_that_cannot_be_simulated_is_refused)
{
    write_text("job.yaml", PAIRS);
    write_text("run.json", rows_as("{\"name\": \"Gather\", \"gpus\": 4, \"size\": ", "}", false));
    assert_exits("calibrate job.yaml run.json", 2, "Gather");
    write_text("run.json", rows_as("{\"name\": \"AllReduce\", \"ranks\": 8, \"ranksPerNode\": 4, \"size\": ",
                                   "}", false));
    assert_exits("calibrate job.yaml run.json", 2, "groups");
    const char *one = read_whole(SAMPLES "nccl-tests.json", NULL);
    write_text("run.json", formatted("%s%s", one, one));
    assert_exits("inspect run.json", 2, "run.json", "runs");
}

/* Sixteen ranks in four groups, on four servers whose GPUs share one NIC. */
static json_t *calibrated_split(int mask, bool is_dealt_in_turn)
{
    const char *text = "";
    for (int rank = 0; rank < 16; rank++)
        text = formatted("%s# Rank %d Group %d Pid 1 on host%d device 0\n", text, rank, rank & mask,
                         is_dealt_in_turn ? rank % 4 : rank / 4);
    write_text("split.log",
               formatted("%s268435456 67108864 float sum -1 80000 3.36 5.03 0 80000 3.36 5.03 0\n", text));
    write_text("job.yaml",
               "fabric: {servers: 4, gpus_per_server: 4, nics_per_server: 1, link: 200Gbps}\n" JOB);
    return calibrated("split.log");
}

TEST(groups_are_simulated_at_the_same_time)
{
    json_t *rails = calibrated_split(3, false);
    const double wire_us = 4 * 1.5 * 0x1p28 * 8 / 200e3 * (4096 + 82 + 60) / 4096;
    assert_near(number_at(rails, "calibration.efficiency") *
                    number_at(rails, "calibration.channel_efficiency"),
                wire_us / 80000, 0.03);
    assert_exactly(number_at(rails, "logs.0.groups"), 4);
    assert_exactly(number_at(json_of("inspect split.log"), "gpus_per_group"), 4);
    assert_true(json_equal(at(calibrated_split(12, true), "calibration"), at(rails, "calibration")));
    assert_true(json_is_false(at(calibrated_split(12, false), "logs.0.crosses_fabric")));
    assert_true(json_is_true(at(calibrated_split(9, false), "logs.0.crosses_fabric")));
}

/* ---- perftest ---- */

static const char *link_test(const char *title, const char *unit, double bandwidth)
{
    return formatted("  %s BW Test\n #bytes #iterations BW peak[%s] BW average[%s]\n 65536 1000 0.00 %.2f\n",
                     title, unit, unit, bandwidth);
}

static double efficiency_of(const char *text)
{
    write_text("link.log", text);
    return number_at(calibrated("link.log"), "calibration.efficiency");
}

TEST(perftests_efficiency_makes_the_simulator_as_fast_as_the_test)
{
    for (int ways = 1; ways <= 2; ways++) {
        write_text("flows.csv", ways == 1 ? "src,dst,bytes\n0,1,1GB\n" : "src,dst,bytes\n0,1,1GB\n1,0,1GB\n");
        write_text("job.yaml",
                   "fabric: {servers: 2, link: 200Gbps}\n" FLOW_WORKLOAD "calibration: fit.yaml\n");
        write_text("link.log", link_test(ways == 1 ? "Send" : "Send Bidirectional", "Gb/sec", 180 * ways));
        (void)calibrated("link.log --output fit.yaml");
        assert_near(8e9 / number_at(json_of("simulate job.yaml"), "iteration_time_us"), 180e3, 0.003);
    }
}

TEST(perftests_units_and_repeats_do_not_change_the_efficiency)
{
    write_text("job.yaml", PAIRS);
    const double efficiency = number_at(calibrated(SAMPLES "perftest.log"), "calibration.efficiency");
    assert_near(efficiency, 0.9 * (4096 + 82) / 4096, 1e-3);
    const char *binary = link_test("RDMA_Read", "MB/sec", 180e9 / 8 / 0x1p20);
    assert_exactly(efficiency_of(binary), efficiency);
    assert_exactly(efficiency_of(formatted("%s%s", binary, link_test("RDMA_Read", "Gb/sec", 180))),
                   efficiency);
    assert_exactly(number_at(json_of("inspect link.log"), "rows"), 1);

    const char *both = link_test("RDMA_Write Bidirectional", "Gb/sec", 360);
    assert_exactly(efficiency_of(formatted("%s Local results:\n 65536 1000 0.00 180.00\n", both)),
                   efficiency_of(both));
    assert_exactly(
        number_at(calibrated(SAMPLES "nccl-tests.log " SAMPLES "perftest.log"), "calibration.efficiency"),
        efficiency);
}

TEST(perftests_sizes_do_not_outvote_a_log_that_is_not_explained)
{
    write_text("job.yaml", PAIRS);
    write_text("fast.log", "268435456 67108864 float sum -1 1000.0 268.44 402.65 0 1000.0 268.44 402.65 0\n");
    assert_exits("calibrate job.yaml fast.log " SAMPLES "perftest.log --output fit.yaml", 2, "fit.yaml");
    assert_false(file_exists("fit.yaml"));
}

TEST(perftest_output_that_measures_no_link_of_the_scenario_is_refused)
{
    write_text("job.yaml", PAIRS);
    write_text("link.log", link_test("Send", "Gb/sec", 390));
    assert_exits("calibrate job.yaml link.log", 2, "200 Gbps");
    write_text("link.log", formatted(" Dual-port : ON\n%s", link_test("Send", "Gb/sec", 190)));
    assert_exits("calibrate job.yaml link.log", 2, "--dualport");
    write_text("link.log",
               " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 1.5 3.0 1.6\n");
    assert_exits("inspect link.log", 2, "latency");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(every_form_of_a_run_gives_the_same_result),
        WITH_PROGRAM(a_report_that_cannot_be_simulated_is_refused),
        WITH_PROGRAM(groups_are_simulated_at_the_same_time),
        WITH_PROGRAM(perftests_efficiency_makes_the_simulator_as_fast_as_the_test),
        WITH_PROGRAM(perftests_units_and_repeats_do_not_change_the_efficiency),
        WITH_PROGRAM(perftests_sizes_do_not_outvote_a_log_that_is_not_explained),
        WITH_PROGRAM(perftest_output_that_measures_no_link_of_the_scenario_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
