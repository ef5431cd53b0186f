/* Every test here runs for each driver, against practice switches over TLS. */
#include "tests/support/practice.h"

#include <signal.h>
#include <unistd.h>

static const char RAISED[] = "{\"kmin\": 2000000, \"kmax\": 4000000, \"pmax\": 0.2}";
static const char LOWERED[] = "{\"kmin\": 50000, \"kmax\": 100000, \"pmax\": 0.07}";

static const char *driver, *factory;
static int switch_count;

static void set_up(int count)
{
    switch_count = count;
    start_switches(driver, count, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice(RAISED);
    factory = configurations(count);
}

static void assert_as_from_the_factory(void)
{
    assert_string_equal(configurations(switch_count), factory);
}

/* A threshold as the switch's file has it. The practice Junos counts in percent of 5 MB. */
static const char *as_held(int bytes)
{
    return strcmp(driver, "junos") == 0 ? formatted("\"%d\"", bytes / 50000) : formatted("%d", bytes);
}

#define WANTED "2MB / 4MB / 20%"

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

TEST(a_dry_run_shows_the_difference_and_writes_nothing)
{
    set_up(2);
    json_t *shown = json_of(PUSH);
    assert_string_equal(text_at(shown, "switches.1.state"), "would change");
    assert_int_equal(json_array_size(at(shown, "switches.1.profiles")), 1);
    assert_exactly(number_at(shown, "switches.1.profiles.0.from.kmax"), 1500000);
    assert_contains(output_of(PUSH), WANTED);
    assert_string_equal(writes_received(2), "");
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "nothing to do");
}

/* Each new minimum is beyond the old maximum, or the other way round, so the two must go together. */
TEST(thresholds_are_raised_and_lowered_and_roll_back_to_the_first_values)
{
    set_up(3);
    const char *said_by_push = output_of(PUSH " --apply");
    assert_names(said_by_push, "reboot");
    assert_int_equal(occurrences(configurations(3), as_held(4000000)), 3);

    const char *writes = writes_received(3);
    assert_string_equal(text_at(json_of(PUSH " --apply"), "switches.2.state"), "nothing to do");
    assert_exactly(number_at(json_of(ROLLBACK), "switches.2.profiles.0.to.kmin"), 150000);
    assert_string_equal(writes_received(3), writes);

    set_advice(LOWERED);
    assert_string_equal(text_at(json_of(PUSH " --apply --accept-drift"), "switches.2.state"), "changed");
    assert_exactly(number_at(json_of(PUSH), "switches.0.profiles.0.from.pmax"), 0.07);
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.2.state"), "restored");
    assert_as_from_the_factory();
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.2.state"), "nothing to do");
}

TEST(switch_3_of_8_refusing_leaves_all_8_as_they_were)
{
    set_up(8);
    plan_fault(3, "refuse always");
    json_t *outcome = json_of_failure(PUSH " --apply --parallel 1");
    static const char *const states[] = {"restored", "restored", "unchanged", "not changed"};
    for (int n = 0; n < 8; n++)
        assert_string_equal(text_at(outcome, formatted("switches.%d.state", n)), states[n < 3 ? n : 3]);
    assert_as_from_the_factory();
    assert_exits(PUSH " --apply", 1, "leaf03");
    assert_as_from_the_factory();
}

TEST(a_canary_that_fails_keeps_the_push_from_the_others)
{
    set_up(3);
    plan_fault(1, "differ");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "switches.0.problem"), WANTED);
    assert_null(strstr(writes_received(3), "leaf02"));
    assert_as_from_the_factory();
}

TEST(every_fault_in_a_write_is_named_and_undone)
{
    static const char *const cases[][2] = {
        {"401", "401"},     {"500", "500"},        {"503", "503"},
        {"html", "reply"},  {"hang", "timed out"}, {"truncate", "transfer closed"},
        {"fail-later", ""}, {"differ", WANTED},    {"redirect", "redirect"}};
    set_up(3);
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  timeout: 2s\n  apply_timeout: 2s\n");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        plan_fault(2, cases[i][0]);
        json_t *outcome = json_of_failure(PUSH " --apply");
        assert_contains(text_at(outcome, "switches.1.problem"), cases[i][1]);
        assert_string_equal(text_at(outcome, "switches.0.state"), "restored");
        assert_string_not_equal(text_at(outcome, "switches.1.state"), "changed");
        assert_as_from_the_factory();
    }
    assert_null(strstr(read_whole("leaf02.log", NULL), "elsewhere"));
}

TEST(a_fault_in_reading_stops_the_push_before_any_write)
{
    static const char *const cases[][2] = {{"401 read", "401"},
                                           {"500 read", "500"},
                                           {"html read", "JSON"},
                                           {"huge read", " MiB"},
                                           {"truncate read always", "transfer closed"},
                                           {"wrong-certificate", "certificate"}};
    set_up(2);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        plan_fault(2, cases[i][0]);
        assert_contains(text_at(json_of_failure(PUSH " --apply"), "switches.1.problem"), cases[i][1]);
    }
    plan_fault(2, "503 read"); /* this one passes, so a read is tried again */
    (void)output_of(PUSH);
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  timeout: 2s\n");
    plan_fault(2, "hang read");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "switches.1.problem"), "timed out");
    assert_string_equal(writes_received(2), "");
}

static void stop_in_mid_push(const char *fault, int signal_number)
{
    plan_fault(3, fault);
    const child pushing = start_rocetune(PUSH " --apply --parallel 1", 0);
    for (; file_exists("leaf03.fault"); pause_briefly())
        require(is_running(pushing));
    assert_exits(ROLLBACK " --apply", 1, "rocetune.db", "push");
    require(kill(pushing.id, signal_number) == 0);
    const finished run = wait_for(pushing);
    assert_int_equal(run.exit_code, 128 + signal_number);
    assert_shows(run.out, signal_number == SIGINT ? "leaf03 unknown" : "");
    assert_string_not_equal(configurations(switch_count), factory);
}

TEST(after_a_kill_in_mid_push_rollback_restores_every_switch)
{
    set_up(8);
    stop_in_mid_push("hang", SIGKILL);
    (void)output_of(ROLLBACK " --apply");
    assert_as_from_the_factory();
    stop_in_mid_push("hang", SIGINT);
    (void)output_of(PUSH " --apply"); /* finishing the job instead must not lose the old values */
    assert_int_equal(occurrences(configurations(8), as_held(4000000)), 8);
    (void)output_of(ROLLBACK " --apply");
    assert_as_from_the_factory();
}

TEST(a_write_that_lands_after_its_client_gave_up_is_undone_too)
{
    set_up(1);
    const char *inventory = read_whole("inventory.yaml", NULL);
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  timeout: 1s\n  apply_timeout: 100ms\n");
    plan_fault(1, "slow");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "switches.0.state"), "unknown");
    write_text("inventory.yaml", inventory);
    (void)output_of(ROLLBACK " --apply");
    require(sleep(4) == 0); /* by now the slow write has had its turn */
    assert_as_from_the_factory();
}

TEST(a_switch_that_cannot_be_restored_is_reported_and_stays_in_the_journal)
{
    set_up(2);
    (void)output_of(PUSH " --apply");
    plan_fault(2, "refuse always");
    assert_string_equal(text_at(json_of_failure(ROLLBACK " --apply"), "switches.1.state"), "changed");
    plan_fault(2, "500 read always");
    assert_string_equal(text_at(json_of_failure(ROLLBACK " --apply"), "switches.1.state"), "unknown");
    plan_fault(2, "");
    (void)output_of(ROLLBACK " --apply");
    assert_as_from_the_factory();
}

TEST(rollback_leaves_what_someone_else_has_changed)
{
    set_up(2);
    (void)output_of(PUSH " --apply");
    replace_text("leaf01.json", as_held(4000000), as_held(5000000));
    const char *theirs = read_whole("leaf01.json", NULL);
    json_t *outcome = json_of_failure(ROLLBACK " --apply");
    assert_string_equal(text_at(outcome, "switches.0.state"), "changed by others");
    assert_string_equal(text_at(outcome, "switches.1.state"), "restored");
    assert_string_equal(read_whole("leaf01.json", NULL), theirs);
    (void)output_of(ROLLBACK " --apply --overwrite");
    assert_as_from_the_factory();

    (void)output_of(PUSH " --apply");
    replace_text("leaf01.json", as_held(4000000), as_held(5000000));
    (void)output_of(PUSH " --apply --accept-drift");
    json_t *undone = at(json_of(ROLLBACK " --apply"), "switches.0");
    assert_exactly(number_at(undone, "profiles.0.to.kmax"), 5000000);
    assert_string_not_equal(text_at(undone, "remark"), "");
    assert_string_equal(read_whole("leaf01.json", NULL), theirs);
    (void)output_of(ROLLBACK " --apply --overwrite"); /* the first values are still within reach */
    assert_as_from_the_factory();
}

TEST(after_two_pushes_rollback_tells_a_reboot_from_a_colleague)
{
    set_up(2);
    const char *at_boot = read_whole("leaf01.json", NULL);
    (void)output_of(PUSH " --apply");
    set_advice("{\"kmin\": 3000000}");
    (void)output_of(PUSH " --apply --accept-drift");
    write_text("leaf01.json", at_boot);
    replace_text("leaf02.json", as_held(4000000), as_held(5000000)); /* which only the first push wrote */
    json_t *outcome = json_of_failure(ROLLBACK " --apply");
    assert_string_equal(text_at(outcome, "switches.0.state"), "unchanged");
    assert_string_equal(text_at(outcome, "switches.1.state"), "changed by others");
    assert_names(text_at(outcome, "switches.1.remark"), "--overwrite", "150");
}

TEST(a_queue_that_does_not_mark_is_refused)
{
    set_up(1);
    if (strcmp(driver, "nvue") == 0)
        replace_text("leaf01.json", "enabled", "disabled");
    else if (strcmp(driver, "eapi") == 0)
        replace_text("leaf01.json", "random-detect ecn minimum-threshold 150",
                     "random-detect drop minimum-threshold 150");
    else if (strcmp(driver, "nxapi") == 0)
        replace_text("leaf01.json", "1500 kbytes drop-probability 100 weight 0 ecn",
                     "1500 kbytes drop-probability 100 weight 0");
    else if (strcmp(driver, "junos") == 0)
        replace_text("leaf01.json", "explicit-congestion-notification", "excess-priority");
    else
        replace_text("leaf01.json", "ECN_ALL", "ECN_NONE");
    assert_contains(text_at(json_of_failure(PUSH " --apply"), "switches.0.problem"), "queue 3");
    assert_string_equal(writes_received(1), "");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(a_dry_run_shows_the_difference_and_writes_nothing),
        WITH_PROGRAM(thresholds_are_raised_and_lowered_and_roll_back_to_the_first_values),
        WITH_PROGRAM(switch_3_of_8_refusing_leaves_all_8_as_they_were),
        WITH_PROGRAM(a_canary_that_fails_keeps_the_push_from_the_others),
        WITH_PROGRAM(every_fault_in_a_write_is_named_and_undone),
        WITH_PROGRAM(a_fault_in_reading_stops_the_push_before_any_write),
        WITH_PROGRAM(after_a_kill_in_mid_push_rollback_restores_every_switch),
        WITH_PROGRAM(a_write_that_lands_after_its_client_gave_up_is_undone_too),
        WITH_PROGRAM(a_switch_that_cannot_be_restored_is_reported_and_stays_in_the_journal),
        WITH_PROGRAM(rollback_leaves_what_someone_else_has_changed),
        WITH_PROGRAM(after_two_pushes_rollback_tells_a_reboot_from_a_colleague),
        WITH_PROGRAM(a_queue_that_does_not_mark_is_refused),
    };
    if (count != 2)
        return 2;
    driver = words[1];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
