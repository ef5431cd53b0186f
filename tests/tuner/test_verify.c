/* Measuring on the practice cluster: `verify` and `tune --run`. The benchmarks here look at the devices' own
 * files. */
#include "tests/support/practice.h"
#include "tests/support/sql.h"

#include <signal.h>

#define ON_CLUSTER " --inventory inventory.yaml --run ./benchmark"
#define VERIFY "verify" ON_CLUSTER " --apply"

static const char *found;

static const char *fleet_now(void)
{
    return formatted("%s%s", configurations(2), nic_contents());
}

/* The script sees $kmin and $rate, and $run from 1. Each call adds a line to `calls`. */
static void write_benchmark(const char *script)
{
    write_text("benchmark",
               formatted("#!/bin/sh\nkmin=$(grep -A5 ECN_ALL leaf02.json | grep min-thr | tr -dc 0-9)\n"
                         "rate=$(cat %s)\nrun=$ROCETUNE_RUN\necho $kmin $rate >>calls\n%s\n",
                         nic_file(2, "eth1", "rpg_ai_rate"), script));
    require(shell("chmod +x benchmark").exit_code == 0);
}

/* 10% for the switches' step and 10% more for the NICs', while all slows by 2% a run. */
#define DRIFTING_TIME \
    "awk \"BEGIN { print 100 * ($kmin > 150000 ? 0.9 : 1) * ($rate > 5 ? 0.9 : 1) * 1.02 ^ $run \\\"ms\\\" }\""

static void start_cluster(void)
{
    start_switches("sonic-restconf", 2, "--hosts=2");
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    add_step("switches", "{\"kmin\": 400000}");
    add_step("nics", "{\"kmin\": 400000, \"rpg_ai_rate\": 50}");
    write_benchmark(DRIFTING_TIME);
    found = fleet_now();
}

static int call_count(void)
{
    int count = 0;
    for (const char *at = file_exists("calls") ? read_whole("calls", NULL) : ""; *at; at++)
        count += *at == '\n';
    return count;
}

TEST(the_gain_is_measured_through_drift_and_reported)
{
    start_cluster();
    json_t *plan = json_of("verify" ON_CLUSTER);
    assert_true(json_is_false(at(plan, "applied")));
    assert_exactly(number_at(plan, "rounds"), 8);
    assert_false(file_exists("calls") || file_exists("leaf01.log") || file_exists("gpu01.log"));

    json_t *result = json_of(VERIFY " --rounds 4");
    assert_string_equal(text_at(result, "outcome"), "faster");
    assert_near(number_at(result, "gain.mean"), 0.19, 1e-4);
    assert_between(0.19, number_at(result, "gain.low") - 1e-5, number_at(result, "gain.high") + 1e-5);
    assert_near(number_at(result, "predicted_gain"), 0.19, 1e-9);
    assert_exactly(number_at(result, "runs"), 8);
    assert_string_equal(shell("sed 's/150000 5$/A/; s/400000 50/B/' calls | tr -d '\\n'").out, "ABBABAAB");
    assert_string_equal(fleet_now(), found);
    assert_string_equal(sql_text("rocetune.db", "SELECT count(*) FROM journal WHERE state != 'closed'"), "0");

    assert_true(json_equal(at(json_of("report"), "experiments.0"), result));
    assert_contains(output_of("report"), "-19.00%");
    assert_shows(output_of("report"), "over 8 runs:");
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL), "<td>advice</td><td>84.27 ms</td>");
}

TEST(drift_alone_is_undecided_and_a_loss_is_slower)
{
    start_cluster();
    write_benchmark("echo $((200 - 3 * run))ms");
    assert_string_equal(text_at(json_of(VERIFY " --rounds 4 --step 1"), "outcome"), "undecided");
    write_benchmark("echo $((kmin / 1000))ms");
    assert_string_equal(text_at(json_of(VERIFY " --rounds 2 --step 1"), "outcome"), "slower");
    assert_true(json_is_null(at(json_of(VERIFY " --rounds 1 --step 1"), "gain.low")));
}

TEST(advice_that_was_pushed_is_measured_from_there_and_stays)
{
    start_cluster();
    (void)output_of(PUSH " --apply");
    const char *pushed = fleet_now();
    assert_near(number_at(json_of(VERIFY " --rounds 2"), "gain.mean"), 0.19, 1e-4);
    json_t *last_step = json_of(VERIFY " --rounds 2 --done 1");
    assert_near(number_at(last_step, "gain.mean"), 0.1, 1e-4);
    assert_near(number_at(last_step, "predicted_gain"), 0.1, 1e-9);
    assert_string_equal(fleet_now(), pushed);
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(fleet_now(), found);
}

TEST(a_bad_benchmark_leaves_the_fleet_as_it_was_and_is_resumed)
{
    static const char *const faults[][2] = {{"echo no GPU >&2; exit 7", "no GPU"},
                                            {"exit 0", "nothing"},
                                            {"echo 12.5; exit 0", "12.5"},
                                            {"exec sleep 600", "300 ms"}};
    start_cluster();
    write_benchmark("[ $run != 2 ] || . ./fault\n" DRIFTING_TIME);
    for (int i = 0; i < COUNT_OF(faults); i++) {
        write_text("fault", faults[i][0]);
        assert_exits(formatted(VERIFY " --rounds 2 --json%s", i == 3 ? " --timeout 0.3s" : ""), 1,
                     faults[i][1]);
        assert_string_equal(fleet_now(), found);
    }
    assert_exactly(number_at(json_of("report"), "experiments.0.runs"), 1);
    assert_shows(output_of("report"), "over 1 run (the plan has 4)");
    write_text("fault", "");
    const int earlier_calls = call_count();
    json_t *result = json_of(VERIFY);
    assert_exactly(number_at(result, "runs"), 4);
    assert_int_equal(call_count(), earlier_calls + 3);
    assert_near(number_at(result, "gain.mean"), 0.19, 1e-4);
}

/* It is under the advice, with a child that the benchmark started. A builtin makes the file: a shell whose
 * command is signalled says so, and after a kill that would end it by SIGPIPE before its trap. */
static finished signalled_in_run_2(int signal_number)
{
    write_benchmark(
        "if [ $run = 2 ] && [ ! -e child ]; then trap 'touch ended' TERM; sleep 600 & : >child; wait; fi\n" DRIFTING_TIME);
    const child running = start_rocetune(VERIFY " --rounds 2", 0);
    while (!file_exists("child") && is_running(running))
        pause_briefly();
    require(kill(running.id, signal_number) == 0);
    const finished run = wait_for(running);
    for (int waited = 0; !file_exists("ended") && waited < 10000; waited++)
        pause_briefly();
    assert_true(file_exists("ended"));
    return run;
}

TEST(an_interrupt_restores_the_fleet)
{
    start_cluster();
    assert_int_equal(signalled_in_run_2(SIGINT).exit_code, 130);
    assert_string_equal(fleet_now(), found);
}

TEST(after_a_kill_rollback_undoes_the_experiment_and_no_earlier_push)
{
    start_cluster();
    (void)output_of(PUSH " --apply");
    const char *pushed = fleet_now();
    (void)signalled_in_run_2(SIGKILL);
    assert_string_not_equal(fleet_now(), pushed);
    assert_int_equal(rocetune(PUSH " --check").exit_code, 1);
    assert_exits(PUSH " --apply --done 1", 2, "rollback");
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(fleet_now(), pushed);
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(fleet_now(), found);
}

TEST(after_a_kill_the_same_command_clears_up_and_goes_on)
{
    start_cluster();
    (void)signalled_in_run_2(SIGKILL);
    assert_near(number_at(json_of(VERIFY), "gain.mean"), 0.19, 1e-4);
    assert_int_equal(call_count(), 5);
    assert_string_equal(fleet_now(), found);
}

TEST(a_device_that_fails_is_named_with_its_state)
{
    start_cluster();
    plan_fault(2, "refuse");
    finished run = rocetune(VERIFY);
    assert_int_equal(run.exit_code, 1);
    assert_contains(run.err, "leaf02");
    assert_string_equal(fleet_now(), found);

    write_benchmark("[ $run != 2 ] || echo refuse always >leaf01.fault\n" DRIFTING_TIME);
    run = rocetune(VERIFY);
    assert_int_equal(run.exit_code, 1);
    assert_contains(run.err, "leaf01 (changed)");
    assert_names(run.err, "rocetune rollback");
    assert_string_not_equal(fleet_now(), found);
    plan_fault(1, "");
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(fleet_now(), found);
}

TEST(a_run_during_which_the_devices_changed_does_not_count)
{
    start_cluster();
    write_benchmark(
        formatted("[ $run != 2 ] || echo 5 >%s\n" DRIFTING_TIME, nic_file(1, "eth0", "rpg_ai_rate")));
    assert_exits(VERIFY " --json", 1, "gpu01");
    assert_exactly(number_at(json_of("report"), "experiments.0.runs"), 1);
    assert_string_equal(fleet_now(), found);
}

TEST(what_cannot_be_measured_is_refused_before_any_run)
{
    start_cluster();
    replace_text("leaf01.json", "\"150000\"", "\"170000\"");
    assert_exits(VERIFY, 1, "170KB");
    assert_exits("verify --inventory inventory.yaml", 2, "--run");
    assert_exits("tune scenario.yaml --apply", 2, "--inventory");
    require(shell("sed -i '/^hosts:/,$d' inventory.yaml").exit_code == 0);
    assert_exits(VERIFY, 2, "step 2", "hosts");
    add_step("switches", "{\"kmin\": 400000, \"rpg_ai_rate\": 50, \"dynamic_th\": -1}");
    assert_exits(VERIFY " --step 3", 2, "dynamic_th");
    assert_int_equal(call_count(), 0);
    found = fleet_now();
    assert_string_equal(text_at(json_of(VERIFY " --step 1 --rounds 2 --accept-drift"), "arms.1.name"),
                        "advice");
    assert_string_equal(fleet_now(), found);
}

TEST(the_benchmark_gets_the_jobs_settings_and_no_secret)
{
    start_cluster();
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    assert_exactly(number_at(json_of(VERIFY), "runs"), 0);
    add_step("job", "{\"queue_pairs\": 4}");
    replace_text("inventory.yaml", "netrc: netrc", "password_env: PRACTICE_PASSWORD");
    write_benchmark("env >env.$run; echo $((100 / NCCL_IB_QPS_PER_CONNECTION))ms");
    assert_near(number_at(json_of(VERIFY " --rounds 2"), "gain.mean"), 0.75, 1e-9);
    assert_contains(read_whole("env.1", NULL), "ROCETUNE_ARM=today");
    assert_contains(read_whole("env.2", NULL), "queue_pairs=4");
    assert_null(strstr(read_whole("env.2", NULL), PASSWORD));
    assert_false(file_exists("leaf01.log"));
}

/* ---- tune --run ---- */

#define SEARCH_OPTIONS ON_CLUSTER " --apply --measured-trials 5"

static void start_search(const char *script)
{
    start_switches("sonic-restconf", 2, "--hosts=2");
    write_incast(6, "1MB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD
               "tune: {vary: [kmin], seeds: 1, guards: none, limits: {queue_delay: current}}\n");
    write_benchmark(script);
    found = fleet_now();
}

TEST(a_search_finds_what_the_cluster_prefers_among_safe_settings)
{
    start_search("awk \"BEGIN { print ($kmin == 150000 ? 100 : 90 + $kmin / 50000) \\\"ms\\\" }\"");
    json_t *plan = at(json_of("tune scenario.yaml --trials 24" ON_CLUSTER), "measured");
    assert_int_equal(call_count(), 0);
    assert_true(json_array_size(at(plan, "arms")) > 2);
    for (size_t a = 1; a < json_array_size(at(plan, "arms"));
         a++) /* a higher kmin breaks the limit on queues */
        assert_between(number_at(plan, formatted("arms.%zu.settings.kmin", a)), 0, 200e3);

    json_t *result = at(json_of("resume" SEARCH_OPTIONS), "measured");
    const double kmin = number_at(result, "best.settings.kmin");
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_exactly(number_at(result, "runs"), 5 + 3);
    assert_between(0.1 - kmin / 5e6, number_at(result, "best.gain.low"), number_at(result, "best.gain.high"));
    assert_string_equal(fleet_now(), found);
    assert_exactly(number_at(parsed(output_of("export --measured --format json")), "settings.kmin"), kmin);
    assert_near(number_at(json_of(VERIFY " --measured --rounds 2"), "gain.mean"), 0.1 - kmin / 5e6, 1e-4);
    assert_exactly(number_at(json_of(PUSH " --measured --apply"), "switches.0.profiles.0.to.kmin"), kmin);
}

TEST(a_search_never_returns_to_a_bad_trial_and_is_resumed)
{
    start_search(
        "[ $run != 2 ] || exit 9\n[ $run != 3 ] || [ -e mended ] || exit 9\necho $((kmin == 150000 ? 100 : 130))ms");
    const finished broken = rocetune("tune scenario.yaml --trials 24" SEARCH_OPTIONS);
    assert_int_equal(broken.exit_code, 1);
    assert_string_equal(fleet_now(), found);
    write_text("mended", "");
    json_t *result = at(json_of("resume" ON_CLUSTER " --apply"), "measured");
    assert_string_equal(text_at(result, "verdict"), "keep");
    assert_true(json_is_null(at(result, "best")) && json_is_null(at(result, "measurements.1.time_us")));
    assert_exactly(number_at(result, "trials"), 5);
    assert_exactly(number_at(result, "runs"), call_count() - 1);
    assert_string_equal(shell("grep -v ^150000 calls | sort | uniq -d").out, "");
    assert_string_equal(fleet_now(), found);
}

TEST(the_practice_benchmark_feels_the_devices_in_every_format)
{
    static const char *const formats[] = {"time", "nccl-tests", "megatron", "torchtitan"};
    start_cluster();
    write_incast(6, "2MB");
    const double today_us = number_at(json_of("simulate scenario.yaml --engine packet --seeds 4"),
                                      "iteration_time_us"),
                 advice_us =
                     number_at(json_of("simulate scenario.yaml --engine packet --seeds 4 --set kmin=400KB"),
                               "iteration_time_us");
    for (int f = 0; f < COUNT_OF(formats); f++) {
        write_benchmark(formatted("ROCETUNE='%s' python3 -B '" SOURCE_FOLDER
                                  "/examples/practice/benchmark.py' --folder . "
                                  "--truth scenario.yaml --noise 0 --drift 0 --format %s",
                                  program_path, formats[f]));
        assert_near(1 - number_at(json_of(VERIFY " --step 1 --rounds 1"), "gain.mean"), advice_us / today_us,
                    1e-3);
    }
    assert_true(fabs(advice_us / today_us - 1) > 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_gain_is_measured_through_drift_and_reported),
        WITH_PROGRAM(drift_alone_is_undecided_and_a_loss_is_slower),
        WITH_PROGRAM(advice_that_was_pushed_is_measured_from_there_and_stays),
        WITH_PROGRAM(a_bad_benchmark_leaves_the_fleet_as_it_was_and_is_resumed),
        WITH_PROGRAM(an_interrupt_restores_the_fleet),
        WITH_PROGRAM(after_a_kill_rollback_undoes_the_experiment_and_no_earlier_push),
        WITH_PROGRAM(after_a_kill_the_same_command_clears_up_and_goes_on),
        WITH_PROGRAM(a_device_that_fails_is_named_with_its_state),
        WITH_PROGRAM(a_run_during_which_the_devices_changed_does_not_count),
        WITH_PROGRAM(what_cannot_be_measured_is_refused_before_any_run),
        WITH_PROGRAM(the_benchmark_gets_the_jobs_settings_and_no_secret),
        WITH_PROGRAM(a_search_finds_what_the_cluster_prefers_among_safe_settings),
        WITH_PROGRAM(a_search_never_returns_to_a_bad_trial_and_is_resumed),
        WITH_PROGRAM(the_practice_benchmark_feels_the_devices_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
