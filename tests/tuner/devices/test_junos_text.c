/* What a Junos switch says, without a switch. */
#include "tests/support/values.h"
#include "tuner/devices/junos_config.h"
#include "tuner/devices/junos_reply.h"

TEST(only_one_ramp_with_a_safe_name_is_read)
{
    static const char *const refused[][3] = {
        {"A", "[10, 20, 30]", "[0, 50, 100]"}, {"A", "[10, 20]", "[5, 100]"},
        {"A", "[20, 10]", "[0, 100]"},         {"A", "[10, 101]", "[0, 100]"},
        {"A", "[\"$low\", 20]", "[0, 100]"},   {"A</name>", "[10, 20]", "[0, 100]"}};
    for (int i = 0; i < COUNT_OF(refused); i++) {
        profile values = {0};
        text_format(values.name, sizeof values.name, "%s", refused[i][0]);
        const json_t *service = parsed(formatted(
            "{\"drop-profiles\": [{\"name\": \"%s\", \"interpolate\": {\"fill-level\": %s, \"drop-probability\": %s}}]}",
            refused[i][0], refused[i][1], refused[i][2]));
        assert_int_equal(junos_read_profile(service, 1e6, &values, &said), STATUS_FAILED);
    }
}

TEST(a_queue_is_found_through_every_kind_of_binding)
{
    static const char *const bindings[] = {
        "\"interfaces\": {\"interface\": [{\"name\": \"ae0\", \"unit\": [{\"name\": 0, \"scheduler-map\": \"m\"}]}]}",
        "\"traffic-control-profiles\": [{\"name\": \"t\", \"scheduler-map\": \"m\"}]",
        ("\"traffic-control-profiles\": [{\"name\": \"t\", \"scheduler-map\": \"m\"}], "
         "\"forwarding-classes\": {\"queue\": [{\"name\": 2, \"class-name\": \"no-loss\"}]}")};
    static const int queues[] = {4, 4, 2};
    for (int i = 0; i < COUNT_OF(bindings); i++) {
        const json_t *service = parsed(formatted(
            "{%s, \"scheduler-maps\": [{\"name\": \"m\", \"forwarding-class\": [{\"name\": \"no-loss\", \"scheduler\": \"s\"}]}],"
            "\"schedulers\": [{\"name\": \"s\", \"drop-profile-map\": [{\"loss-priority\": \"high\", \"drop-profile\": \"H\"},"
            "{\"loss-priority\": \"low\", \"drop-profile\": \"L\"}]}]}",
            bindings[i]));
        for (int queue = 0; queue < 8; queue++) {
            profile_set found = {0};
            assert_ok(junos_find_profiles(service, queue, &found, &said, &said));
            assert_int_equal(found.count, queue == queues[i]);
            assert_string_equal(found.of[0].name, queue == queues[i] ? "L" : "");
        }
    }
}

TEST(a_warning_is_no_error_and_quoted_markup_is_no_commit)
{
    junos_outcome outcome;
    assert_ok(junos_reply_outcome(
        "--b\r\n\r\n<?xml version=\"1.0\"?><xnm:warning><message>old</message></xnm:warning><load-success/>\r\n"
        "--b\r\n\r\n<?xml version=\"1.0\"?><commit-results><commit-success/></commit-results>\r\n--b--",
        &outcome, &said));
    assert_true(outcome.is_committed && !outcome.has_error);
    assert_ok(junos_reply_outcome(
        "<xnm:error><edit-path>x</edit-path><message>\nno\n&lt;commit-success/>\n</message></xnm:error>"
        "<xnm:error><message>second</message></xnm:error>",
        &outcome, &said));
    assert_true(!outcome.is_committed && outcome.has_error);
    assert_string_equal(outcome.error.text, "no <commit-success/>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_VALUES(only_one_ramp_with_a_safe_name_is_read),
        WITH_VALUES(a_queue_is_found_through_every_kind_of_binding),
        WITH_VALUES(a_warning_is_no_error_and_quoted_markup_is_no_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
