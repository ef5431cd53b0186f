/* Switches' buffers and thresholds, and what CNPs meet on their way back. */
#include "tests/support/jobs.h"

static const char CONFIG[] =
    "{\"BUFFER_POOL\": {\"ingress_lossless_pool\": {\"size\": \"5000000\", \"xoff\": \"1000000\"}},\n"
    " \"BUFFER_PROFILE\": {\"lossless\": {\"xoff\": \"200000\", \"dynamic_th\": \"-2\"}, \"lossy\": {\"dynamic_th\": \"3\"}},\n"
    " \"BUFFER_PG\": {\"Ethernet0|0\": {\"profile\": \"lossy\"}, \"Ethernet0|3-4\": {\"profile\": \"[BUFFER_PROFILE|lossless]\"}},\n"
    " \"PORT\": {\"Ethernet0\": {\"speed\": \"200000\"}}}";

static const sim_port *first_port(void)
{
    return &loaded.net.network.ports[0];
}

static double pool_bytes(void)
{
    return loaded.net.network.nodes[first_port()->peer].shared_bytes;
}

/* Each of n ports holds alpha B / (1 + alpha n) of the shared buffer B. */
TEST(ports_pause_at_their_share_of_the_buffer_at_any_threshold)
{
    write_incast(8, "8MB");
    assert_ok(load_text("fabric: {servers: 9, link: 100Gbps, switch_buffer: 16MB}\n" FLOW_WORKLOAD
                        "settings: {preset: pfc-only}\n"));
    assert_exactly(first_port()->pfc_alpha, 1);
    for (int e = 0; e < 2; e++)
        for (int exponent = -5; exponent <= 3; exponent += 2) {
            const metrics measured = run_seeds(both_engines[e], 1, formatted("dynamic_th=%d", exponent));
            assert_near(measured.of[METRIC_PEAK_QUEUE],
                        pool_bytes() * 8 * exp2(exponent) / (1 + 8 * exp2(exponent)), 0.08);
            assert_between(measured.of[METRIC_PEAK_QUEUE], 0, 16e6);
        }
}

TEST(a_chip_gives_its_pool_and_rounds_thresholds_to_cells)
{
    write_incast(2, "4MB");
    assert_ok(load_text("fabric: {servers: 9, link: 400G, switch: Spectrum4}\n" FLOW_WORKLOAD));
    assert_exactly(pool_bytes(), 52161690);
    assert_exactly(first_port()->headroom_bytes, 283648);
    const metrics measured = run_seeds(&sim_fluid_engine, 1, "kmin=100000");
    assert_near(measured.of[METRIC_PEAK_QUEUE] / measured.of[METRIC_PEAK_OVER_KMIN], 521 * 192, 1e-9);
    assert_ok(load_text("fabric: {servers: 9, link: 400G, switch: tomahawk3}\n" FLOW_WORKLOAD));
    assert_exactly(settings_general(&loaded.current, SETTING_DYNAMIC_TH), -2);
}

TEST(a_configuration_gives_the_buffer_unless_the_scenario_does)
{
    write_incast(2, "4MB");
    write_text("config_db.json", CONFIG);
    assert_ok(
        load_text("fabric: {servers: 9, link: 100G}\n" FLOW_WORKLOAD "settings: {from: config_db.json}\n"));
    assert_exactly(pool_bytes(), 4e6);
    assert_exactly(first_port()->pfc_alpha, 0.25);
    assert_exactly(first_port()->headroom_bytes, 100e3);
    assert_int_equal(loaded.noticed.notes.count, 0);

    assert_ok(load_text(
        "fabric: {servers: 9, link: 100G, switch_buffer: 9MB, pfc_alpha: 0.125, headroom: 50KB}\n" FLOW_WORKLOAD
        "settings: {from: config_db.json}\n"));
    assert_exactly(pool_bytes(), 9e6 - 9 * (50e3 + SIM_RESERVED_BYTES));
    assert_exactly(first_port()->pfc_alpha, 0.125);
    assert_int_equal(loaded.noticed.notes.count, 3);
}

static double peak_bytes(const sim_engine *engine, const char *keys)
{
    assert_ok(load_text(formatted("fabric: {servers: 9, link: 100Gbps, %s}\n" FLOW_WORKLOAD
                                  "settings: {kmin: 100KB, kmax: 101KB, rate_to_set_on_first_cnp: 10Gbps}\n",
                                  keys)));
    return run_seeds(engine, 1, "").of[METRIC_PEAK_QUEUE];
}

/* Three senders fill a queue at 25 GB/s until they hear of it. */
TEST(feedback_delay_lets_a_queue_grow_that_much_longer)
{
    write_incast(3, "16MB");
    for (int e = 0; e < 2; e++)
        assert_near(peak_bytes(both_engines[e], "feedback_delay: 400us") -
                        peak_bytes(both_engines[e], "feedback_delay: 0us"),
                    400 * 25e3, 0.03);
}

/* The CNPs for hosts 1 and 2 wait behind what others send to them, and not when their ports are free. */
TEST(cnps_in_the_data_queue_wait_only_behind_data)
{
    for (int e = 0; e < 2; e++) {
        write_incast(3, "4MB");
        assert_exactly(peak_bytes(both_engines[e], "cnp_queue: data"),
                       peak_bytes(both_engines[e], "cnp_queue: priority"));
        write_text("flows.csv", "src,dst,bytes\n1,0,4MB\n2,0,4MB\n3,1,4MB\n4,1,4MB\n5,2,4MB\n6,2,4MB\n");
        assert_true(peak_bytes(both_engines[e], "cnp_queue: data") >
                    1.1 * peak_bytes(both_engines[e], "cnp_queue: priority"));
    }
}

TEST(a_nic_without_dcqcn_keeps_its_settings_out_of_the_search)
{
    static const char *const dumps[] = {"ROCE_CC_LEGACY_DCQCN True(1)\nUSER_PROGRAMMABLE_CC False(0)\n",
                                        "ROCE_CC_LEGACY_DCQCN False(0)\n", "USER_PROGRAMMABLE_CC True(1)\n"};
    write_incast(2, "4MB");
    for (int i = 0; i < COUNT_OF(dumps); i++) {
        write_text("nic.txt", formatted("%sRPG_AI_RATE_P1 200000\n", dumps[i]));
        assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD "settings: {from: nic.txt}\n"));
        assert_int_equal(scenario_varied(&loaded, SETTING_RPG_AI_RATE) != NULL, i == 0);
        assert_non_null(scenario_varied(&loaded, SETTING_KMIN));
        assert_true(
            setting_fits_device(SETTING_RPG_AI_RATE, settings_general(&loaded.current, SETTING_RPG_AI_RATE)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(ports_pause_at_their_share_of_the_buffer_at_any_threshold),
        WITH_JOBS(a_chip_gives_its_pool_and_rounds_thresholds_to_cells),
        WITH_JOBS(a_configuration_gives_the_buffer_unless_the_scenario_does),
        WITH_JOBS(feedback_delay_lets_a_queue_grow_that_much_longer),
        WITH_JOBS(cnps_in_the_data_queue_wait_only_behind_data),
        WITH_JOBS(a_nic_without_dcqcn_keeps_its_settings_out_of_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
