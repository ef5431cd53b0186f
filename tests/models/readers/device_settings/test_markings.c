#include "models/readers/device_settings/eos_running_config.h"
#include "models/readers/device_settings/nic_dump.h"
#include "models/readers/device_settings/switch_table.h"
#include "tests/support/readings.h"

TEST(a_table_gives_a_marking_for_each_tier_and_speed)
{
    const reading *found = reading_of(&switch_table_format, sample_file("switch-table.csv"));
    assert_exactly(setting_found(found, SETTING_KMIN, (port_class){1, 100e9}), 200e3);
    assert_exactly(setting_found(found, SETTING_KMAX, (port_class){1, 400e9}), 2e6);
    assert_exactly(setting_found(found, SETTING_PMAX, (port_class){2, 400e9}), 0.1);
}

TEST(an_eos_port_marks_as_its_profile_says)
{
    const reading *found = reading_of(&eos_config_format, sample_file("eos-config.txt"));
    assert_exactly(setting_found(found, SETTING_KMIN, (port_class){0}), 256e3);
    assert_exactly(setting_found(found, SETTING_KMAX, (port_class){0}), 512e3);
    assert_exactly(setting_found(found, SETTING_PMAX, (port_class){0}), 1);
}

TEST(a_nic_prints_one_setting_in_three_ways)
{
    static const char *const dumps[] = {
        "RPG_TIME_RESET_P1    600\n", "/sys/class/net/eth0/ecn/roce_rp/rpg_time_reset:600\n",
        "/sys/kernel/debug/mlx5/0000:3b:00.0/cc_params/rp_time_reset:0x258\n"};
    for (int i = 0; i < COUNT_OF(dumps); i++)
        assert_exactly(setting_found(reading_of(&nic_dump_format, file_of(dumps[i])), SETTING_RPG_TIME_RESET,
                                     (port_class){0}),
                       600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_table_gives_a_marking_for_each_tier_and_speed),
        IN_SCRATCH(an_eos_port_marks_as_its_profile_says),
        IN_SCRATCH(a_nic_prints_one_setting_in_three_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
