/* Routing policies on cases worked out by hand. Hosts 0 and 1 are on leaf 4, and 2 and 3 on leaf 5; the
 * spines are 6 and 7. */
#include "tests/support/jobs.h"

#include "common/units.h"

enum { SEEDS = 12 };

static const char *const policies[] = {"routing=ecmp", "routing=flowlet", "routing=spray",
                                       "routing=tensor-aware"};

static void load_two_spines(const char *more, const char *workload)
{
    assert_ok(
        load_text(formatted("fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps, header: 0, %s}\n%s"
                            "settings: {preset: pfc-only}\n",
                            more, workload)));
}

static double sending_us(double megabytes, double gbps)
{
    return megabytes * 8e3 / gbps;
}

static interval times_over_seeds(const sim_engine *engine, const char *changes)
{
    interval times = {INFINITY, 0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const double own_us = time_us(run_with((run_options){.engine = engine, .seed = seed}, changes));
        times = (interval){lesser(times.low, own_us), greater(times.high, own_us)};
    }
    return times;
}

TEST(tensor_aware_parts_two_pieces_that_hashing_may_join)
{
    write_text("flows.csv", "src,dst,bytes\n0,2,20MB\n1,3,20MB\n");
    load_two_spines("", FLOW_WORKLOAD);
    for (int e = 0; e < 2; e++) {
        assert_near(times_over_seeds(both_engines[e], "routing=ecmp").high, sending_us(40, 100), 0.01);
        assert_near(times_over_seeds(both_engines[e], "routing=tensor-aware").high, sending_us(20, 100),
                    0.01);
    }
}

TEST(the_urgent_piece_gets_the_faster_path)
{
    /* The last flow tells when flow b ended. */
    for (int is_urgent = 0; is_urgent <= 1; is_urgent++) {
        write_text(
            "flows.csv",
            formatted(
                "id,src,dst,bytes,urgency,after,delay_us\na,0,2,20MB,3,,\nb,1,3,20MB,%d,,\nc,0,1,1,0,b,5000\n",
                is_urgent ? 0 : 7));
        load_two_spines("faults: [{between: [leaf 4, spine 6], speed: 40Gbps}]", FLOW_WORKLOAD);
        for (int e = 0; e < 2; e++)
            assert_near(time_us(run_seeds(both_engines[e], 4, "routing=tensor-aware")) - 5000,
                        sending_us(20, is_urgent ? 100 : 40), 0.02);
    }
}

TEST(a_leaf_learns_of_other_leaves_pieces_only_after_the_delay)
{
    write_text("flows.csv", "src,dst,bytes,delay_us\n0,4,20MB,0\n2,5,20MB,20\n");
    for (int delay_us = 10; delay_us <= 30; delay_us += 20) {
        assert_ok(load_text(formatted(
            "fabric: {servers: 6, leaves: 3, spines: 2, link: 100Gbps, header: 0, routing: tensor-aware, report_delay: %dus}\n" FLOW_WORKLOAD
            "settings: {preset: pfc-only}\n",
            delay_us)));
        assert_near(times_over_seeds(&sim_fluid_engine, "").high, sending_us(delay_us < 20 ? 20 : 40, 100),
                    0.03);
    }
}

TEST(spray_goes_at_twice_the_slower_of_two_paths)
{
    write_text("flows.csv", "src,dst,bytes\n0,2,100MB\n");
    load_two_spines("faults: [{between: [4, 6], speed: 25Gbps}]", FLOW_WORKLOAD);
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=spray")), sending_us(100, 50), 0.01);
}

TEST(a_sprayed_message_pays_for_reordering)
{
    write_text("flows.csv", "src,dst,bytes\n0,2,4096KB\n");
    load_two_spines("reorder_cost: 100us", FLOW_WORKLOAD);
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=spray")) -
                        time_us(run_seeds(both_engines[e], 1, "")),
                    100, 0.02);
}

TEST(the_strands_of_a_sprayed_pair_act_as_one_sender)
{
    /* The uplinks are too fast to matter, so the incast must go as it does on one path. */
    write_text("flows.csv", "src,dst,bytes\n0,4,30MB\n1,4,30MB\n2,4,30MB\n3,4,30MB\n");
    for (int has_window = 0; has_window <= 1; has_window++) {
        assert_ok(load_text(formatted(
            "fabric: {servers: 8, leaves: 2, spines: 4, link: 100Gbps, uplink: 400Gbps, reorder_cost: 0us}\n"
            "workload: {flows: flows.csv%s}\nsettings: {rpg_time_reset: 50, rpg_ai_rate: 500, rpg_hai_rate: 2000}\n",
            has_window ? ", window: 160KB" : "")));
        for (int e = 0; e < 2; e++) {
            const metrics whole = run_seeds(both_engines[e], 8, ""),
                          sprayed = run_seeds(both_engines[e], 8, "routing=spray");
            assert_near(time_us(sprayed), time_us(whole), 0.05);
            assert_near(sprayed.of[METRIC_PEAK_QUEUE], whole.of[METRIC_PEAK_QUEUE], 0.15);
        }
    }
}

#define TWENTY_MESSAGES \
    "workload: {layers: [{bytes: 10MB, forward: 1ms, backward: 1ms}], sync: parameter-server, workers: 1, placement: scattered, seed: 2, iterations: 20}\n"

TEST(flowlets_move_only_after_a_silence)
{
    /* A push and a pull of 10 MB, each on a path of 100 or 25 Gb/s, with 2 ms of compute between. */
    const double fast_us = 2050 + sending_us(20, 100), slow_us = 2050 + sending_us(20, 25);
    assert_ok(load_text(
        "fabric: {servers: 2, leaves: 2, spines: 2, link: 100Gbps, header: 0, flowlet_gap: 1s, faults: [{between: [2, 4], speed: 25Gbps}]}\n" TWENTY_MESSAGES
        "settings: {preset: pfc-only}\n"));
    const interval stuck = times_over_seeds(&sim_fluid_engine, "routing=flowlet");
    assert_near(stuck.low, fast_us, 0.01);
    assert_near(stuck.high, slow_us, 0.01);
    loaded.net.balancing.flowlet_gap_ps = sim_from_seconds(1e-3);
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 4, "routing=flowlet")), (fast_us + slow_us) / 2, 0.06);
    assert_near(times_over_seeds(&sim_fluid_engine, "routing=tensor-aware").high, fast_us, 0.01);
}

#define BUSY_JOB \
    "workload: {layers: [{bytes: 6MB, forward: 100us, backward: 200us, repeat: 4}], framework: bytescheduler, sync: parameter-server, parameter_servers: 2}\n"

TEST(with_one_path_all_policies_agree)
{
    assert_ok(load_text("fabric: {servers: 6, leaves: 2, spines: 1, link: 100Gbps}\n" BUSY_JOB));
    for (int e = 0; e < 2; e++)
        for (int p = 1; p < COUNT_OF(policies); p++)
            assert_exactly(time_us(run_seeds(both_engines[e], 1, policies[p])),
                           time_us(run_seeds(both_engines[e], 1, policies[0])));
}

TEST(every_policy_delivers_every_byte_on_any_engine_and_path)
{
    assert_ok(load_text(
        "fabric: {type: fat-tree, servers: 8, pods: 2, leaves: 8, spines: 4, cores: 4, parallel_uplinks: 2, nic_ports: 2, link: 100Gbps,"
        " faults: [{between: [8, 16], speed: 25Gbps}, {between: [9, 16], speed: down}]}\n" BUSY_JOB));
    const run_options ways[] = {{.engine = &sim_fluid_engine},
                                {.engine = &sim_fluid_engine, .plain_steps = true},
                                {.engine = &sim_packet_engine},
                                {.engine = &sim_packet_engine, .packet_share = 0.3}};
    for (int p = 0; p < COUNT_OF(policies); p++)
        for (int w = 0; w < COUNT_OF(ways); w++) {
            const metrics measured = run_with(ways[w], formatted("%s queue_pairs=2", policies[p]));
            assert_near(measured.of[METRIC_FABRIC_BYTES], 2 * 6 * 24e6, 1e-4);
            assert_between(time_us(measured), measured.of[METRIC_BANDWIDTH_BOUND], 40000);
        }
}

TEST(sampling_works_under_every_policy)
{
    assert_ok(load_text(
        "fabric: {servers: 8, leaves: 4, spines: 2, link: 100Gbps}\n"
        "workload: {layers: [{bytes: 12MB, forward: 0us, backward: 10us, repeat: 40}], placement: scattered, piece_overhead: 0us, iterations: 1}\n"
        "settings: {preset: pfc-only, bucket: 1MB}\n"));
    for (int p = 1; p < COUNT_OF(policies); p++)
        assert_near(time_us(run_with(
                        (run_options){
                            .engine = &sim_fluid_engine, .seed = 1, .tolerance = 0.05, .window_effort = 1e8},
                        policies[p])),
                    time_us(run_seeds(&sim_fluid_engine, 1, policies[p])), 0.05);
}

TEST(a_failed_link_is_routed_around_and_a_bad_fault_is_refused)
{
    write_text("flows.csv", "src,dst,bytes\n0,2,20MB\n1,3,20MB\n");
    load_two_spines("faults: [{between: [spine 7, leaf 5], speed: down}]", FLOW_WORKLOAD);
    assert_near(times_over_seeds(&sim_fluid_engine, "routing=spray").low, sending_us(40, 100), 0.01);

    static const char *const refusals[][3] = {
        {"{between: [4, 5], speed: down}", "scenario.yaml:1: faults", "4 to 5"},
        {"{between: [4, 6], speed: 200Gbps}", "scenario.yaml:1: speed", "'200Gbps'"},
        {"{between: [spine 0, leaf 4], speed: down}", "scenario.yaml:1: between", "'spine 0'"},
        {"{between: [4], speed: down}", "scenario.yaml:1: between", "[leaf1, spine3]"},
        {"{between: [4, 6], speed: down}, {between: [4, 7], speed: down}", "flows.csv:2: ", "host 2"}};
    for (int i = 0; i < COUNT_OF(refusals); i++)
        assert_refused(
            load_text(formatted(
                "fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps, faults: [%s]}\n" FLOW_WORKLOAD,
                refusals[i][0])),
            refusals[i][1], refusals[i][2]);
}

/* The uplinks have 125 Gb/s together. Spraying gives the slow one half. */
TEST(adaptive_routing_loads_uplinks_by_their_speed_and_their_other_traffic)
{
    write_text("flows.csv", "src,dst,bytes\n0,2,20MB\n1,3,20MB\n");
    load_two_spines("faults: [{between: [leaf 4, spine 6], speed: 25Gbps}]", FLOW_WORKLOAD);
    for (int e = 0; e < 2; e++) {
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=spray")), sending_us(20, 25), 0.02);
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=adaptive")), sending_us(40, 125), 0.02);
    }
    write_text("flows.csv", "src,dst,bytes,path\n0,2,20MB,4 6 5\n1,3,20MB,\n");
    load_two_spines("", FLOW_WORKLOAD);
    for (int e = 0; e < 2; e++) {
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=spray")), sending_us(30, 100), 0.02);
        assert_near(time_us(run_seeds(both_engines[e], 1, "routing=adaptive")), sending_us(20, 100), 0.05);
    }
}

TEST(a_given_path_is_followed_and_its_collisions_are_measured)
{
    const char *yaml = "fabric: {servers: 4, leaves: 2, spines: 2, link: 100Gbps}\n" FLOW_WORKLOAD;
    write_text("flows.csv", "src,dst,bytes,path\n0,2,4096000,4 6 5\n1,3,4096000,4 7 5\n");
    assert_ok(load_text(yaml));
    assert_exactly(run_seeds(&sim_fluid_engine, 3, "").of[METRIC_COLLISION_TIME], 0);
    write_text("flows.csv", "src,dst,bytes,path\n0,2,4096000,4 6 5\n1,3,4096000,4 6 5\n");
    assert_ok(load_text(yaml));
    assert_near(run_seeds(&sim_fluid_engine, 3, "").of[METRIC_COLLISION_TIME], 4178000 * 8 / 100e3, 1e-6);
    write_text("flows.csv", "src,dst,bytes,path\n0,2,1MB,4 5\n");
    assert_refused(load_text(yaml), "flows.csv:2: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_given_path_is_followed_and_its_collisions_are_measured),
        WITH_JOBS(tensor_aware_parts_two_pieces_that_hashing_may_join),
        WITH_JOBS(the_urgent_piece_gets_the_faster_path),
        WITH_JOBS(a_leaf_learns_of_other_leaves_pieces_only_after_the_delay),
        WITH_JOBS(spray_goes_at_twice_the_slower_of_two_paths),
        WITH_JOBS(a_sprayed_message_pays_for_reordering),
        WITH_JOBS(the_strands_of_a_sprayed_pair_act_as_one_sender),
        WITH_JOBS(flowlets_move_only_after_a_silence),
        WITH_JOBS(with_one_path_all_policies_agree),
        WITH_JOBS(every_policy_delivers_every_byte_on_any_engine_and_path),
        WITH_JOBS(sampling_works_under_every_policy),
        WITH_JOBS(a_failed_link_is_routed_around_and_a_bad_fault_is_refused),
        WITH_JOBS(adaptive_routing_loads_uplinks_by_their_speed_and_their_other_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
