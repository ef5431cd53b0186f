/* What is particular to the NX-API driver. */
#include "tests/support/practice.h"

#define FACTORY_THRESHOLDS "150 kbytes maximum-threshold 1500 kbytes"

static void set_up(void)
{
    start_switches("nxapi", 1, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice("{\"kmin\": 400000, \"pmax\": 0.07}");
}

static void attach_to_a_port(const char *policy)
{
    replace_text("leaf01.json", "\"attached\": {",
                 formatted("\"attached\": {\"interface Ethernet1/1\": \"%s\",", policy));
}

static const char *marking_at(const char *path)
{
    return text_at(parsed(configurations(1)), formatted("policies.%s", path));
}

TEST(only_the_roce_class_of_attached_policies_changes_and_keeps_its_other_words)
{
    set_up();
    replace_text("leaf01.json", FACTORY_THRESHOLDS " drop-probability 100 weight 0",
                 FACTORY_THRESHOLDS " drop-probability 100 weight 3 cap-average");
    const char *other_class = marking_at("ROCE.c-out-8q-q1.0"), *spare = marking_at("SPARE.c-out-8q-q3.0");
    assert_contains(text_at(json_of(PUSH " --apply"), "switches.0.remark"), "weight");
    assert_string_equal(
        marking_at("ROCE.c-out-8q-q3.1"),
        "random-detect minimum-threshold 400000 bytes maximum-threshold 1500000 bytes drop-probability 7 weight 3 cap-average ecn");
    assert_string_equal(marking_at("ROCE.c-out-8q-q1.0"), other_class);
    assert_string_equal(marking_at("SPARE.c-out-8q-q3.0"), spare);
}

TEST(packets_and_the_classes_of_a_chip_with_four_queues_go_back_in_their_own_words)
{
    set_up();
    replace_text("leaf01.json", FACTORY_THRESHOLDS, "70 packets maximum-threshold 900 packets");
    replace_text("leaf01.json", "c-out-8q-q3", "c-out-q-default");
    replace_text("inventory.yaml", "leaf01,", "leaf01, queue: 0,");
    json_t *before = parsed(configurations(1));
    json_t *pushed = json_of(PUSH " --apply --accept-drift");
    assert_true(json_is_null(at(pushed, "switches.0.profiles.0.from.kmin")));
    assert_contains(marking_at("ROCE.c-out-q-default.1"), "minimum-threshold 400000 bytes");
    (void)output_of(ROLLBACK " --apply");
    assert_true(json_equal(parsed(configurations(1)), before));
}

/* The switch's own policies cannot be changed. */
TEST(a_second_policy_that_is_refused_takes_the_first_one_back)
{
    set_up();
    replace_text("leaf01.json", "\"SPARE\"", "\"default-out\"");
    attach_to_a_port("default-out");
    json_t *before = parsed(configurations(1));
    const finished run = rocetune(PUSH " --apply --accept-drift --json");
    assert_int_equal(run.exit_code, 1);
    assert_string_equal(text_at(parsed(run.out), "switches.0.state"), "restored");
    assert_contains(text_at(parsed(run.out), "switches.0.problem"), "% Invalid command");
    assert_true(json_equal(parsed(configurations(1)), before));
}

TEST(names_and_lines_that_cannot_be_sent_back_are_refused)
{
    static const char *const edits[][2] = {
        {FACTORY_THRESHOLDS, "150 cells maximum-threshold 1500 cells"},
        {FACTORY_THRESHOLDS " drop-probability 100", FACTORY_THRESHOLDS},
        {FACTORY_THRESHOLDS, FACTORY_THRESHOLDS " ; reload"},
        {"minimum-threshold " FACTORY_THRESHOLDS, "threshold burst-optimized"},
        {FACTORY_THRESHOLDS " drop-probability 100 weight 0 ecn", "150"},
        {"\"system qos\": \"ROCE\"", "\"system qos\": \"SPARE;reload\""}};
    set_up();
    replace_text("leaf01.json", "\"SPARE\"", "\"SPARE;reload\"");
    const char *sound = configurations(1);
    for (int i = 0; i < COUNT_OF(edits); i++) {
        write_text("leaf01.json", sound);
        replace_text("leaf01.json", edits[i][0], edits[i][1]);
        assert_exits(PUSH " --apply --accept-drift", 1, "leaf01");
    }
    assert_string_equal(writes_received(1), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(only_the_roce_class_of_attached_policies_changes_and_keeps_its_other_words),
        WITH_PROGRAM(packets_and_the_classes_of_a_chip_with_four_queues_go_back_in_their_own_words),
        WITH_PROGRAM(a_second_policy_that_is_refused_takes_the_first_one_back),
        WITH_PROGRAM(names_and_lines_that_cannot_be_sent_back_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
