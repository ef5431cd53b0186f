/* Putting steps to work: their order, drift, the soak, and the way back. */
#include "tests/support/practice.h"
#include "tests/support/sql.h"

#define GAIN "\"gain\": {\"mean\": 0.1, \"low\": 0.05, \"high\": 0.15}"
#define STEP(where, name, settings) \
    "{\"where\": \"" where "\", \"changed\": [\"" name "\"], " GAIN ", \"settings\": {" settings "}}"

static void set_steps(void)
{
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice("{\"kmin\": 800000, \"rpg_ai_rate\": 50}");
    run_sql(
        "rocetune.db",
        "UPDATE study SET result = json_set(result, '$.steps', json('[" STEP("switches", "kmin", "\"kmin\": 400000") "," STEP(
            "nics", "rpg_ai_rate",
            "\"kmin\": 400000, \"rpg_ai_rate\": 50") "," STEP("switches", "kmin",
                                                              "\"kmin\": 800000, \"rpg_ai_rate\": 50") "]'))");
}

static double kmin_of(int switch_index)
{
    return number_at(json_of(PUSH), formatted("switches.%d.profiles.0.from.kmin", switch_index));
}

TEST(steps_are_pushed_in_order_and_taken_back_one_by_one)
{
    start_switches(NULL, 3, NULL);
    set_steps();
    assert_exits(PUSH " --apply --step 3", 2, "step 1", "switches", "step 2", "NICs");
    assert_exits(PUSH " --apply --done 1", 2, "step 2", "NICs");
    assert_exits(PUSH " --apply --step 2 --done 1", 2, "step 2", "NICs");
    assert_exits(PUSH " --apply --step 4", 2, "--step 4", "3 steps");
    assert_exits(PUSH " --apply --done 2", 1, "--accept-drift");
    assert_string_equal(writes_received(3), "");
    (void)output_of(PUSH " --apply");
    assert_exactly(kmin_of(2), 400e3);
    (void)output_of(PUSH " --apply --done 2");
    assert_exactly(kmin_of(2), 800e3);
    (void)output_of(PUSH " --apply --step 3 --undo");
    assert_exactly(kmin_of(2), 400e3);
    (void)output_of(ROLLBACK " --apply");
    assert_exactly(kmin_of(2), 150e3);
}

TEST(advice_that_changes_no_threshold_pushes_nothing_even_from_a_stale_file)
{
    start_switches(NULL, 3, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {preset: sonic}\n");
    set_advice("{\"rpg_ai_rate\": 50}");
    assert_int_equal(json_array_size(at(json_of(PUSH " --apply --accept-drift"), "switches")), 0);
    assert_string_equal(writes_received(3), "");
}

TEST(one_drifted_switch_stops_the_push_until_that_is_accepted)
{
    start_switches("sonic-restconf", 3, NULL);
    set_steps();
    replace_text("leaf02.json", "\"150000\"", "\"170000\"");
    assert_string_equal(text_at(json_of(PUSH), "switches.1.state"), "drifted");
    const finished refused = rocetune(PUSH " --apply");
    assert_int_equal(refused.exit_code, 1);
    assert_contains(refused.out, "170KB");
    assert_contains(refused.out, "150KB");
    assert_string_equal(writes_received(3), "");
    assert_string_equal(text_at(json_of(PUSH " --apply --accept-drift"), "switches.1.state"), "changed");
    (void)output_of(ROLLBACK " --apply");
    assert_exactly(kmin_of(1), 170e3);
}

TEST(only_some_switches_are_pushed_and_rolled_back)
{
    start_switches(NULL, 4, NULL);
    set_steps();
    assert_exits(PUSH " --apply --only leaf01,spine01", 2, "spine01");
    (void)output_of(PUSH " --apply --only leaf01,*[34]");
    (void)output_of(ROLLBACK " --apply --only leaf04");
    static const double expected[] = {400e3, 150e3, 400e3, 150e3};
    for (int i = 0; i < COUNT_OF(expected); i++)
        assert_exactly(kmin_of(i), expected[i]);
}

static finished push_with_health(const char *command)
{
    return wait_for(start_process(WORDS(program_path, "push", "--inventory", "inventory.yaml", "--apply",
                                        "--json", "--soak", "50ms", "--health", command),
                                  0));
}

TEST(the_canary_soaks_alone_and_bad_health_restores_it)
{
    static const char *const failing[] = {"echo ill; exit 3", "kill -9 $$", "sleep 60"};
    start_switches("sonic-restconf", 3, NULL);
    set_steps();
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  apply_timeout: 1s\n");
    const char *before = configurations(3);
    for (int i = 0; i < COUNT_OF(failing); i++) {
        const finished run = push_with_health(failing[i]);
        assert_int_equal(run.exit_code, 1);
        assert_string_equal(text_at(parsed(run.out), "switches.0.state"), "restored");
        assert_string_equal(configurations(3), before);
    }
    assert_null(strstr(writes_received(3), "leaf02"));
    assert_int_equal(
        push_with_health("grep -l 400000 leaf*.json >seen; echo $ROCETUNE_SWITCH >>seen").exit_code, 0);
    assert_string_equal(read_whole("seen", NULL), "leaf01.json\nleaf01\n");
    assert_exactly(kmin_of(2), 400e3);
    assert_exits(PUSH " --soak 5", 2, "--soak");
}

TEST(exports_go_by_step_and_can_give_todays_settings)
{
    set_steps();
    assert_contains(output_of("export --format nvue"), "min-threshold 400000\n");
    assert_contains(output_of("export --format nvue --done 2"), "min-threshold 800000\n");
    assert_contains(output_of("export --format nvue --step 3 --undo"), "min-threshold 400000\n");
    assert_names(rocetune("export --format sonic-patch --step 3 --done 1").err, "step 2", "NICs");
    assert_exactly(number_at(parsed(output_of("export --format json")), "settings.kmin"), 800e3);
    assert_exactly(number_at(parsed(output_of("export --format json --step 2")), "settings.kmin"), 400e3);
    assert_exactly(number_at(parsed(output_of("export --format json --today")), "settings.kmin"), 150e3);
    assert_exits("export --format json --today --step 1", 2, "--step");
    write_text("other.yaml", STAR_FABRIC FLOW_WORKLOAD "settings: {preset: sonic, queue_pairs: 2}\n");
    assert_contains(output_of("export --db none.db --scenario other.yaml --format eos"),
                    "minimum-threshold 1048576 ");
    assert_contains(output_of("export --scenario other.yaml --format job"), "NCCL_IB_QPS_PER_CONNECTION=2\n");
    assert_false(file_exists("none.db"));
}

TEST(a_nic_script_waits_for_earlier_steps_and_puts_the_old_values_back)
{
    static const char *const rate = "class/net/eth2/ecn/roce_rp/rpg_ai_rate";
    set_steps();
    write_text("nics.sh", output_of("export --format sysfs"));
    require(shell("mkdir -p class/net/eth2/ecn/roce_rp class/net/eth2/ecn/roce_np").exit_code == 0);
    write_text(rate, "7\n");
    assert_int_equal(shell("SYSFS=. sh nics.sh eth2").exit_code, 2);
    assert_string_equal(read_whole(rate, NULL), "7\n");
    assert_int_equal(shell("SYSFS=. STEPS_DONE=1 sh nics.sh eth2").exit_code, 0);
    assert_string_equal(read_whole(rate, NULL), "50\n");
    write_text(rate, "9\n");
    assert_int_equal(shell("SYSFS=. STEPS_DONE=1 sh nics.sh eth2 && sh nics.sh --restore eth2").exit_code, 0);
    assert_string_equal(read_whole(rate, NULL), "7\n");
}

TEST(the_firmware_script_puts_the_old_values_back_too)
{
    set_steps();
    write_text("nics.sh", output_of("export --format mlxconfig --done 1"));
    write_text(
        "tool",
        "#!/bin/sh\n"
        "[ $3 = query ] || { shift 4; echo \"$*\" >>sets; exit; }\n"
        "echo '   RPG_AI_RATE_P1   7'; echo '   RPG_AI_RATE_P2   8'; echo '   CLAMP_TGT_RATE_P1   True(1)'\n");
    assert_int_equal(shell("chmod +x tool; export MLXCONFIG=./tool; sh nics.sh /dev/mst/a && rm sets &&"
                           " sh nics.sh --restore /dev/mst/a")
                         .exit_code,
                     0);
    assert_string_equal(read_whole("sets", NULL), "CLAMP_TGT_RATE_P1=1\nRPG_AI_RATE_P1=7\n");
}

TEST(the_pages_commands_roll_each_step_out_and_back)
{
    start_switches(NULL, 1, NULL);
    set_steps();
    (void)output_of("report --html page.html");
    const finished run = shell(formatted(
        "rocetune() { '%s' \"$@\"; }; set -e; sed -n 's/.*<pre>\\(rocetune push.*\\)/\\1/p' page.html | sed 's/300s/1ms/' >lines;"
        "for n in 1 3 4 2; do eval \"$(sed -n ${n}p lines)\" >/dev/null; grep -o '[48]00000' leaf01.json || echo old; done",
        program_path));
    assert_string_equal(run.out, "400000\n800000\n400000\nold\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(steps_are_pushed_in_order_and_taken_back_one_by_one),
        WITH_PROGRAM(advice_that_changes_no_threshold_pushes_nothing_even_from_a_stale_file),
        WITH_PROGRAM(one_drifted_switch_stops_the_push_until_that_is_accepted),
        WITH_PROGRAM(only_some_switches_are_pushed_and_rolled_back),
        WITH_PROGRAM(the_canary_soaks_alone_and_bad_health_restores_it),
        WITH_PROGRAM(exports_go_by_step_and_can_give_todays_settings),
        WITH_PROGRAM(a_nic_script_waits_for_earlier_steps_and_puts_the_old_values_back),
        WITH_PROGRAM(the_firmware_script_puts_the_old_values_back_too),
        WITH_PROGRAM(the_pages_commands_roll_each_step_out_and_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
