/* Fast-forwarding and reuse, forced on jobs small enough to simulate whole beside them. */
#include "tests/support/jobs.h"

#define CONGESTED \
    "fabric: {type: rail, servers: 16, gpus_per_server: 2, leaves: 8, spines: 2, link: 400Gbps}\n"
#define QUICK_RECOVERY \
    "settings: {preset: hpcc, rpg_time_reset: 30, rpg_ai_rate: 1000, rpg_hai_rate: 5000, rpg_min_rate: 2000, bucket: %s}\n"
#define DENSE \
    "model: {layers: 16, hidden: 1024, mlp: 4096, heads: 8, vocabulary: 8000}, sequence: 1024, placement: scattered, queue_pairs: 2"

enum { SEEDS = 3, FACTOR = 6 };

typedef struct {
    metrics mean;
    double work;
} measured;

static measured run_skipping(int factor)
{
    measured all = {{{0}}, 0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        evaluation outcome;
        assert_ok(try_run((run_options){.engine = &sim_fluid_engine, .seed = seed, .skip_factor = factor}, "",
                          &outcome));
        metrics_add(&all.mean, &outcome.measured, 1.0 / SEEDS);
        all.work += (double)outcome.work_count;
    }
    return all;
}

static void assert_skipping_agrees(const char *yaml, double share)
{
    assert_ok(load_text(yaml));
    const measured whole = run_skipping(1), part = run_skipping(FACTOR);
    assert_near(part.mean.of[METRIC_FABRIC_BYTES], whole.mean.of[METRIC_FABRIC_BYTES], 1e-12);
    assert_near(part.mean.of[METRIC_BANDWIDTH_BOUND], whole.mean.of[METRIC_BANDWIDTH_BOUND], 1e-12);
    assert_near(part.mean.of[METRIC_EXPOSED_FABRIC_TIME], whole.mean.of[METRIC_EXPOSED_FABRIC_TIME], share);
    assert_near(part.mean.of[METRIC_MEAN_QUEUE], whole.mean.of[METRIC_MEAN_QUEUE], 0.35);
    assert_between(part.mean.of[METRIC_PAUSE_TIME], 0.6 * whole.mean.of[METRIC_PAUSE_TIME] - 100,
                   1.5 * whole.mean.of[METRIC_PAUSE_TIME] + 100);
    assert_between(part.work, 0, whole.work / 2);
}

TEST(rings_back_to_back_are_fast_forwarded)
{
    assert_skipping_agrees(
        formatted(CONGESTED QUICK_RECOVERY
                  "workload: {" DENSE
                  ", parallel: {tensor: 2, pipeline: 2}, global_batch: 32, gpu_tflops: 400}\n",
                  "16MB"),
        0.08);
}

TEST(rings_that_wait_for_compute_are_too)
{
    assert_skipping_agrees(formatted(CONGESTED QUICK_RECOVERY
                                     "workload: {" DENSE
                                     ", parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 9}\n",
                                     "16MB"),
                           0.25);
}

TEST(gathers_and_scatters_in_turn_share_one_stand_in)
{
    assert_skipping_agrees(
        formatted(CONGESTED QUICK_RECOVERY
                  "workload: {" DENSE
                  ", parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 400, sharding: full}\n",
                  "32MB"),
        0.08);
}

TEST(senders_that_recover_slowly_are_not_thrown_off_by_reuse)
{
    assert_ok(load_text(
        "fabric: {servers: 8, gpus_per_server: 2, leaves: 4, spines: 2, link: 400Gbps}\nsettings: {clamp_tgt_rate: 1}\n"
        "workload: {model: {layers: 24, hidden: 512, heads: 8, vocabulary: 100, experts: 16, experts_per_token: 4, expert_mlp: 32},\n"
        "  parallel: {expert: 16}, expert_skew: 0.3, sequence: 4096, global_batch: 32, gpu_tflops: 400}\n"));
    assert_near(run_skipping(40).mean.of[METRIC_EXPOSED_FABRIC_TIME],
                run_skipping(1).mean.of[METRIC_EXPOSED_FABRIC_TIME], 0.2);
}

TEST(all_to_alls_are_reused_with_their_pauses)
{
    assert_skipping_agrees(
        "fabric: {servers: 4, gpus_per_server: 2, leaves: 2, spines: 1, link: 400Gbps, switch_buffer: 8MB}\n"
        "settings: {preset: pfc-only}\n"
        "workload: {model: {layers: 16, hidden: 256, heads: 8, vocabulary: 100, experts: 8, experts_per_token: 4, expert_mlp: 32},\n"
        "  parallel: {expert: 8}, expert_skew: 0.3, sequence: 4096, global_batch: 16, gpu_tflops: 400}\n",
        0.03);
}

TEST(legs_that_share_no_port_never_reach_the_engine)
{
    assert_ok(load_text(
        "fabric: {servers: 8, gpus_per_server: 2, link: 400Gbps}\nworkload: {collective: all-reduce, sizes: 256MB, queue_pairs: 2}\n"));
    const measured part = run_skipping(FACTOR);
    assert_exactly(part.work, 0);
    assert_near(time_us(part.mean), time_us(run_skipping(1).mean), 0.01);
}

TEST(the_worst_phases_of_a_job_that_skips_go_to_packets)
{
    assert_ok(load_text(formatted(CONGESTED QUICK_RECOVERY
                                  "workload: {" DENSE
                                  ", parallel: {tensor: 2}, global_batch: 16, gpu_tflops: 400}\n",
                                  "16MB")));
    const metrics mixed = run_with(
        (run_options){.engine = &sim_packet_engine, .packet_share = 0.02, .seed = 1, .skip_factor = FACTOR},
        "");
    const metrics fluid =
        run_with((run_options){.engine = &sim_fluid_engine, .seed = 1, .skip_factor = FACTOR}, "");
    assert_near(mixed.of[METRIC_PACKET_SHARE], 0.02, 0.2);
    assert_near(time_us(mixed), time_us(fluid), 0.1);
}

TEST(only_large_jobs_skip_unless_asked)
{
    assert_ok(load_file(SOURCE_FOLDER "/examples/gpt2-ddp.yaml"));
    assert_int_equal(evaluate_skip_factor(&loaded.jobs[0], &loaded.current), 1);
    assert_ok(load_file(SOURCE_FOLDER "/examples/llama70b-1024.yaml"));
    assert_between(evaluate_skip_factor(&loaded.jobs[0], &loaded.current), 2, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(rings_back_to_back_are_fast_forwarded),
        WITH_JOBS(rings_that_wait_for_compute_are_too),
        WITH_JOBS(gathers_and_scatters_in_turn_share_one_stand_in),
        WITH_JOBS(senders_that_recover_slowly_are_not_thrown_off_by_reuse),
        WITH_JOBS(all_to_alls_are_reused_with_their_pauses),
        WITH_JOBS(legs_that_share_no_port_never_reach_the_engine),
        WITH_JOBS(the_worst_phases_of_a_job_that_skips_go_to_packets),
        WITH_JOBS(only_large_jobs_skip_unless_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
