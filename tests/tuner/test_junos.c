/* What is particular to the Junos driver. The practice switch has fill levels of 3% and 30% of 5 MB. */
#include "tests/support/practice.h"

#include <signal.h>

static void set_up(const char *advice)
{
    start_switches("junos", 1, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice(advice);
}

static void assert_ramp(int profile_index, const char *low, const char *high, const char *percent)
{
    json_t *points = at(parsed(configurations(1)),
                        formatted("class-of-service.drop-profiles.%d.interpolate", profile_index));
    assert_true(json_equal(
        points, parsed(formatted("{\"fill-level\": [\"%s\", \"%s\"], \"drop-probability\": [\"0\", \"%s\"]}",
                                 low, high, percent))));
}

TEST(thresholds_go_to_the_nearest_fill_level_and_are_shown_as_they_will_be)
{
    set_up("{\"kmin\": 410000, \"kmax\": 1640000, \"pmax\": 0.2}");
    json_t *pushed = json_of(PUSH " --apply");
    assert_ramp(1, "8", "33", "20");
    assert_ramp(0, "50", "90", "100");
    assert_exactly(number_at(pushed, "switches.0.profiles.0.to.kmin"), 400000);
    assert_exactly(number_at(pushed, "switches.0.profiles.0.to.kmax"), 1650000);
    assert_contains(text_at(pushed, "switches.0.remark"), "410KB");
    assert_true(json_is_true(at(pushed, "switches.0.saved")));
    assert_string_equal(text_at(json_of(PUSH), "switches.0.state"), "nothing to do");
}

TEST(advice_that_no_fill_level_comes_near_is_refused_before_any_request)
{
    static const char *const cases[][2] = {{"{\"kmin\": 70000}", "max_rounding"},
                                           {"{\"kmin\": 10000}", "max_rounding"},
                                           {"{\"kmin\": 150000, \"kmax\": 6000000}", "100%"},
                                           {"{\"kmin\": 1490000, \"kmax\": 1510000}", "30%"}};
    set_up("{\"kmin\": 400000}");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        set_advice(cases[i][0]);
        assert_exits(PUSH " --apply", 2, cases[i][1]);
    }
    set_advice("{\"kmin\": 70000, \"kmax\": 1500000}");
    replace_text("inventory.yaml", ", queue_buffer: 5MB", "");
    assert_exits(PUSH " --apply", 2, "queue_buffer");
    assert_false(file_exists("leaf01.log"));
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  queue_buffer: 5MB\n  max_rounding: 30%\n");
    (void)output_of(PUSH " --apply");
    assert_ramp(1, "1", "30", "100");
}

TEST(a_baseline_between_fill_levels_is_drift_only_if_it_is_far_from_them)
{
    start_switches("junos", 1, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 153KB}\n");
    set_advice("{\"kmin\": 400000}");
    assert_string_equal(text_at(json_of(PUSH), "switches.0.state"), "would change");
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 170KB}\n");
    set_advice("{\"kmin\": 400000}");
    assert_string_equal(text_at(json_of(PUSH), "switches.0.state"), "drifted");

    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 400KB}\n");
    set_advice("{\"kmin\": 401000}"); /* the same level, which the switch does not have */
    (void)output_of(PUSH " --apply --accept-drift");
    assert_ramp(1, "8", "30", "100");
}

TEST(rollback_is_exact_whatever_the_inventory_now_says_of_the_buffer)
{
    static const char *const later_keys[] = {", queue_buffer: 7MB", ""};
    set_up("{\"kmin\": 400000}");
    const char *inventory = read_whole("inventory.yaml", NULL), *before = configurations(1);
    for (int i = 0; i < COUNT_OF(later_keys); i++) {
        write_text("inventory.yaml", inventory);
        (void)output_of(PUSH " --apply");
        replace_text("inventory.yaml", ", queue_buffer: 5MB", later_keys[i]);
        assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "restored");
        assert_string_equal(configurations(1), before);
    }
}

TEST(each_profile_may_have_a_buffer_of_its_own)
{
    start_switches("junos", 1, NULL);
    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD);
    set_advice("{\"kmin\": 400000}");
    replace_text(
        "inventory.yaml", "leaf01,",
        "leaf01, tier: leaf, profiles: [{profile: ROCE, speed: 100G}, {profile: SPARE, speed: 400G, queue_buffer: 10MB}],");
    replace_text("leaf01.json", "\"interface\": [",
                 "\"interface\": [{\"name\": \"et-0/0/9\", \"scheduler-map\": \"unused\"},");
    replace_text("leaf01.json", "\"name\": \"spare\"",
                 "\"name\": \"spare\", \"explicit-congestion-notification\": [null]");
    assert_exactly(number_at(json_of(PUSH " --apply --accept-drift"), "switches.0.profiles.1.from.kmin"),
                   1e6);
    assert_ramp(1, "8", "30", "100");
    assert_ramp(2, "16", "60", "100");
}

TEST(a_colleagues_lock_stops_the_push_with_the_switchs_own_words)
{
    set_up("{\"kmin\": 400000}");
    replace_text("leaf01.json", "{", "{\"locked-by\": \"<ann & bob>\",");
    json_t *outcome = parsed(rocetune(PUSH " --apply --json").out);
    assert_string_equal(text_at(outcome, "switches.0.state"), "unchanged");
    assert_contains(text_at(outcome, "switches.0.problem"), "<ann & bob>");
    assert_ramp(1, "3", "30", "100");
}

TEST(a_commit_that_waits_for_confirmation_is_left_to_whoever_made_it)
{
    set_up("{\"kmin\": 400000}");
    (void)output_of(PUSH " --apply");
    (void)output_of("tune scenario.yaml --trials 1 --db other.db");
    require(shell("mv rocetune.db first.db; mv other.db rocetune.db").exit_code == 0);
    set_advice("{\"kmin\": 400000, \"pmax\": 0.5}");
    plan_fault(1, "hang");
    const child pushing = start_rocetune(PUSH " --apply --accept-drift", 0);
    for (; !strstr(configurations(1), "\"0\",\n            \"50\""); pause_briefly())
        require(is_running(pushing));
    require(kill(pushing.id, SIGKILL) == 0);
    (void)wait_for(pushing);

    const char *writes = writes_received(1);
    assert_exits(PUSH, 1, "leaf01");
    assert_exits(ROLLBACK " --apply --db first.db", 1, "leaf01");
    assert_string_equal(writes_received(1), writes);
    (void)output_of(ROLLBACK " --apply");
    (void)output_of(ROLLBACK " --apply --db first.db");
    assert_ramp(1, "3", "30", "100");
}

TEST(a_profile_from_a_group_is_refused)
{
    set_up("{\"kmin\": 400000}");
    replace_text("leaf01.json", "\"drop-profile\": \"ROCE\"", "\"drop-profile\": \"SHARED\"");
    replace_text(
        "leaf01.json", "{",
        "{\"group\": [{\"name\": \"SHARED\", \"interpolate\": {\"fill-level\": [3, 30], \"drop-probability\": [0, 100]}}],");
    assert_contains(text_at(parsed(rocetune(PUSH " --apply --json").out), "switches.0.problem"), "group");
    assert_string_equal(writes_received(1), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(thresholds_go_to_the_nearest_fill_level_and_are_shown_as_they_will_be),
        WITH_PROGRAM(advice_that_no_fill_level_comes_near_is_refused_before_any_request),
        WITH_PROGRAM(a_baseline_between_fill_levels_is_drift_only_if_it_is_far_from_them),
        WITH_PROGRAM(rollback_is_exact_whatever_the_inventory_now_says_of_the_buffer),
        WITH_PROGRAM(each_profile_may_have_a_buffer_of_its_own),
        WITH_PROGRAM(a_colleagues_lock_stops_the_push_with_the_switchs_own_words),
        WITH_PROGRAM(a_commit_that_waits_for_confirmation_is_left_to_whoever_made_it),
        WITH_PROGRAM(a_profile_from_a_group_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
