#include "tests/support/scenarios.h"

#include <glob.h>

#define TWO_SPEEDS \
    "fabric: {servers: 8, leaves: 2, spines: 2, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD

TEST(bad_scenarios_are_refused_with_file_line_and_cause)
{
    static const char *const cases[][3] = {
        {"", "scenario.yaml:1: ", "YAML"},
        {"fabric: [", "scenario.yaml:2: ", "YAML"},
        {STAR_FABRIC, "scenario.yaml:1: ", "workloads"},
        {STAR_FABRIC FLOW_WORKLOAD "setings: {}\n", "scenario.yaml:3: ", "'settings'"},
        {"fabric:\n  servers: 9\n  link: 100\n" FLOW_WORKLOAD, "scenario.yaml:3: link", "'100'"},
        {"fabric: {servers: 9, servers: 9, link: 100G}\n" FLOW_WORKLOAD, "scenario.yaml:1: ", "'servers'"},
        {"fabric: {servers: 9, leaves: 3, link: 100G}\n" FLOW_WORKLOAD, "scenario.yaml:1: fabric", "spines"},
        {"fabric: {servers: 500000, gpus_per_server: 8, link: 100G}\n" FLOW_WORKLOAD,
         "scenario.yaml:1: fabric", "4000001"},
        {"fabric: {servers: 9, link: 100G, switch_buffer: 20KB}\n" FLOW_WORKLOAD, "scenario.yaml:1: fabric",
         "switch_buffer"},
        {STAR_FABRIC "workload: {flows: absent.csv}\n", "scenario.yaml:2: flows", "absent.csv"},
        {STAR_FABRIC "workload: {flows: flows.csv, sync: ring}\n", "scenario.yaml:2: sync", "layers"},
        {STAR_FABRIC "workload: {layers: [{forward: 1ms, backward: 1ms}]}\n", "scenario.yaml:2: workload",
         "parameters"},
        {STAR_FABRIC "workload: {layers: [{bytes: 4, forward: 1ms, backward: 1ms}], workers: 10}\n",
         "scenario.yaml:2: workload", "10 workers"},
        {STAR_FABRIC "workload: {layers: [{bytes: 4, forward: 0s, backward: 0s}], workers: 1}\n",
         "scenario.yaml:2: workload", "computes"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 2MB}\n", "scenario.yaml:3: settings", "1.5MB"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {pmax: 20}\n", "scenario.yaml:3: pmax", "100%"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {rpg_time_reset: 1.5}\n", "scenario.yaml:3: rpg_time_reset",
         "'1.5'"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {partition: 4MB}\n", "scenario.yaml:3: partition",
         "bytescheduler"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {kmin@spine: 4KB}\n", "scenario.yaml:3: ", "kmin@spine"},
        {STAR_FABRIC FLOW_WORKLOAD "settings: {preset: sonik}\n", "scenario.yaml:3: ", "'sonic'"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [scheduler]}\n", "scenario.yaml:3: vary", "dcqcn"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {ranges: {kmin: [2MB, 1MB]}}\n", "scenario.yaml:3: kmin", "LOW"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {ranges: {rpg_threshold: [1, 99]}}\n",
         "scenario.yaml:3: rpg_threshold", "0 to 31"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [kmin], ranges: {kmin: [2MB, 3MB]}}\n",
         "scenario.yaml:3: tune", "1.5MB"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {vary: [ecn], ranges: {rpg_ai_rate: [1, 9]}}\n",
         "scenario.yaml:3: rpg_ai_rate", "tune.vary"},
        {STAR_FABRIC FLOW_WORKLOAD "tune: {limits: {pause_time: 5}}\n", "scenario.yaml:3: pause_time", "'5'"},
        {STAR_FABRIC "workloads: [{name: a, flows: flows.csv}, {name: a, flows: flows.csv}]\n",
         "scenario.yaml:2: workloads", "'a'"},
    };
    write_incast(2, "1MB");
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(load_text(cases[i][0]), cases[i][1], cases[i][2]);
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
    assert_contains(loaded.noticed.notes.items[0].text, "1500KB");
}

static const char *noted(const char *section, const char *key)
{
    const ledger_entry *entry = ledger_find(&loaded.origins, section, key);
    require(entry != NULL);
    return formatted("%s", entry->value);
}

TEST(values_are_noted_as_a_scenario_would_give_them)
{
    write_incast(2, "1MB");
    assert_ok(load_text("fabric: {servers: 9, link: 100G, pfc_alpha: 12.5%}\n" FLOW_WORKLOAD));
    assert_string_equal(noted("fabric", "pfc_alpha"), "0.125");
    assert_string_equal(noted("workload", "weight"), "1");
    assert_string_equal(noted("tune", "vary"), "[ecn, dcqcn]");
    assert_true(scenario_is_derived("fabric.shared_pool") && !scenario_is_derived("fabric.feedback_delay"));

    const int guard_count = loaded.tuning.guard_count, varied_count = loaded.tuning.varied_count;
    assert_ok(
        load_text(formatted("fabric: {servers: 9, link: 100G, pfc_alpha: 0.125}\n" FLOW_WORKLOAD
                            "tune: {vary: %s, guards: %s, ranges: {kmin: %s}}\n",
                            noted("tune", "vary"), noted("tune", "guards"), noted("tune.ranges", "kmin"))));
    assert_int_equal(loaded.tuning.guard_count, guard_count);
    assert_int_equal(loaded.tuning.varied_count, varied_count);
}

TEST(a_kmin_or_a_range_under_one_packet_gets_a_warning)
{
    static const char *const cases[][2] = {{"settings: {kmin: 150}", "150KB"},
                                           {"tune: {ranges: {kmin: [1000, 3000]}}", "3000KB"}};
    write_incast(2, "1MB");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load_text(formatted(STAR_FABRIC FLOW_WORKLOAD "%s\n", cases[i][0])));
        require(loaded.noticed.notes.count == 1);
        assert_contains(loaded.noticed.notes.items[0].text, cases[i][1]);
    }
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
        WITH_JOBS(a_preset_goes_first_and_single_values_refine_it),
        WITH_JOBS(vary_takes_groups_tiers_and_single_settings),
        WITH_JOBS(thresholds_that_lack_their_unit_get_a_warning),
        WITH_JOBS(values_are_noted_as_a_scenario_would_give_them),
        WITH_JOBS(a_kmin_or_a_range_under_one_packet_gets_a_warning),
        WITH_JOBS(every_example_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
