#include "tests/support/readings.h"

TEST(a_later_value_for_the_same_ports_replaces_the_earlier)
{
    reading *found = new_reading();
    assert_false(reading_gives_marking(found));
    const found_setting given[] = {{SETTING_KMIN, 100e9, .value = 1e5},
                                   {SETTING_KMIN, 400e9, .value = 4e5},
                                   {SETTING_KMIN, 100e9, .value = 2e5}};
    for (int i = 0; i < COUNT_OF(given); i++)
        assert_ok(reading_setting(found, "input", given[i], &said));
    assert_int_equal(found->settings.count, 2);
    assert_exactly(setting_found(found, SETTING_KMIN, (port_class){0, 100e9}), 2e5);
    assert_true(reading_gives_marking(found));
    assert_refused(
        reading_setting(found, "input", (found_setting){SETTING_PMAX, .value = 2, .line = 7}, &said),
        "input:7: ", "pmax");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_later_value_for_the_same_ports_replaces_the_earlier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
