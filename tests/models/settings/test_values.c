#include "models/settings/presets.h"
#include "tests/support/fabrics.h"

TEST(every_setting_can_be_simulated_held_and_read_back)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const setting_info *info = &setting_table[id];
        double value;
        assert_ok(setting_parse_value(id, setting_value_text(id, info->default_value).text, &value, &said));
        assert_exactly(value, info->default_value);
        assert_true(setting_fits_device(id, value));
        assert_true(info->simulated.low <= info->device.low && info->device.low <= info->searched.low);
        assert_true(info->searched.high <= info->device.high && info->device.high <= info->simulated.high);
        if (!info->words)
            continue;
        int word_count = 0;
        while (info->words[word_count])
            word_count++;
        assert_exactly(info->simulated.high, word_count - 1);
        assert_true(word_count <= MAX_CHOICES);
    }
}

static settings values;

static void put(const char *name, const char *text)
{
    setting_key key;
    double value;
    assert_ok(setting_parse_key(name, &key, &said));
    assert_ok(setting_parse_value(key.id, text, &value, &said));
    assert_ok(settings_put(&values, &key, value, &said));
}

static double kmin_on(const fabric *net, int tier, double gbps)
{
    return knobs_marking(&values, net, (port_class){tier, gbps * 1e9}).kmin_bytes;
}

TEST(thresholds_scale_with_port_speed_unless_they_are_given)
{
    const fabric *net = fabric_of((clos_shape){.servers = 8, .leaves = 2, .spines = 2, .uplink_bps = 400e9});
    settings_set_defaults(&values);
    put("kmin", "100KB");
    const settings general = values;
    assert_exactly(kmin_on(net, 1, 100), 100e3);
    assert_exactly(kmin_on(net, 1, 400), 400e3);
    put("kmin@400G", "250KB");
    assert_exactly(kmin_on(net, 2, 400), 250e3);
    put("kmin@spine", "70KB");
    assert_exactly(kmin_on(net, 2, 400), 70e3);
    assert_exactly(kmin_on(net, 1, 400), 250e3);
    values = general;
    put("kmin@leaf", "10KB");
    assert_exactly(kmin_on(net, 1, 400), 40e3);
}

TEST(a_job_has_its_own_value_or_else_the_general_one)
{
    settings_set_defaults(&values);
    put("bucket", "8MB");
    put("bucket@llama", "2MB");
    assert_exactly(settings_for_job(&values, SETTING_BUCKET, "llama"), 2e6);
    assert_exactly(settings_for_job(&values, SETTING_BUCKET, "gpt"), 8e6);
    assert_refused(setting_parse_key("buckt", &(setting_key){0}, &said), "'buckt'", "'bucket'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(every_setting_can_be_simulated_held_and_read_back),
        IN_SCRATCH(thresholds_scale_with_port_speed_unless_they_are_given),
        IN_SCRATCH(a_job_has_its_own_value_or_else_the_general_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
