/* What NCCL sends, against its own rules and against arithmetic. */
#include "models/collectives/collectives.h"
#include "models/nccl/algorithms.h"
#include "models/nccl/channels.h"
#include "tests/support/jobs.h"

#define SAMPLES SOURCE_FOLDER "/tests/samples/"

static void load_collective(const char *fabric_keys, const char *workload_keys)
{
    assert_ok(load_text(
        formatted("fabric: {type: rail, link: 400G, %s}\nworkload: {%s}\nsettings: {preset: pfc-only}\n",
                  fabric_keys, workload_keys)));
}

static nccl library_of(const char *changes)
{
    const settings values = changed_settings(changes);
    return job_run_of(&loaded.net, loaded.jobs, &values, 1).library;
}

static int queue_pairs(const char *changes, nccl_shape shape, nccl_use use)
{
    const nccl library = library_of(changes);
    return nccl_queue_pairs(&library, shape, use);
}

static nccl_plan plan_for(collective_kind kind, int servers, double bytes)
{
    const nccl library = library_of("");
    return nccl_choose(&library, kind, (nccl_shape){8 * servers, servers, 8, 8}, bytes);
}

static const nccl_shape WHOLE_SERVERS = {32, 4, 8, 8}, ONE_RAIL = {4, 4, 1, 1};

/* Each of the S - 1 edges of a tree carries the buffer up and down, and a ring's S links 2 (N - 1) / N of it.
 */
TEST(trees_and_rings_send_their_bytes_on_any_number_of_servers)
{
    for (int servers = 2; servers <= 13; servers++)
        for (int e = 0; e < 2; e++) {
            const char *fabric_keys = formatted("servers: %d, gpus_per_server: 2", servers);
            load_collective(
                fabric_keys,
                "collective: all-reduce, sizes: 24MiB, nccl: {NCCL_ALGO: Tree, NCCL_PROTO: Simple}");
            const metrics tree = run_seeds(both_engines[e], 1, "");
            assert_near(tree.of[METRIC_FABRIC_BYTES], 2.0 * (servers - 1) * (24 << 20), 1e-4);
            /* No server sends more than twice the buffer, over its two NICs. */
            assert_between(tree.of[METRIC_BANDWIDTH_BOUND], 0, 1.021 * (24 << 20) / 50e3);
            load_collective(fabric_keys, "collective: all-reduce, sizes: 24MiB, " SIMPLE_RINGS);
            assert_near(run_seeds(both_engines[e], 1, "").of[METRIC_FABRIC_BYTES],
                        (2.0 * servers - 1) * (24 << 20), 1e-4);
        }
}

static double latency_us(const char *algorithm, int servers, int gpus, const char *calibration)
{
    assert_ok(load_text(formatted(
        "fabric: {servers: %d, gpus_per_server: %d, link: 400G, delay: 0us}\ncalibration: {%s}\n"
        "workload: {collective: all-reduce, sizes: 8, piece_overhead: 0us, nccl: {NCCL_ALGO: %s}}\n",
        servers, gpus, calibration, algorithm)));
    return time_us(run_seeds(&sim_packet_engine, 1, ""));
}

TEST(a_ring_pays_a_step_for_every_gpu_and_a_tree_for_every_level)
{
    assert_near(latency_us("Ring", 4, 8, "step_latency: 100us"), 62 * 100, 0.002);
    assert_near(latency_us("Ring", 4, 8, "step_latency: 0us, network_latency: 100us"), 8 * 100, 0.01);
    assert_near(latency_us("Tree", 16, 1, "step_latency: 100us"), 2 * 4 * 100, 0.01);
    assert_near(latency_us("Tree", 16, 8, "step_latency: 100us"), 2 * (4 + 7) * 100, 0.01);
}

TEST(all_to_all_stays_on_its_rail)
{
    const double wire_us = (64 << 20) * 0.75 * (4178.0 + 60) / 4096 / 50e3;
    load_collective("servers: 4, gpus_per_server: 8", "collective: all-to-all, sizes: 64MiB");
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 1, "")), wire_us, 0.05);
    load_collective("servers: 4, gpus_per_server: 8", "collective: send-receive, sizes: 1MiB");

    const char *direct = "collective: all-to-all, sizes: 64MiB, nccl: {NCCL_PXN_DISABLE: 1}";
    assert_int_equal(
        load_text(formatted(
            "fabric: {type: rail, link: 400G, servers: 4, gpus_per_server: 8}\nworkload: {%s}\n", direct)),
        STATUS_BAD_INPUT);
    load_collective("servers: 4, gpus_per_server: 8, spines: 1", direct);
    assert_between(time_us(run_seeds(&sim_fluid_engine, 1, "")), 3.5 * wire_us, 5 * wire_us);
}

TEST(fewer_nics_carry_more_each)
{
    for (int nics = 1; nics <= 8; nics *= 2) {
        const char *fabric_keys = formatted("servers: 4, gpus_per_server: 8, nics_per_server: %d", nics);
        load_collective(fabric_keys, "collective: all-gather, sizes: 1GB");
        assert_int_equal(loaded.net.host_count, 4 * nics);
        assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), 1e9 * 31 / 32 / nics / 48.3e3, 0.09);
        load_collective(fabric_keys, "collective: all-to-all, sizes: 64MB");
        assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), 8 * 48e6 / nics / 48.3e3, 0.05);
    }
    assert_int_equal(load_text("fabric: {servers: 4, gpus_per_server: 8, nics_per_server: 3, link: 400G}\n"
                               "workload: {collective: all-gather, sizes: 1GB}\n"),
                     STATUS_BAD_INPUT);
}

/* Two rings collide on the one uplink, and can queue only what their channels have in flight. */
TEST(a_channels_buffer_caps_the_queue_however_many_queue_pairs_share_it)
{
    assert_ok(load_text("fabric: {servers: 4, gpus_per_server: 2, leaves: 2, spines: 1, link: 400G}\n"
                        "workload: {collective: all-gather, sizes: 256MB, " SIMPLE_RINGS
                        "}\nsettings: {preset: pfc-only, channels: 4}\n"));
    for (int e = 0; e < 2; e++) {
        assert_between(run_seeds(both_engines[e], 1, "").of[METRIC_PEAK_QUEUE], 2 * (4 << 20), 4 * (4 << 20));
        assert_between(run_seeds(both_engines[e], 1, "buffer_size=1MiB queue_pairs=4").of[METRIC_PEAK_QUEUE],
                       2 << 20, 4 << 20);
    }
}

/* Where short messages share a queue, a later one may end first. */
TEST(steps_that_end_out_of_order_are_all_counted)
{
    load_collective("servers: 8, gpus_per_server: 8, leaves: 16, spines: 1",
                    "collective: all-gather, sizes: 4MB, placement: scattered");
    assert_near(time_us(run_seeds(&sim_fluid_engine, 8, "")), time_us(run_seeds(&sim_packet_engine, 8, "")),
                0.1);
}

/* Acknowledgements once gave a NIC its switch port's speed back. */
TEST(efficiency_holds_for_all_of_a_nics_channels_together)
{
    assert_ok(load_text(
        "fabric: {servers: 4, link: 400G}\ncalibration: {efficiency: 50%}\nworkload: {collective: all-gather, sizes: 400MB}\n"));
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 1, "")), 300e6 * (4178.0 + 60) / 4096 / 25e3, 0.02);
}

TEST(variables_and_logs_settle_what_nccl_does)
{
    load_collective("servers: 4, gpus_per_server: 8",
                    "collective: all-reduce, sizes: 1MB, nccl: " SAMPLES "nccl.conf");
    assert_int_equal(queue_pairs("", WHOLE_SERVERS, USE_RING), 8);
    assert_exactly(plan_for(ALL_REDUCE, 2, 8e9).window_bytes, 2 << 20);
    assert_int_not_equal(plan_for(ALL_REDUCE, 2, 8e9).algorithm, NCCL_NVLS_TREE);
    assert_false(loaded.jobs->nccl.has_no_pxn);

    load_collective("servers: 4, gpus_per_server: 8", "collective: all-reduce, sizes: 1MB, nccl: [" SAMPLES
                                                      "nccl.conf, " SAMPLES "nccl-debug.log]");
    assert_int_equal(queue_pairs("", WHOLE_SERVERS, USE_RING), 4 * 2);
    assert_int_equal(queue_pairs("", ONE_RAIL, USE_RING), 8 * 2);
    assert_int_equal(queue_pairs("", WHOLE_SERVERS, USE_SEND), 2 * 2);

    write_text(
        "job.sh",
        "N=8\nmpirun -x NCCL_MAX_NCHANNELS=$N -x NCCL_MIN_NCHANNELS=\"8\" -x NCCL_PROTO='ll;allgather:^ll,ll128' test\n");
    load_collective("servers: 4, gpus_per_server: 8", "collective: all-reduce, sizes: 1MB, nccl: job.sh");
    assert_exactly(settings_general(&loaded.current, SETTING_CHANNELS), 8);
    assert_int_equal(plan_for(ALL_REDUCE, 4, 8e9).protocol, NCCL_LL);
    assert_int_equal(plan_for(ALL_GATHER, 4, 1e3).protocol, NCCL_SIMPLE);
}

TEST(a_variable_that_is_not_settled_is_refused)
{
    static const char *const scripts[] = {"export NCCL_BUFFSIZE=$SIZE\n",
                                          "if true; then\n export NCCL_BUFFSIZE=65536\nfi\n",
                                          "NCCL_BUFFSIZE=4M\n", "NCCL_ALGO=Rnig\n"};
    for (int i = 0; i < COUNT_OF(scripts); i++) {
        write_text("job.sh", scripts[i]);
        assert_refused(
            load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: 1MB, nccl: job.sh}\n"),
            i < 3 ? "NCCL_BUFFSIZE" : "NCCL_ALGO");
    }
}

TEST(a_variable_is_read_whole_wherever_a_script_sets_it)
{
    static const char *const scripts[] = {
        "export NCCL_PROTO=\"LL, Simple\" NCCL_IB_QPS_PER_CONNECTION=4\n",
        "NCCL_PROTO=ll;allreduce:simple\nNCCL_IB_QPS_PER_CONNECTION=4\n",
        "srun --export=ALL,NCCL_PROTO=LL,Simple,NCCL_IB_QPS_PER_CONNECTION=4,OTHER=1 job | grep -v \"NCCL INFO\"\n",
        "N=\nexport NCCL_PROTO=LL NCCL_IB_QPS_PER_CONNECTION=${N:-4}\nunset NCCL_PROTO\n"};
    for (int i = 0; i < COUNT_OF(scripts); i++) {
        write_text("job.sh", scripts[i]);
        load_collective("servers: 4, gpus_per_server: 8", "collective: all-reduce, sizes: 1MB, nccl: job.sh");
        assert_int_equal(plan_for(ALL_REDUCE, 4, 8e9).protocol, NCCL_SIMPLE);
        assert_exactly(settings_general(&loaded.current, SETTING_QUEUE_PAIRS), 4);
    }
    write_text("job.sh", "NCCL_BUFFSIZE=65536\n[ -n \"$BIG\" ] && export NCCL_BUFFSIZE=8388608\n");
    assert_refused(load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: 1MB, nccl: job.sh}\n"),
                   "job.sh:2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(trees_and_rings_send_their_bytes_on_any_number_of_servers),
        WITH_JOBS(a_ring_pays_a_step_for_every_gpu_and_a_tree_for_every_level),
        WITH_JOBS(all_to_all_stays_on_its_rail),
        WITH_JOBS(fewer_nics_carry_more_each),
        WITH_JOBS(a_channels_buffer_caps_the_queue_however_many_queue_pairs_share_it),
        WITH_JOBS(steps_that_end_out_of_order_are_all_counted),
        WITH_JOBS(efficiency_holds_for_all_of_a_nics_channels_together),
        WITH_JOBS(variables_and_logs_settle_what_nccl_does),
        WITH_JOBS(a_variable_that_is_not_settled_is_refused),
        WITH_JOBS(a_variable_is_read_whole_wherever_a_script_sets_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
