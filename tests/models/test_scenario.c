#include "models/settings/presets.h"
#include "tests/support/jobs.h"

#include <glob.h>

#define TWO_SPEEDS \
    "fabric: {servers: 8, leaves: 2, spines: 2, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD

TEST(bad_scenarios_are_refused_with_file_line_and_cause)
{
    static const char *const cases[][2] = {
        {"", "scenario.yaml"},
        {"fabric: [", "scenario.yaml:"},
        {STAR_FABRIC, "expected either a workload section"},
        {STAR_FABRIC FLOW_WORKLOAD "setings: {}\n",
         "scenario.yaml:3: unknown key 'setings'; did you mean 'settings'?"},
        {"fabric:\n  servers: 9\n  link: 100\n" FLOW_WORKLOAD, "scenario.yaml:3: link: "},
        {"fabric: {servers: 9, servers: 9, link: 100G}\n" FLOW_WORKLOAD, "twice"},
        {"fabric: {servers: 9, leaves: 3, link: 100G}\n" FLOW_WORKLOAD, "nothing joins the 3 leaves"},
        {"fabric: {servers: 500000, gpus_per_server: 8, link: 100G}\n" FLOW_WORKLOAD, "the limits are"},
        {"fabric: {servers: 9, link: 100G, switch_buffer: 20KB}\n" FLOW_WORKLOAD, "buffer"},
        {STAR_FABRIC "workload: {flows: absent.csv}\n", "scenario.yaml:2: flows: cannot open absent.csv"},
        {STAR_FABRIC "workload: {flows: flows.csv, sync: ring}\n", "this is for training jobs"},
        {STAR_FABRIC "workload: {layers: [{forward: 1ms, backward: 1ms}]}\n", "no layer has parameters"},
        {STAR_FABRIC "workload: {layers: [{bytes: 4, forward: 1ms, backward: 1ms}], workers: 10}\n",
         "do not fit"},
        {STAR_FABRIC "workload: {layers: [{bytes: 4, forward: 0s, backward: 0s}], workers: 1}\n",
         "neither computes"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 2MB}\n", "expected kmin under kmax"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {pmax: 20}\n", "pmax: expected 0% to 100%"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {rpg_time_reset: 1.5}\n", "whole number of us"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {partition: 4MB}\n", "framework: bytescheduler"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {kmin@spine: 4KB}\n", "the fabric has no spine"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {preset: sonik}\n", "did you mean 'sonic'?"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [scheduler]}\n", "nothing to vary"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {ranges: {kmin: [2MB, 1MB]}}\n", "LOW at most HIGH"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {ranges: {rpg_threshold: [1, 99]}}\n",
         "a device holds only 0 to 31"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [kmin], ranges: {kmin: [2MB, 3MB]}}\n",
         "even at the ends of their ranges"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [ecn], ranges: {rpg_ai_rate: [1, 9]}}\n", "not varied"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {limits: {pause_time: 5}}\n", "expected current, none, or a time"},
        {STAR_FABRIC "workloads: [{name: a, flows: flows.csv}, {name: a, flows: flows.csv}]\n",
         "two workloads are named 'a'"},
    };
    write_incast(2, "1MB");
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(load_text(cases[i][0]), cases[i][1]);
}

TEST(nic_settings_take_nvidias_units_or_their_own)
{
    write_incast(2, "1MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD
                        "settings: {rpg_time_reset: 2ms, rpg_ai_rate: 1Gbps, rpg_hai_rate: 70,\n"
                        "  rpg_byte_reset: 64KB, clamp_tgt_rate: true}\n"));
    assert_exactly(settings_general(&loaded.current, SETTING_RPG_TIME_RESET), 2000);
    assert_exactly(settings_general(&loaded.current, SETTING_RPG_AI_RATE), 1000);
    assert_exactly(settings_general(&loaded.current, SETTING_RPG_HAI_RATE), 70);
    assert_exactly(settings_general(&loaded.current, SETTING_RPG_BYTE_RESET), 1000);
    assert_exactly(settings_general(&loaded.current, SETTING_CLAMP_TGT_RATE), 1);
}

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
    }
}

static double kmin_on(int tier, double gbps, const char *changes)
{
    const settings values = changed_settings(changes);
    return knobs_marking(&values, &loaded.net, (port_class){tier, gbps * 1e9}).kmin_bytes;
}

TEST(thresholds_scale_with_port_speed_unless_they_are_given)
{
    write_incast(2, "1MB");
    assert_ok(load_text(TWO_SPEEDS "settings: {kmin: 100KB}\n"));
    assert_exactly(kmin_on(1, 100, ""), 100e3);
    assert_exactly(kmin_on(1, 400, ""), 400e3);
    assert_exactly(kmin_on(2, 400, "kmin@400G=250KB"), 250e3);
    assert_exactly(kmin_on(2, 400, "kmin@400G=250KB kmin@spine=70KB"), 70e3);
    assert_exactly(kmin_on(1, 400, "kmin@400G=250KB kmin@spine=70KB"), 250e3);
    assert_exactly(kmin_on(1, 400, "kmin@leaf=10KB"), 40e3);
}

TEST(a_preset_goes_first_and_single_values_refine_it)
{
    write_incast(2, "1MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD "settings: {pmax: 9%, preset: sonic}\n"));
    assert_exactly(settings_general(&loaded.current, SETTING_KMIN), 1048576);
    assert_exactly(settings_general(&loaded.current, SETTING_PMAX), 0.09);
}

TEST(vary_takes_groups_tiers_and_single_settings)
{
    write_incast(2, "1MB");
    assert_ok(load_text(TWO_SPEEDS "tune: {vary: [ecn@spine, rpg_gd], ranges: {kmin: [50KB, 90KB]}}\n"));
    const varied_setting *varied = loaded.tuning.varied;
    assert_int_equal(loaded.tuning.varied_count, 4);
    assert_string_equal(setting_key_text(&loaded.current.entries[varied[0].entry].key).text, "kmin@spine");
    assert_exactly(loaded.current.entries[varied[0].entry].value, 600e3); /* what those ports have today */
    assert_exactly(varied[0].range.high, 90e3);
    assert_int_equal(varied[3].entry, SETTING_RPG_GD);
}

TEST(thresholds_that_lack_their_unit_get_a_warning)
{
    write_incast(2, "1MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 150, kmax: 1500}\n"));
    require(loaded.noticed.notes.count == 1);
    assert_contains(loaded.noticed.notes.items[0].text, "did you mean 1500KB?");
}

TEST(every_example_loads)
{
    glob_t examples;
    require(glob(SOURCE_FOLDER "/examples/*.yaml", 0, NULL, &examples) == 0);
    for (size_t i = 0; i < examples.gl_pathc; i++) {
        assert_ok(load_file(examples.gl_pathv[i]));
        assert_int_equal(loaded.noticed.notes.count, 0);
    }
    globfree(&examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(bad_scenarios_are_refused_with_file_line_and_cause),
        WITH_JOBS(nic_settings_take_nvidias_units_or_their_own),
        WITH_JOBS(every_setting_can_be_simulated_held_and_read_back),
        WITH_JOBS(thresholds_scale_with_port_speed_unless_they_are_given),
        WITH_JOBS(a_preset_goes_first_and_single_values_refine_it),
        WITH_JOBS(vary_takes_groups_tiers_and_single_settings),
        WITH_JOBS(thresholds_that_lack_their_unit_get_a_warning),
        WITH_JOBS(every_example_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
