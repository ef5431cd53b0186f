/* Pushing to NICs through the inventory's command, taking that back, and checking for drift. */
#include "tests/support/practice.h"
#include "tests/support/sql.h"

#include <signal.h>
#include <unistd.h>

static const char *found; /* all NICs at the start */

static void start_cluster(void)
{
    start_switches("sonic-restconf", 1, "--hosts=3");
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    add_step("nics", "{\"rpg_ai_rate\": 50, \"rpg_time_reset\": 100}");
    found = nic_contents();
}

static const char *rate_of(int host, const char *nic)
{
    return read_whole(nic_file(host, nic, "rpg_ai_rate"), NULL);
}

TEST(nics_are_shown_changed_and_rolled_back)
{
    start_cluster();
    json_t *plan = json_of(PUSH);
    assert_string_equal(text_at(plan, "hosts.2.state"), "would change");
    assert_int_equal(json_array_size(at(plan, "hosts.2.changes")), 4);
    assert_exactly(number_at(plan, "hosts.0.changes.0.from"), 300);
    assert_exactly(number_at(plan, "hosts.0.changes.0.to"), 100);
    assert_string_equal(nic_contents(), found);

    assert_contains(output_of(PUSH " --apply"), "gpu01 to gpu03");
    assert_string_equal(rate_of(1, "eth0"), "50\n");
    assert_string_equal(rate_of(3, "eth1"), "50\n");
    assert_string_equal(text_at(json_of(PUSH " --apply"), "hosts.1.state"), "nothing to do");
    assert_false(file_exists("leaf01.log"));

    assert_string_equal(text_at(json_of(ROLLBACK), "hosts.1.state"), "would change");
    assert_string_equal(text_at(json_of(ROLLBACK " --apply --only gpu02"), "hosts.0.state"), "restored");
    assert_string_equal(rate_of(1, "eth0"), "50\n");
    assert_string_equal(rate_of(2, "eth0"), "5\n");
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(nic_contents(), found);
}

TEST(a_host_that_cannot_be_read_stops_the_push_before_any_write)
{
    start_cluster();
    write_text("gpu02.fault", "down read");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "hosts.1.problem"), "No route to host");
    write_text("hosts/gpu03/bin/mlxconfig", "#!/bin/sh\necho 'USER_PROGRAMMABLE_CC   True(1)'\n");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "hosts.2.problem"), "DCQCN");
    write_text(nic_file(1, "eth1", "rpg_gd"), "0xb\n");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "hosts.0.problem"), "0xb");
    require(unlink(nic_file(2, "eth0", "rpg_ai_rate")) == 0);
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "hosts.1.problem"), "rpg_ai_rate");
    assert_null(strstr(read_whole("gpu01.log", NULL), "write"));
}

TEST(a_file_that_an_old_driver_lacks_is_no_obstacle_at_its_default)
{
    start_cluster();
    require(unlink(nic_file(2, "eth0", "rpg_gd")) == 0);
    assert_string_equal(text_at(json_of(PUSH " --apply"), "hosts.1.state"), "changed");
    assert_false(file_exists(nic_file(2, "eth0", "rpg_gd")));
}

TEST(a_failed_write_restores_every_host)
{
    start_cluster();
    write_text("gpu03.fault", "lose");
    json_t *lost = json_of_failure(PUSH " --apply");
    assert_string_equal(text_at(lost, "hosts.0.state"), "restored");
    assert_string_equal(text_at(lost, "hosts.2.state"), "restored");
    assert_string_equal(nic_contents(), found);

    write_text("gpu02.fault", "down");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "hosts.1.state"), "unknown");
    assert_string_equal(nic_contents(), found);
    assert_string_equal(
        sql_text("rocetune.db",
                 "SELECT group_concat(switch || ' ' || state) FROM journal WHERE state != 'closed'"),
        "gpu02 doubtful");
}

TEST(a_value_that_a_nic_rounds_is_noticed_and_undone)
{
    start_cluster();
    replace_text("inventory.yaml", "command: \"", "command: \"sed 's/ 5 50$/ 5 48/' | ");
    json_t *pushed = json_of_failure(PUSH " --apply");
    assert_contains(text_at(pushed, "hosts.0.problem"), "48");
    assert_string_equal(text_at(pushed, "hosts.0.state"), "restored");
    assert_string_equal(text_at(pushed, "hosts.1.state"), "not changed");
    assert_string_equal(nic_contents(), found);
}

TEST(a_script_that_comes_too_late_writes_nothing)
{
    start_cluster();
    require(
        shell(
            "cp hosts/gpu01/bin/uname hosts/gpu01/bin/date; sed -i s/gpu01.practice/99999999999/ hosts/gpu01/bin/date")
            .exit_code == 0);
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "hosts.0.state"), "unchanged");
    assert_string_equal(nic_contents(), found);
}

TEST(the_canary_soaks_before_the_other_hosts_change)
{
    start_cluster();
    write_text("health", formatted("#!/bin/sh\necho $ROCETUNE_HOST | cat - %s %s >seen\nexit 3\n",
                                   nic_file(1, "eth0", "rpg_ai_rate"), nic_file(2, "eth0", "rpg_ai_rate")));
    require(shell("chmod +x health").exit_code == 0);
    assert_contains(text_at(json_of_failure(PUSH " --apply --health ./health"), "hosts.0.problem"), " 3");
    assert_string_equal(read_whole("seen", NULL), "gpu01\n50\n5\n");
    assert_string_equal(nic_contents(), found);
}

TEST(a_push_that_is_killed_is_rolled_back)
{
    start_cluster();
    write_text("gpu01.fault", "hang");
    const child pushing = start_rocetune(PUSH " --apply", 0);
    while (strcmp(rate_of(1, "eth1"), "50\n") != 0 && is_running(pushing))
        pause_briefly();
    require(kill(pushing.id, SIGKILL) == 0);
    (void)wait_for(pushing);
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "hosts.0.state"), "restored");
    assert_string_equal(nic_contents(), found);
}

TEST(others_values_stop_a_push_and_a_rollback)
{
    start_cluster();
    write_text(nic_file(2, "eth1", "rpg_hai_rate"), "70\n");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "hosts.1.state"), "drifted");
    found = nic_contents();
    (void)output_of(PUSH " --apply --accept-drift");
    assert_string_equal(read_whole(nic_file(2, "eth1", "rpg_hai_rate"), NULL), "50\n");

    write_text(nic_file(3, "eth0", "rpg_ai_rate"), "77\n");
    assert_string_equal(text_at(json_of_failure(ROLLBACK " --apply"), "hosts.2.state"), "changed by others");
    assert_string_equal(rate_of(3, "eth0"), "77\n");
    assert_string_equal(rate_of(1, "eth0"), "5\n");
    (void)output_of(ROLLBACK " --apply --overwrite");
    assert_string_equal(nic_contents(), found);
}

TEST(steps_go_to_their_places_and_come_back_in_turns)
{
    start_cluster();
    const char *switches = configurations(1);
    add_step("switches", "{\"rpg_ai_rate\": 50, \"rpg_time_reset\": 100, \"kmin\": 400000}");
    add_step("nics", "{\"rpg_ai_rate\": 90, \"rpg_time_reset\": 100, \"kmin\": 400000}");
    assert_exits(PUSH " --apply --step 2", 2, "step 1", "NICs");
    for (int done = 0; done < 3; done++)
        (void)output_of(formatted(PUSH " --apply --done %d", done));
    assert_string_equal(rate_of(2, "eth0"), "90\n");

    replace_text("inventory.yaml", "command: \"",
                 formatted("command: \"echo $(cat %s) $(grep -c 400000 leaf01.json) >>path; ",
                           nic_file(1, "eth0", "rpg_ai_rate")));
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(shell("uniq path").out, "90 1\n50 1\n50 0\n5 0\n");
    assert_string_equal(nic_contents(), found);
    assert_string_equal(configurations(1), switches);
}

TEST(advice_without_steps_goes_to_both_places_or_to_neither)
{
    start_cluster();
    const char *switches = configurations(1);
    set_advice("{\"rpg_ai_rate\": 50, \"kmin\": 400000}");
    write_text("gpu01.fault", "lose");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "switches.0.state"), "restored");
    assert_string_equal(configurations(1), switches);
    assert_string_equal(text_at(json_of(PUSH " --apply"), "switches.0.state"), "changed");
    assert_string_equal(rate_of(3, "eth0"), "50\n");
}

TEST(a_check_expects_what_was_pushed_and_only_reads)
{
    start_cluster();
    add_step("switches", "{\"rpg_ai_rate\": 50, \"rpg_time_reset\": 100, \"kmin\": 400000}");
    (void)output_of(PUSH " --check");
    assert_string_equal(text_at(json_of_failure(PUSH " --check --done 1"), "hosts.0.state"), "drifted");
    (void)output_of(PUSH " --apply");
    (void)output_of(PUSH " --check");
    (void)output_of(PUSH " --apply --done 1");
    (void)output_of(PUSH " --check");
    (void)output_of(PUSH " --check --done 2");

    const char *writes = writes_received(1);
    write_text(nic_file(2, "eth0", "rpg_ai_rate"), "5\n"); /* as after a reboot */
    json_t *checked = json_of_failure(PUSH " --check");
    assert_string_equal(text_at(checked, "switches.0.state"), "nothing to do");
    assert_string_equal(text_at(checked, "hosts.1.state"), "drifted");
    assert_exactly(number_at(checked, "hosts.1.changes.0.to"), 50);
    replace_text("leaf01.json", "\"400000\"", "\"150000\"");
    assert_string_equal(text_at(json_of_failure(PUSH " --check --only leaf01"), "switches.0.state"),
                        "drifted");
    assert_string_equal(writes_received(1), writes);
    assert_string_equal(rate_of(2, "eth0"), "5\n");
    assert_exits(PUSH " --check --apply", 2, "--check", "--apply");
}

TEST(the_kernels_own_files_are_written_by_a_plain_shell)
{
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    add_step("nics", "{\"rpg_ai_rate\": 50}");
    const char *path = "kernel/debug/mlx5/0000:3b:00.0/cc_params/rp_ai_rate";
    require(
        shell(
            formatted(
                "mkdir -p bin $(dirname %s); echo 5 >%s; printf '#!/bin/sh\\necho node7\\n' >bin/uname; chmod +x bin/uname",
                path, path))
            .exit_code == 0);
    write_text("inventory.yaml",
               "hosts: {command: 'PATH=$PWD/bin:$PATH SYSFS=$PWD MLXCONFIG=false sh', names: node7, "
               "nics: '0000:3b:00.0', files: debugfs}\n");
    (void)output_of(PUSH " --apply");
    assert_string_equal(read_whole(path, NULL), "50\n");
    replace_text("inventory.yaml", "node7", "node8");
    assert_contains(text_at(json_of_failure(PUSH), "hosts.0.problem"), "node7");
    assert_contains(rocetune(ROLLBACK " --apply").err, "node7");
}

TEST(bad_lists_of_hosts_are_refused)
{
    static const char *const cases[][2] = {{"names: a, nics: eth0", "command"},
                                           {"command: sh, nics: eth0", "names"},
                                           {"command: sh, names: 'a;b', nics: eth0", "a;b"},
                                           {"command: sh, names: a, nics: '$(x)'", "$(x)"},
                                           {"command: sh, names: ['a[1-3]', a2], nics: eth0", "a2"},
                                           {"command: sh, names: a, nics: eth0, files: proc", "proc"}};
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("inventory.yaml", formatted("hosts: {%s}\n", cases[i][0]));
        assert_exits(PUSH, 2, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(nics_are_shown_changed_and_rolled_back),
        WITH_PROGRAM(a_host_that_cannot_be_read_stops_the_push_before_any_write),
        WITH_PROGRAM(a_file_that_an_old_driver_lacks_is_no_obstacle_at_its_default),
        WITH_PROGRAM(a_failed_write_restores_every_host),
        WITH_PROGRAM(a_value_that_a_nic_rounds_is_noticed_and_undone),
        WITH_PROGRAM(a_script_that_comes_too_late_writes_nothing),
        WITH_PROGRAM(the_canary_soaks_before_the_other_hosts_change),
        WITH_PROGRAM(a_push_that_is_killed_is_rolled_back),
        WITH_PROGRAM(others_values_stop_a_push_and_a_rollback),
        WITH_PROGRAM(steps_go_to_their_places_and_come_back_in_turns),
        WITH_PROGRAM(advice_without_steps_goes_to_both_places_or_to_neither),
        WITH_PROGRAM(a_check_expects_what_was_pushed_and_only_reads),
        WITH_PROGRAM(the_kernels_own_files_are_written_by_a_plain_shell),
        WITH_PROGRAM(bad_lists_of_hosts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
