/* Bytes and times of jobs from a model's shape, and of bare collectives, against arithmetic. */
#include "tests/support/jobs.h"

#define SHAPE "layers: 4, hidden: 256, heads: 4, kv_heads: 2, vocabulary: 1000"
#define DENSE_MODEL "model: {" SHAPE ", mlp: 512}"
#define EXPERT_MODEL "model: {" SHAPE ", experts: 8, experts_per_token: 2, expert_mlp: 128}"

static const double HIDDEN = 256, TOKENS = 128, ACTIVATION_BYTES = 2 * 128 * 256;
static const double ATTENTION = 2 * 256 * 256 + 2 * 256 * 128 + 256, MLP = 3 * 256 * 512 + 256,
                    ENDS = 2 * 1000 * 256 + 256;

static double dense_parameters(void)
{
    return 4 * (ATTENTION + MLP) + ENDS;
}

static metrics run_job(int servers, int gpus, const char *keys)
{
    assert_ok(
        load_text(formatted("fabric: {servers: %d, gpus_per_server: %d, link: 100Gbps, nvlink: 800Gbps}\n"
                            "workload: {sequence: 128, gpu_tflops: 1, %s}\n",
                            servers, gpus, keys)));
    const metrics measured = run_seeds(&sim_fluid_engine, 1, "");
    assert_near(loaded.jobs[0].run_bytes / 2, measured.of[METRIC_FABRIC_BYTES],
                1e-3); /* what a study plans by */
    return measured;
}

static double fabric_bytes(int servers, int gpus, const char *keys)
{
    return run_job(servers, gpus, keys).of[METRIC_FABRIC_BYTES];
}

TEST(data_parallelism_scatters_four_bytes_and_gathers_two_for_each_parameter)
{
    assert_near(fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 8"), 6 * dense_parameters() * 3, 1e-4);
    /* With tensor ranks inside a server, each NIC has a ring for its own part. */
    assert_near(fabric_bytes(4, 2, DENSE_MODEL ", global_batch: 8, parallel: {tensor: 2}"),
                6 * dense_parameters() * 3, 1e-4);
    /* Eight ranks on four servers cross four links, with 7/8 of the buffer on each. */
    assert_near(fabric_bytes(4, 2, DENSE_MODEL ", global_batch: 8"), 6 * dense_parameters() * 4 * 7 / 8,
                1e-4);
}

TEST(full_sharding_gathers_twice_and_scatters_once_for_each_micro_batch)
{
    assert_near(fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 12, sharding: full"),
                3 * 8 * dense_parameters() * 3, 1e-4);
}

TEST(tensor_parallelism_reduces_four_times_in_a_layer)
{
    const metrics inside = run_job(1, 4, DENSE_MODEL ", global_batch: 3, parallel: {tensor: 4}");
    const double reduced_bytes = 3 * 4 * 4 * ACTIVATION_BYTES;
    assert_exactly(inside.of[METRIC_FABRIC_BYTES], 0);
    assert_near(inside.of[METRIC_EXPOSED_NVLINK_TIME], reduced_bytes * 2 * 3 / 4 * 8 / 800e3, 1e-4);
    assert_near(fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 3, parallel: {tensor: 4}"),
                reduced_bytes * 2 * 3, 1e-4);
}

TEST(compute_time_is_flops_over_the_rate)
{
    const double forward_flops =
        TOKENS * (4 * (2 * (ATTENTION + MLP) + 4 * TOKENS * HIDDEN) + 2 * 1000 * HIDDEN);
    assert_near(run_job(1, 1, DENSE_MODEL ", global_batch: 5").of[METRIC_COMPUTE_TIME],
                5 * 3 * forward_flops / 1e6, 1e-6);
}

TEST(a_pipeline_sends_activations_both_ways_and_has_its_bubble)
{
    const metrics measured =
        run_job(4, 2,
                "model: {layers: 4, hidden: 256, heads: 4, kv_heads: 2, mlp: 512, vocabulary: 1},"
                " global_batch: 8, parallel: {tensor: 2, pipeline: 4}");
    const double stage_us = 3 * TOKENS * (2 * (ATTENTION + MLP) + 4 * TOKENS * HIDDEN) / 2 / 1e6;
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 8 * 3 * 2 * ACTIVATION_BYTES);
    assert_near(measured.of[METRIC_COMPUTE_TIME], (8 + 3) * stage_us, 1e-3);
}

TEST(experts_exchange_each_token_four_times_and_skew_costs_time_not_bytes)
{
    const double dense = 4 * (ATTENTION + 256 * (8 + 1)) + ENDS, experts = 4 * 8 * 3 * 256 * 128;
    /* Two groups of four ranks on two servers each: half of every buffer leaves its server. */
    const double all_to_all_bytes = 8 * 4 * 4 * (2 * ACTIVATION_BYTES) / 2;
    const double expected = all_to_all_bytes + 6 * dense * 4 * 7 / 8 + 6 * experts * (2 - 1);
    const metrics even = run_job(4, 2, EXPERT_MODEL ", global_batch: 8, parallel: {expert: 4}");
    const metrics skewed =
        run_job(4, 2, EXPERT_MODEL ", global_batch: 8, parallel: {expert: 4}, expert_skew: 1");
    assert_near(even.of[METRIC_FABRIC_BYTES], expected, 1e-4);
    assert_near(skewed.of[METRIC_FABRIC_BYTES], expected, 1e-4);
    assert_true(skewed.of[METRIC_COMPUTE_TIME] > even.of[METRIC_COMPUTE_TIME]);
}

TEST(small_buckets_overlap_compute_and_one_bucket_does_not)
{
    assert_ok(load_text("fabric: {servers: 4, link: 100Gbps}\n"
                        "workload: {" DENSE_MODEL
                        ", sequence: 128, global_batch: 4, gpu_tflops: 0.3, piece_overhead: 0us}\n"));
    const double sending_us = 6 * dense_parameters() * 3 / 4 * 8 / 100e3;
    assert_between(run_seeds(&sim_fluid_engine, 1, "bucket=1GB").of[METRIC_EXPOSED_FABRIC_TIME], sending_us,
                   1.1 * sending_us);
    assert_between(run_seeds(&sim_fluid_engine, 1, "bucket=500KB").of[METRIC_EXPOSED_FABRIC_TIME], 0,
                   sending_us / 3);
}

TEST(plans_that_do_not_fit_are_refused_with_their_numbers)
{
    static const char *const cases[][2] = {
        {DENSE_MODEL ", global_batch: 8, parallel: {tensor: 2, data: 3}",
         "tensor 2 x pipeline 1 x data 3 is 6 GPUs, and the fabric has 8"},
        {DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 8}", "4 layers cannot fill 8"},
        {DENSE_MODEL ", global_batch: 8, parallel: {tensor: 8}",
         "model.heads is 4; expected a multiple of parallel.tensor, 8"},
        {DENSE_MODEL ", global_batch: 12", "global_batch is 12"},
        {DENSE_MODEL ", global_batch: 8, parallel: {expert: 2}", "the model has no experts"},
        {EXPERT_MODEL ", global_batch: 8, parallel: {expert: 3}", "parallel.data is 8"},
        {DENSE_MODEL ", global_batch: 16000000", "steps of compute"},
        {DENSE_MODEL ", global_batch: 8, framework: ddp", "expected megatron"},
        {DENSE_MODEL ", global_batch: 8, sync: ring", "with a profile or layers"},
        {"model: [llama], global_batch: 8", "or the model's shape"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(load_text(formatted(
                           "fabric: {servers: 8, link: 100G}\nworkload: {sequence: 128, gpu_tflops: 1, %s}\n",
                           cases[i][0])),
                       cases[i][1]);
    write_text("apart.txt", "4 2 2\n2 3\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n");
    assert_refused(load_text("fabric: {file: apart.txt}\nworkload: {collective: all-reduce, sizes: 1MB}\n"),
                   "from host 0 to host 1");
    assert_refused(
        load_text(
            "fabric: {servers: 4096, link: 100G, switch_buffer: 1GB}\nworkload: {collective: all-to-all, sizes: 1MB}\n"),
        "16773120 connections");
}

TEST(bare_collectives_move_what_nccl_tests_assume)
{
    static const struct {
        const char *name;
        double bytes_per_byte;
    } cases[] = {{"all-reduce", 2 * 4 * 7.0 / 8},
                 {"all-gather", 4 * 7.0 / 8},
                 {"reduce-scatter", 4 * 7.0 / 8},
                 {"all-to-all", 8 * 6.0 / 8}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load_text(formatted("fabric: {servers: 4, gpus_per_server: 2, link: 100Gbps}\n"
                                      "workload: {collective: %s, sizes: [8MiB, 600MiB], size_factor: 4}\n",
                                      cases[i].name)));
        assert_int_equal(loaded.job_count, 4);
        assert_exactly(loaded.jobs[3].sweep.bytes, 512 << 20);
        for (int e = 0; e < 2; e++)
            assert_near(run_seeds(both_engines[e], 1, "").of[METRIC_FABRIC_BYTES],
                        cases[i].bytes_per_byte * (8 << 20), 1e-5);
    }
}

TEST(a_ring_uses_every_nic_and_a_second_port_with_enough_queue_pairs)
{
    const char *yaml = "fabric: {servers: 2, gpus_per_server: 4, link: 100Gbps, nic_ports: %d}\n"
                       "workload: {collective: all-gather, sizes: 400MB, piece_overhead: 0us}\n";
    const double link_us = 400e6 * 7 / 8 / 4 * (4178 + 60) / 4096 * 8 / 100e3;
    assert_ok(load_text(formatted(yaml, 1)));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), link_us, 0.01);
    assert_ok(load_text(formatted(yaml, 2)));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "queue_pairs=1")), link_us, 0.02);
    assert_between(time_us(run_seeds(&sim_fluid_engine, 4, "queue_pairs=64")), link_us / 2, 0.7 * link_us);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(data_parallelism_scatters_four_bytes_and_gathers_two_for_each_parameter),
        WITH_JOBS(full_sharding_gathers_twice_and_scatters_once_for_each_micro_batch),
        WITH_JOBS(tensor_parallelism_reduces_four_times_in_a_layer),
        WITH_JOBS(compute_time_is_flops_over_the_rate),
        WITH_JOBS(a_pipeline_sends_activations_both_ways_and_has_its_bubble),
        WITH_JOBS(experts_exchange_each_token_four_times_and_skew_costs_time_not_bytes),
        WITH_JOBS(small_buckets_overlap_compute_and_one_bucket_does_not),
        WITH_JOBS(plans_that_do_not_fit_are_refused_with_their_numbers),
        WITH_JOBS(bare_collectives_move_what_nccl_tests_assume),
        WITH_JOBS(a_ring_uses_every_nic_and_a_second_port_with_enough_queue_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
