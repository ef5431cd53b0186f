#include "tests/support/program.h"

#include <errno.h>
#include <pty.h>
#include <unistd.h>

static void write_small_scenario(const char *more)
{
    write_incast(8, "1MB");
    write_text("scenario.yaml", formatted(STAR_FABRIC FLOW_WORKLOAD "%s", more));
}

static const char *as_assignments(json_t *values)
{
    const char *line = "", *name;
    json_t *value;
    json_object_foreach (values, name, value)
        line = formatted("%s --set %s=%.15g", line, name, json_number_value(value));
    return line;
}

TEST(help_and_version_go_to_standard_output)
{
    assert_contains(output_of("--help"), "simulate");
    assert_contains(output_of("--version"), "rocetune " ROCETUNE_VERSION);
    assert_contains(output_of("tune --help"), "--search NAME");
    assert_string_equal(output_of("help tune"), output_of("tune -h"));
}

TEST(bad_usage_and_bad_input_exit_2_and_write_nothing)
{
    write_small_scenario("");
    write_text("bad.yaml", STAR_FABRIC FLOW_WORKLOAD "settings: {kmim: 5KB}\n");
    write_text("batch.yaml", STAR_FABRIC FLOW_WORKLOAD "tune: {batch: 4}\n");
    /* A line, and up to three things that its message must name. */
    static const char *const cases[][4] = {
        {"", "--help"},
        {"tuen", "'tuen'", "'tune'"},
        {"tune", "rocetune tune SCENARIO"},
        {"tune absent.yaml", "absent.yaml"},
        {"tune bad.yaml", "bad.yaml:3", "'kmim'", "'kmin'"},
        {"tune scenario.yaml more", "'more'"},
        {"tune scenario.yaml --trails 5", "--trails", "--trials"},
        {"tune scenario.yaml --trials 0", "--trials", " 1 "},
        {"tune scenario.yaml --trials --json", "--trials N"},
        {"tune scenario.yaml --seed 99999999999999999999", "--seed"},
        {"tune scenario.yaml --search genetic", "search", "'genetic'"},
        {"tune scenario.yaml --json=yes", "--json"},
        {"tune scenario.yaml --db absent/trials.db", "absent/trials.db"},
        {"tune scenario.yaml --db flows.csv", "flows.csv", "--db"},
        {"tune batch.yaml --search sbplx", "batch", "4", "sbplx"},
        {"simulate scenario.yaml --set kmin", "--set", "NAME=VALUE"},
        {"simulate scenario.yaml --set kmin=9MB", "kmin", "9MB", "kmax"},
        {"simulate scenario.yaml --tolerance 5", "--tolerance"},
        {"compare scenario.yaml kmin=5KB --tolerance -1%", "--tolerance"},
        {"tune scenario.yaml --tolerance lots", "--tolerance"},
        {"resume", "rocetune.db", "--db"},
        {"trials --json --csv", "--json", "--csv"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_exits(cases[i][0], 2, cases[i][1], cases[i][2], cases[i][3]);
    assert_false(file_exists("rocetune.db"));
}

TEST(the_tolerance_comes_from_the_flag_or_else_the_scenario_and_stays_with_a_study)
{
    write_text(
        "scenario.yaml",
        "fabric: {servers: 4, link: 400Gbps}\nsettings: {bucket: 100MB}\n"
        "workload: {layers: [{bytes: 100MB, forward: 0us, backward: 1us, repeat: 500}], iterations: 1}\n"
        "tune: {tolerance: 3%, vary: [kmin], seeds: 1, confirm: 0}\n");
    json_t *sampled = json_of("simulate scenario.yaml"),
           *whole = json_of("simulate scenario.yaml --tolerance 0");
    assert_exactly(number_at(sampled, "tolerance"), 0.03);
    assert_between(number_at(sampled, "time_error"), 1e-9, 0.03);
    assert_between(number_at(sampled, "skip_factor"), 2, INFINITY);
    assert_near(number_at(sampled, "iteration_time_us"), number_at(whole, "iteration_time_us"), 1e-4);
    assert_exactly(number_at(whole, "time_error"), 0);
    assert_exactly(number_at(whole, "skip_factor"), 1);
    assert_true(json_equal(json_of("simulate scenario.yaml --tolerance 0.03"), sampled));
    assert_exactly(number_at(json_of("compare scenario.yaml kmin=5KB --seeds 1 --tolerance 2%"), "tolerance"),
                   0.02);

    assert_exactly(
        number_at(json_of("tune scenario.yaml --trials 2 --tolerance 2%"), "confirmation.tolerance"), 0.02);
    assert_exactly(number_at(json_of("resume --trials 3"), "confirmation.tolerance"), 0.02);
}

TEST(simulate_reports_the_mean_of_its_seeds_on_any_number_of_threads)
{
    write_small_scenario("");
    assert_string_equal(output_of("simulate scenario.yaml --seeds 9 --jobs 1 --json"),
                        output_of("simulate scenario.yaml --seeds=9 --jobs=4 --json"));
    const double first = number_at(json_of("simulate scenario.yaml --seed 5"), "mean_fct_us");
    const double second = number_at(json_of("simulate scenario.yaml --seed 6"), "mean_fct_us");
    assert_true(first != second);
    assert_near(number_at(json_of("simulate scenario.yaml --seed 5 --seeds 2"), "mean_fct_us"),
                (first + second) / 2, 1e-12);
    assert_contains(output_of("simulate scenario.yaml --engine packet"), "leaf 9 -> host 0");
}

TEST(the_advice_can_be_simulated_again_to_the_same_figures)
{
    write_small_scenario("");
    json_t *result = json_of("tune scenario.yaml --trials 40");
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_true(json_equal(result, json_of("report")) && json_equal(result, json_of("resume")));
    json_t *again = json_of(formatted("simulate scenario.yaml --engine packet --seed %.0f --seeds %.0f%s",
                                      number_at(result, "confirmation.first_seed"),
                                      number_at(result, "confirmation.seeds"),
                                      as_assignments(at(result, "recommended.settings"))));
    assert_exactly(number_at(again, "iteration_time_us"),
                   number_at(result, "recommended.metrics.iteration_time_us"));
    assert_between(number_at(again, "pause_time_us"), 0, number_at(result, "limits.0.pause_time_us"));
    assert_names(output_of("report"), text_at(result, "steps.0.changed.0"),
                 formatted("%+.2f%%", -100 * number_at(result, "steps.0.gain.mean")));
    assert_contains(output_of("report"), "pfc-only");
}

TEST(trials_start_with_the_current_settings_and_fit_devices)
{
    write_small_scenario("settings: {pmax: 0.125}\n");
    (void)output_of("tune scenario.yaml --trials 30 --search random");
    json_t *trials = json_of("trials");
    assert_int_equal(json_array_size(trials), 30);
    assert_exactly(number_at(trials, "0.settings.pmax"), 0.125);
    for (size_t n = 1; n < 30; n++) {
        json_t *trial = json_array_get(trials, n);
        assert_exactly(number_at(trial, "number"), (double)n);
        assert_string_equal(text_at(trial, "state"), "complete");
        assert_true(number_at(trial, "settings.kmin") < number_at(trial, "settings.kmax"));
        for (setting_id id = 0; id < SETTING_PARTITION; id++)
            assert_true(
                setting_fits_device(id, number_member(at(trial, "settings"), setting_table[id].name)));
    }
    assert_contains(output_of("trials --csv"), "number,state,kmin,kmax,pmax,");
    assert_contains(output_of("trials --csv"), "\n0,complete,150000,1500000,0.125,");
    assert_contains(output_of("trials"), "12.5%");
}

TEST(a_fabric_without_congestion_gets_keep_and_the_reason)
{
    write_text("flows.csv", "src,dst,bytes\n1,0,2MB\n2,3,2MB\n");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD);
    json_t *result = json_of("tune scenario.yaml --trials 30");
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_true(json_equal(at(result, "current"), at(result, "recommended")));
    assert_string_equal(text_at(result, "notes.0.kind"), "no-marking");
    assert_string_equal(text_at(json_of("tune scenario.yaml --trials 1"), "verdict"), "keep");
}

TEST(hash_collisions_are_named_as_the_loss)
{
    write_text("flows.csv", "src,dst,bytes,path\n0,2,2MB,4 6 5\n1,3,2MB,4 6 5\n");
    write_text("scenario.yaml", "fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps}\n" FLOW_WORKLOAD);
    const char *text = output_of("tune scenario.yaml --trials 20");
    require(has_note(json_of("report"), "hash-collisions"));
    assert_shows(text, note_text(json_of("report"), "hash-collisions"));
    assert_string_equal(text_at(json_of("report"), "current.workloads.0.hot_links.0.link"),
                        "leaf 4 -> spine 6");
}

TEST(several_workloads_are_weighted_and_each_is_reported)
{
    write_incast(6, "500KB");
    write_text(
        "scenario.yaml",
        "fabric: {servers: 8, leaves: 2, spines: 1, link: 100Gbps}\n"
        "workloads:\n- {name: save, weight: 1, flows: flows.csv}\n"
        "- {name: train, weight: 3, layers: [{bytes: 100KB, forward: 9us, backward: 9us, repeat: 4}]}\n"
        "tune: {vary: [ecn@spine, bucket], confirm: 3GB}\n");
    json_t *result = json_of("tune scenario.yaml --trials 16");
    assert_near(number_at(result, "current.metrics.iteration_time_us"),
                0.25 * number_at(result, "current.workloads.0.metrics.iteration_time_us") +
                    0.75 * number_at(result, "current.workloads.1.metrics.iteration_time_us"),
                1e-12);
    assert_exactly(number_at(result, "current.settings.kmin@spine"), 150e3);
    assert_contains(output_of("report --json"), "no-partitioning");
    assert_names(output_of("report"), "train", " 0.75");
    (void)output_of(
        formatted("simulate scenario.yaml%s", as_assignments(at(json_of("trials"), "9.settings"))));
}

TEST(a_collective_is_printed_in_the_columns_of_nccl_tests_and_can_be_tuned)
{
    write_text("scenario.yaml",
               "fabric: {servers: 4, leaves: 4, spines: 3, link: 100Gbps, uplink: 25Gbps}\n"
               "workload: {collective: all-to-all, sizes: [256KiB, 1MiB]}\ntune: {vary: [queue_pairs]}\n");
    json_t *largest = at(json_of("simulate scenario.yaml"), "workloads.2");
    const double time_us = number_at(largest, "metrics.iteration_time_us"), algbw = 1048576 / time_us / 1e3;
    assert_near(number_at(largest, "collective.busbw"), 0.75 * algbw, 1e-12);
    assert_contains(output_of("simulate scenario.yaml"),
                    formatted("     1048576         65536     float    none      -1  %9.1f  %7.2f  %7.2f\n",
                              time_us, algbw, 0.75 * algbw));
    const char *text = output_of("tune scenario.yaml");
    json_t *advised = at(json_of("report"), "recommended.workloads.0.collective");
    assert_contains(text,
                    formatted("%7.2f  %7.2f\n", number_at(advised, "algbw"), number_at(advised, "busbw")));
    assert_between(number_at(json_of("report"), "recommended.settings.queue_pairs"), 2, 8);
    assert_contains(output_of("export --format job"), "NCCL_IB_SPLIT_DATA_ON_QPS=1");
}

TEST(tune_adds_a_study_and_leaves_the_others)
{
    write_small_scenario("tune: {confirm: 0}\n");
    const char *first = output_of("tune scenario.yaml --trials 5 --json");
    assert_exactly(number_at(json_of("tune scenario.yaml --trials 3 --seed 2"), "study"), 2);
    assert_int_equal(json_array_size(json_of("trials")), 3);
    assert_string_equal(output_of("report --study 1 --json"), first);
}

TEST(short_work_shows_progress_on_a_terminal_only)
{
    write_small_scenario("");
    for (const char *const *command = WORDS("simulate", "explain"); *command; command++) {
        assert_string_equal(rocetune(formatted("%s scenario.yaml --seeds 3", *command)).err, "");
        int screen, line;
        char shown[256] = "";
        require(openpty(&screen, &line, NULL, NULL, NULL) == 0);
        const char *script = formatted("exec \"$0\" %s scenario.yaml --seeds 3 2>&%d", *command, line);
        assert_int_equal(wait_for(start_process(WORDS("sh", "-c", script, program_path), 0)).exit_code, 0);
        require(close(line) == 0 && read(screen, shown, sizeof shown - 1) > 0 && close(screen) == 0);
        const char *time_left =
            strpbrk(shown, "0123456789"); /* a line that is drawn over, with a time in it */
        require(*shown == '\r' && time_left);
        assert_memory_equal(time_left + strspn(time_left, "0123456789"), " s ", 3);
    }
}

TEST(output_that_cannot_be_written_is_a_failure)
{
    const finished run =
        wait_for(start_process(WORDS("sh", "-c", "exec \"$0\" --help >/dev/full", program_path), 0));
    assert_int_equal(run.exit_code, 1);
    assert_names(run.err, strerror(ENOSPC));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(help_and_version_go_to_standard_output),
        WITH_PROGRAM(bad_usage_and_bad_input_exit_2_and_write_nothing),
        WITH_PROGRAM(the_tolerance_comes_from_the_flag_or_else_the_scenario_and_stays_with_a_study),
        WITH_PROGRAM(simulate_reports_the_mean_of_its_seeds_on_any_number_of_threads),
        WITH_PROGRAM(the_advice_can_be_simulated_again_to_the_same_figures),
        WITH_PROGRAM(trials_start_with_the_current_settings_and_fit_devices),
        WITH_PROGRAM(a_fabric_without_congestion_gets_keep_and_the_reason),
        WITH_PROGRAM(hash_collisions_are_named_as_the_loss),
        WITH_PROGRAM(several_workloads_are_weighted_and_each_is_reported),
        WITH_PROGRAM(a_collective_is_printed_in_the_columns_of_nccl_tests_and_can_be_tuned),
        WITH_PROGRAM(tune_adds_a_study_and_leaves_the_others),
        WITH_PROGRAM(short_work_shows_progress_on_a_terminal_only),
        WITH_PROGRAM(output_that_cannot_be_written_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
