/* Training jobs sampled and whole. They are small, so their windows are made small too. */
#include "tests/support/jobs.h"

#define RAILS "fabric: {type: rail, servers: 16, gpus_per_server: 2, leaves: 8, spines: 2, link: 400Gbps}\n"
#define QUICK_RECOVERY \
    "settings: {preset: hpcc, rpg_time_reset: 30, rpg_ai_rate: 1000, rpg_hai_rate: 5000, rpg_min_rate: 2000, bucket: 8MB}\n"
#define DENSE \
    "model: {layers: 32, hidden: 1024, mlp: 4096, heads: 8, vocabulary: 8000}, sequence: 1024, placement: scattered"
/* From NIC to NIC, with no cap in flight, so that small jobs pause. */
#define HEAVY_SENDS "window: 1GB, nccl: {NCCL_PXN_DISABLE: 1, NCCL_NCHANNELS_PER_NET_PEER: 1}"
#define EXPERTS                                                                                                        \
    "model: {layers: 16, hidden: 256, heads: 8, vocabulary: 100, experts: 8, experts_per_token: 4, expert_mlp: 32},\n" \
    "  expert_skew: 0.3, sequence: 4096, gpu_tflops: 400, " HEAVY_SENDS

static const double SMALL_WINDOW = 3e8;

static run_options sampled_on(const sim_engine *engine, double tolerance)
{
    return (run_options){.engine = engine, .seed = 1, .tolerance = tolerance, .window_effort = SMALL_WINDOW};
}

/* Returns the skip factor. */
static double assert_sampling_agrees(const char *yaml, const sim_engine *engine, double tolerance)
{
    assert_ok(load_text(yaml));
    const metrics whole = run_with(sampled_on(engine, 0), ""),
                  part = run_with(sampled_on(engine, tolerance), "");
    assert_exactly(whole.of[METRIC_TIME_ERROR], 0);
    assert_between(part.of[METRIC_TIME_ERROR], 0, tolerance);
    assert_near(time_us(part), time_us(whole), part.of[METRIC_TIME_ERROR]);
    assert_near(part.of[METRIC_FABRIC_BYTES], whole.of[METRIC_FABRIC_BYTES], 1e-12);
    assert_near(part.of[METRIC_BANDWIDTH_BOUND], whole.of[METRIC_BANDWIDTH_BOUND], 1e-12);
    assert_near(part.of[METRIC_MEAN_FCT], whole.of[METRIC_MEAN_FCT], 0.05);
    assert_near(part.of[METRIC_MEAN_QUEUE], whole.of[METRIC_MEAN_QUEUE], 0.15);
    assert_near(part.of[METRIC_OVERFLOW], whole.of[METRIC_OVERFLOW], 0.1);
    const double noise_us = SIM_NOISE_PAUSE_SHARE * time_us(whole);
    assert_near(part.of[METRIC_PAUSE_TIME] + noise_us, whole.of[METRIC_PAUSE_TIME] + noise_us, 0.1);
    return part.of[METRIC_SKIP_FACTOR];
}

TEST(rings_are_sampled_back_to_back_and_between_compute)
{
    static const char *const jobs[] = {
        "parallel: {tensor: 2, pipeline: 2}, global_batch: 32, gpu_tflops: 400, iterations: 6",
        "parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 9",
        "parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 400, sharding: full"};
    for (int j = 0; j < COUNT_OF(jobs); j++)
        assert_between(
            assert_sampling_agrees(formatted(RAILS QUICK_RECOVERY "workload: {" DENSE ", %s}\n", jobs[j]),
                                   &sim_fluid_engine, 0.06),
            j == 0 ? 1 : 2,
            j == 0 ? 1 : INFINITY); /* one bucket leaves so little to project that it runs whole */
}

TEST(stages_that_contend_are_sampled_together)
{
    static const char *const yaml =
        "fabric: {servers: 16, leaves: 4, spines: 1, link: 400Gbps, switch_buffer: 8MB, pfc_alpha: 0.125}\nsettings: {preset: pfc-only}\n"
        "workload: {" EXPERTS
        ", parallel: {expert: 4, pipeline: 4}, placement: scattered, global_batch: 128}\n";
    (void)assert_sampling_agrees(yaml, &sim_fluid_engine, 0.01);
    assert_between(assert_sampling_agrees(yaml, &sim_fluid_engine, 0.05), 2, INFINITY);
}

TEST(overflow_on_packets_is_projected)
{
    static const char *const yaml =
        "fabric: {servers: 4, gpus_per_server: 2, leaves: 2, spines: 1, link: 400Gbps, switch_buffer: 8MB, pfc_alpha: 0.125, headroom: 20KB}\n"
        "settings: {preset: pfc-only}\nworkload: {" EXPERTS ", parallel: {expert: 8}, global_batch: 16}\n";
    assert_between(assert_sampling_agrees(yaml, &sim_packet_engine, 0.03), 3, INFINITY);
    assert_near(run_with(sampled_on(&sim_packet_engine, 0.03), "").of[METRIC_OVERFLOW], 1410e6, 0.1);
}

/* Four stages once multiplied each other's projected queues and pauses. */
TEST(pauses_of_many_stages_are_projected_once)
{
    assert_between(
        assert_sampling_agrees(
            "fabric: {type: rail, servers: 8, gpus_per_server: 4, leaves: 8, spines: 1, link: 400Gbps, switch_buffer: 8MB, pfc_alpha: 0.125}\n"
            "settings: {preset: pfc-only}\n"
            "workload: {" EXPERTS
            ", parallel: {expert: 8, pipeline: 4}, placement: scattered, global_batch: 256}\n",
            &sim_fluid_engine, 0.08),
        1.5, INFINITY);
}

TEST(senders_that_recover_slowly_are_simulated_until_the_error_is_known)
{
    (void)assert_sampling_agrees(
        "fabric: {servers: 8, gpus_per_server: 2, leaves: 4, spines: 2, link: 400Gbps}\nsettings: {clamp_tgt_rate: 1}\n"
        "workload: {model: {layers: 24, hidden: 512, heads: 8, vocabulary: 100, experts: 16, experts_per_token: 4, expert_mlp: 32},\n"
        "  parallel: {expert: 16}, expert_skew: 0.3, sequence: 4096, global_batch: 32, gpu_tflops: 400}\n",
        &sim_fluid_engine, 0.01);
}

/* Each stage has one long ring, which is cut into segments. The error is a 95% interval, so a few runs may
 * lie outside it. */
TEST(the_error_covers_restarts_of_rings_with_slowed_senders)
{
    static const char *const markings[] = {"preset: cumulus", "preset: sonic",
                                           "kmin: 400KB, kmax: 1600KB, pmax: 20%"};
    int sampled_count = 0, outside_count = 0;
    for (int s = 0; s < COUNT_OF(markings); s++)
        for (int stages = 1; stages <= 2; stages++) {
            assert_ok(load_text(formatted(
                "fabric: {servers: 16, gpus_per_server: 2, leaves: 4, spines: 4, link: 400Gbps}\nsettings: {%s, bucket: 8GB}\n"
                "workload: {model: {layers: 16, hidden: %d, mlp: 4096, heads: 8, vocabulary: 100}, sequence: 4096,\n"
                "  placement: scattered, parallel: {tensor: 2, pipeline: %d}, global_batch: 256, gpu_tflops: 400}\n",
                markings[s], 2048 * stages, stages)));
            run_options exact = sampled_on(&sim_fluid_engine, 0), loose = sampled_on(&sim_fluid_engine, 0.05);
            for (; exact.seed <= 3; exact.seed++, loose.seed++) {
                const metrics whole = run_with(exact, ""), part = run_with(loose, "");
                sampled_count += part.of[METRIC_SKIP_FACTOR] > 1;
                outside_count += fabs(time_us(part) / time_us(whole) - 1) > part.of[METRIC_TIME_ERROR];
            }
        }
    assert_between(sampled_count, 4, INFINITY);
    assert_between(outside_count, 0, 2);
}

#define DEEP_FABRIC(more) \
    "fabric: {servers: 48, leaves: 24, spines: 2, link: 400Gbps" more "}\n" QUICK_RECOVERY
#define DEEP_PIPELINE                                                                                       \
    "workload: {model: {layers: 24, hidden: 1024, mlp: 4096, heads: 8, vocabulary: 100}, sequence: 2048,\n" \
    "  parallel: {pipeline: 12}, global_batch: 96, gpu_tflops: 20}\n"

/* Of the ports that the job uses. */
static double queued_share(run_options options)
{
    arena memory = {0};
    evaluation outcome;
    const sim_port_counters *ports;
    assert_ok(
        evaluate_ports(&loaded, loaded.jobs, &loaded.current, &options, &memory, &outcome, &ports, &said));
    double used_count = 0, queued_count = 0;
    for (int p = 0; p < loaded.net.network.port_count; p++) {
        used_count += ports[p].wire_bytes > 0;
        queued_count += ports[p].peak_queue_bytes > 0;
    }
    arena_release(&memory);
    return queued_count / used_count;
}

/* Only the first stages' gradients are waited for, so most of the others never go on the fabric. */
TEST(stages_off_the_critical_path_borrow_from_their_peers)
{
    assert_ok(load_text(DEEP_FABRIC("") DEEP_PIPELINE));
    const run_options usual = sampled_on(&sim_fluid_engine, 0.01), exact = sampled_on(&sim_fluid_engine, 0);
    const metrics whole = run_with(exact, ""), part = run_with(usual, "");
    assert_between(part.of[METRIC_TIME_ERROR], 1e-9, 0.01);
    assert_near(time_us(part), time_us(whole), part.of[METRIC_TIME_ERROR]);
    assert_near(part.of[METRIC_FABRIC_BYTES], whole.of[METRIC_FABRIC_BYTES], 1e-12);
    assert_between(part.of[METRIC_SKIP_FACTOR], 8, INFINITY);
    assert_between(queued_share(usual), 1e-9, 0.8 * queued_share(exact));
}

/* A stage with a slow link has no peers, wherever it is. In the last case, its gradients hold up a send that
 * has just begun. */
TEST(a_slow_link_in_any_stage_is_found)
{
    assert_ok(load_text(DEEP_FABRIC("") DEEP_PIPELINE));
    const double healthy_us = time_us(run_with(sampled_on(&sim_fluid_engine, 0), ""));
    for (int server = 9; server < 48; server += 16) {
        assert_ok(
            load_text(formatted(DEEP_FABRIC(", faults: [{between: [%d, %d], speed: 5Gbps}]") DEEP_PIPELINE,
                                server, 48 + server / 2)));
        const metrics whole = run_with(sampled_on(&sim_fluid_engine, 0), ""),
                      part = run_with(sampled_on(&sim_fluid_engine, 0.03), "");
        assert_between(time_us(whole), 1.1 * healthy_us, INFINITY);
        assert_near(time_us(part), time_us(whole), part.of[METRIC_TIME_ERROR]);
    }
}

/* Enough flows and ports that threads share the steps, with marks, pauses and queues that outgrow their
 * rings. */
TEST(threads_within_a_run_change_nothing)
{
    assert_ok(load_text("fabric: {servers: 96, leaves: 12, spines: 6, link: 400Gbps, switch_buffer: 6MB}\n"
                        "workload: {collective: all-to-all, sizes: 16MiB}\n"));
    run_options options = {.engine = &sim_fluid_engine, .seed = 1};
    const metrics alone = run_with(options, "");
    assert_true(alone.of[METRIC_PAUSE_TIME] > 0 && alone.of[METRIC_PEAK_OVER_KMIN] > 1);
    for (options.thread_count = 2; options.thread_count <= 3; options.thread_count++) {
        const metrics shared = run_with(options, "");
        assert_memory_equal(&shared, &alone, sizeof alone);
    }
}

TEST(a_small_job_is_simulated_whole)
{
    assert_ok(load_file(SOURCE_FOLDER "/examples/gpt2-small.yaml"));
    const metrics usual =
        run_with((run_options){.engine = &sim_fluid_engine, .tolerance = DEFAULT_TOLERANCE}, "");
    const metrics whole = run_with((run_options){.engine = &sim_fluid_engine}, "");
    assert_memory_equal(&usual, &whole, sizeof whole);
}

TEST(probes_of_a_sampled_job_agree_with_packets_throughout)
{
    assert_ok(load_text(RAILS QUICK_RECOVERY
                        "workload: {" DENSE ", parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 400}\n"));
    double probed_us = 0, packets_us = 0;
    for (run_options options = sampled_on(&sim_packet_engine, 0.02); options.seed <= 6; options.seed++) {
        options.packet_share = 0;
        packets_us += time_us(run_with(options, ""));
        options.packet_share = 0.02;
        const metrics probed = run_with(options, "");
        probed_us += time_us(probed);
        assert_near(probed.of[METRIC_PACKET_SHARE], 0.04,
                    0.1); /* the warm-up's part goes to the measured span */
        assert_true(probed.of[METRIC_ENGINE_GAP] != 0);
    }
    assert_near(probed_us, packets_us, 0.02);
}

/* If these change, stored results are no longer this model's: raise MODEL_VERSION, and take the new figures.
 */
TEST(results_are_pinned_to_the_model_version)
{
    assert_int_equal(MODEL_VERSION, 7);
    write_incast(6, "4MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), 2746.9775, 1e-6);
    assert_near(time_us(run_seeds(&sim_packet_engine, 1, "")), 2722.1716, 1e-6);
    assert_ok(load_text(RAILS QUICK_RECOVERY
                        "workload: {" DENSE ", parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 400}\n"));
    const metrics sampled = run_with(sampled_on(&sim_fluid_engine, 0.06), "");
    assert_near(time_us(sampled), 141386.444, 1e-6);
    assert_near(sampled.of[METRIC_TIME_ERROR], 0.030143845, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(rings_are_sampled_back_to_back_and_between_compute),
        WITH_JOBS(stages_that_contend_are_sampled_together),
        WITH_JOBS(overflow_on_packets_is_projected),
        WITH_JOBS(pauses_of_many_stages_are_projected_once),
        WITH_JOBS(senders_that_recover_slowly_are_simulated_until_the_error_is_known),
        WITH_JOBS(the_error_covers_restarts_of_rings_with_slowed_senders),
        WITH_JOBS(stages_off_the_critical_path_borrow_from_their_peers),
        WITH_JOBS(a_slow_link_in_any_stage_is_found),
        WITH_JOBS(threads_within_a_run_change_nothing),
        WITH_JOBS(a_small_job_is_simulated_whole),
        WITH_JOBS(probes_of_a_sampled_job_agree_with_packets_throughout),
        WITH_JOBS(results_are_pinned_to_the_model_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
