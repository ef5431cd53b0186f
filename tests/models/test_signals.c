/* The marks, CNPs and pause frames that each port counts, on both engines and through sampling. */
#include "tests/support/jobs.h"

typedef struct {
    double of[SIM_SIGNAL_COUNT];
    const sim_port_counters *ports;
    evaluation outcome;
} counted;

static counted count_with(run_options options, const char *changes)
{
    const settings values = changed_settings(changes);
    counted run = {0};
    assert_ok(evaluate_ports(&loaded, loaded.jobs, &values, &options, &test_memory, &run.outcome, &run.ports,
                             &said));
    for (int p = 0; p < loaded.net.network.port_count; p++)
        for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
            run.of[s] += run.ports[p].signals[s];
    return run;
}

static counted count_on(const sim_engine *engine, const char *changes)
{
    return count_with((run_options){.engine = engine, .seed = 1}, changes);
}

static void load_incast(int senders)
{
    write_incast(senders, "20MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
}

TEST(a_lone_flow_counts_nothing)
{
    load_incast(1);
    for (int e = 0; e < 2; e++)
        for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
            assert_exactly(count_on(both_engines[e], "").of[s], 0);
}

TEST(an_incast_counts_each_signal_where_it_happens)
{
    load_incast(8);
    const sim_network *network = &loaded.net.network;
    for (int e = 0; e < 2; e++) {
        const counted run = count_on(both_engines[e], "");
        assert_true(run.of[SIM_CNPS_SENT] > 100);
        assert_near(run.of[SIM_MARKED_ARRIVALS], run.of[SIM_MARKED_PACKETS], e == 0 ? 0.05 : 0);
        assert_near(run.of[SIM_CNPS_HANDLED], run.of[SIM_CNPS_SENT], 1e-9);
        for (int p = 0; p < network->port_count; p++) {
            const double *own = run.ports[p].signals;
            const bool is_bottleneck = network->ports[p].peer == loaded.net.hosts[0];
            const bool is_sender = !network->nodes[network->ports[p].node].is_switch &&
                                   network->ports[p].node != loaded.net.hosts[0];
            assert_int_equal(own[SIM_MARKED_PACKETS] > 0, is_bottleneck);
            assert_int_equal(own[SIM_CNPS_SENT] > 0, is_bottleneck);
            assert_int_equal(own[SIM_CNPS_HANDLED] > 0, is_sender);
            assert_int_equal(own[SIM_PAUSES_RECEIVED] > 0, run.ports[p].paused_ps > 0);
        }
    }
}

TEST(the_engines_count_alike)
{
    static const char *const cases[] = {"",
                                        "preset=hpcc",
                                        "min_time_between_cnps=0",
                                        "min_time_between_cnps=50",
                                        "kmin=20KB kmax=200KB pmax=1%",
                                        "kmin=3900KB kmax=4000KB"};
    double fluid_sum[SIM_SIGNAL_COUNT] = {0}, packet_sum[SIM_SIGNAL_COUNT] = {0};
    for (int senders = 2; senders <= 8; senders *= 2) {
        load_incast(senders);
        for (int c = 0; c < COUNT_OF(cases); c++) {
            const counted fluid = count_on(&sim_fluid_engine, cases[c]),
                          packet = count_on(&sim_packet_engine, cases[c]);
            for (int s = 0; s < SIM_SIGNAL_COUNT; s++) {
                assert_between(fluid.of[s], packet.of[s] / 1.8, packet.of[s] * 1.8 + 1);
                fluid_sum[s] += fluid.of[s];
                packet_sum[s] += packet.of[s];
            }
        }
    }
    for (int s = 0; s < SIM_SIGNAL_COUNT; s++) {
        assert_true(packet_sum[s] > 5000);
        assert_near(fluid_sum[s], packet_sum[s], s == SIM_PAUSES_RECEIVED ? 0.15 : 0.05);
    }
}

TEST(sampling_projects_the_counts)
{
    assert_ok(load_text(
        "fabric: {type: rail, servers: 16, gpus_per_server: 2, leaves: 8, spines: 2, link: 400Gbps, switch_buffer: 4MB}\n"
        "settings: {preset: hpcc, kmin: 100KB, kmax: 800KB, rpg_time_reset: 30, rpg_ai_rate: 1000, rpg_hai_rate: 5000}\n"
        "workload: {model: {layers: 16, hidden: 256, heads: 8, vocabulary: 100, experts: 8, experts_per_token: 4,\n"
        "  expert_mlp: 32}, expert_skew: 0.3, sequence: 4096, gpu_tflops: 400, window: 1GB, global_batch: 128,\n"
        "  nccl: {NCCL_PXN_DISABLE: 1, NCCL_NCHANNELS_PER_NET_PEER: 1}, parallel: {expert: 8}}\n"));
    const counted whole = count_on(&sim_fluid_engine, "");
    const counted sampled = count_with(
        (run_options){.engine = &sim_fluid_engine, .seed = 1, .tolerance = 0.06, .window_effort = 3e8}, "");
    assert_true(sampled.outcome.measured.of[METRIC_SKIP_FACTOR] > 2);
    assert_true(whole.of[SIM_CNPS_SENT] > 1000 && whole.of[SIM_PAUSES_RECEIVED] > 1000);
    for (int s = 0; s < SIM_SIGNAL_COUNT; s++)
        assert_near(sampled.of[s], whole.of[s], s == SIM_PAUSES_RECEIVED ? 0.15 : 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_lone_flow_counts_nothing),
        WITH_JOBS(an_incast_counts_each_signal_where_it_happens),
        WITH_JOBS(the_engines_count_alike),
        WITH_JOBS(sampling_projects_the_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
