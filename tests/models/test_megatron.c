/* Bytes and times of jobs from a model's shape, and of bare collectives, against arithmetic. */
#include "models/workloads/megatron/buckets.h"
#include "models/workloads/megatron/pipeline.h"
#include "tests/support/jobs.h"

#define SHAPE "layers: 4, hidden: 256, heads: 4, kv_heads: 2, vocabulary: 1000"
#define DENSE_MODEL "model: {" SHAPE ", mlp: 512}"
#define EXPERT_MODEL "model: {" SHAPE ", experts: 8, experts_per_token: 2, expert_mlp: 128}"

static const double HIDDEN = 256, TOKENS = 128, BATCH_BYTES = 2 * 128 * 256;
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
                            "workload: {sequence: 128, gpu_tflops: 1, " SIMPLE_RINGS ", %s}\n",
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
    const double reduced_bytes = 3 * 4 * 4 * BATCH_BYTES;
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
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 8 * 3 * 2 * BATCH_BYTES);
    assert_near(measured.of[METRIC_COMPUTE_TIME], (8 + 3) * stage_us, 1e-3);
}

TEST(experts_exchange_each_token_four_times_and_skew_costs_time_not_bytes)
{
    const double dense = 4 * (ATTENTION + 256 * (8 + 1)) + ENDS, experts = 4 * 8 * 3 * 256 * 128;
    /* Two groups of four ranks on two servers each: half of every buffer leaves its server. */
    const double all_to_all_bytes = 8 * 4 * 4 * (2 * BATCH_BYTES) / 2;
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
    assert_ok(
        load_text("fabric: {servers: 4, link: 100Gbps}\n"
                  "workload: {" DENSE_MODEL
                  ", sequence: 128, global_batch: 4, gpu_tflops: 0.3, piece_overhead: 0us, " SIMPLE_RINGS
                  "}\n" NO_LATENCY));
    const double sending_us = 6 * dense_parameters() * 3 / 4 * 8 / 100e3;
    assert_between(run_seeds(&sim_fluid_engine, 1, "bucket=1GB").of[METRIC_EXPOSED_FABRIC_TIME], sending_us,
                   1.1 * sending_us);
    assert_between(run_seeds(&sim_fluid_engine, 1, "bucket=500KB").of[METRIC_EXPOSED_FABRIC_TIME], 0,
                   sending_us / 2);
}

TEST(plans_that_do_not_fit_are_refused_with_their_numbers)
{
    static const char *const cases[][3] = {
        {DENSE_MODEL ", global_batch: 8, parallel: {tensor: 2, data: 3}", "data 3", "6 GPUs"},
        {DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 8}", "4 layers", "8 pipeline"},
        {DENSE_MODEL ", global_batch: 8, parallel: {tensor: 8}", "model.heads", "parallel.tensor"},
        {DENSE_MODEL ", global_batch: 12", "global_batch", "12"},
        {DENSE_MODEL ", global_batch: 8, parallel: {expert: 2}", "scenario.yaml:2: ", "parallel.expert"},
        {EXPERT_MODEL ", global_batch: 8, parallel: {expert: 3}", "parallel.data", "parallel.expert"},
        {DENSE_MODEL ", global_batch: 16000000", "64000000", "20000000"},
        {DENSE_MODEL ", global_batch: 8, framework: ddp", "scenario.yaml:2: framework", "megatron"},
        {DENSE_MODEL ", global_batch: 8, sync: ring", "scenario.yaml:2: sync", "layers"},
        {DENSE_MODEL ", global_batch: 12, parallel: {pipeline: 2, interleave: 2}", "micro-batches",
         "parallel.pipeline"},
        {DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 4}, schedule: dualpipe", "dualpipe",
         "4 micro-batches"},
        {DENSE_MODEL ", global_batch: 8, parallel: {shard: 3}", "parallel.data", "parallel.shard"},
        {"model: [llama], global_batch: 8", "scenario.yaml:2: model", "config.json"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(load_text(formatted(
                           "fabric: {servers: 8, link: 100G}\nworkload: {sequence: 128, gpu_tflops: 1, %s}\n",
                           cases[i][0])),
                       cases[i][1], cases[i][2]);
    write_text("apart.txt", "4 2 2\n2 3\n0 2 25Gbps 1us 0\n1 3 25Gbps 1us 0\n");
    assert_refused(load_text("fabric: {file: apart.txt}\nworkload: {collective: all-reduce, sizes: 1MB}\n"),
                   "host 0", "host 1");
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
        assert_ok(load_text(
            formatted("fabric: {servers: 4, gpus_per_server: 2, link: 100Gbps}\n"
                      "workload: {collective: %s, sizes: [8MiB, 600MiB], size_factor: 4, " SIMPLE_RINGS "}\n",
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
                       "workload: {collective: all-gather, sizes: 400MB, piece_overhead: 0us}\n" NO_LATENCY;
    const double link_us = 400e6 * 7 / 8 / 4 * (4178 + 60) / 4096 * 8 / 100e3;
    assert_ok(load_text(formatted(yaml, 1)));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 1, "")), link_us, 0.01);
    assert_ok(load_text(formatted(yaml, 2)));
    assert_between(time_us(run_seeds(&sim_fluid_engine, 4, "queue_pairs=64")), link_us / 2, 0.7 * link_us);
}

static bucket_list buckets_of(int chunk, double bucket_bytes)
{
    const pipeline *model = loaded.jobs->description;
    bucket_list buckets = {0};
    buckets_cut(model, &model->chunks[chunk], bucket_bytes, &loaded.memory, &buckets);
    return buckets;
}

TEST(buckets_hold_whole_tensors_and_only_the_first_chunk_has_several)
{
    (void)run_job(4, 1, DENSE_MODEL ", global_batch: 4, parallel: {pipeline: 2, interleave: 2}");
    assert_exactly(settings_general(&loaded.current, SETTING_BUCKET), 4 * 40e6);
    const bucket_list smallest = buckets_of(0, 16e3);
    assert_int_equal(smallest.count, 1 + 4); /* the embedding, and one layer's matrices */
    assert_exactly(smallest.items[4].parameters, 1000 * HIDDEN);
    assert_near(buckets_of(0, 4 * MLP - 1).items[0].parameters, MLP, 1e-12);
    for (int chunk = 1; chunk < 4; chunk++)
        assert_int_equal(buckets_of(chunk, 16e3).count, 1);

    (void)run_job(64, 1, DENSE_MODEL ", global_batch: 64, gradients: bf16");
    assert_exactly(settings_general(&loaded.current, SETTING_BUCKET), 2 * 64e6);
}

TEST(fsdp_has_no_bucket_to_tune)
{
    const metrics usual = run_job(4, 1, DENSE_MODEL ", global_batch: 4, sharding: full");
    assert_exactly(time_us(run_seeds(&sim_fluid_engine, 1, "bucket=16KB")), time_us(usual));
    assert_null(scenario_varied(&loaded, SETTING_BUCKET));
    assert_int_equal(buckets_of(0, 16e3).count, 4 + 2);
}

TEST(sharding_decides_what_is_gathered_and_reduced)
{
    assert_near(fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 8, sharding: none"),
                4 * dense_parameters() * 2 * 3, 1e-4);
    /* Shards inside each server, and an all-reduce of every half between the four. */
    assert_near(fabric_bytes(4, 2, DENSE_MODEL ", global_batch: 8, sharding: full, parallel: {shard: 2}"),
                4 * dense_parameters() * 2 * 3, 1e-4);
    /* In a pipeline FSDP keeps its weights, so it sends what a sharded optimiser does. */
    assert_near(fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 2}, sharding: full"),
                fabric_bytes(4, 1, DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 2}"), 1e-4);
}

#define EVEN_LAYERS \
    "model: {layers: 16, hidden: 256, heads: 4, kv_heads: 2, mlp: 512, vocabulary: 1}, global_batch: 16"

TEST(interleaving_and_dualpipe_shrink_the_bubble)
{
    const double stage_us = 4 * 3 * TOKENS * (2 * (ATTENTION + MLP) + 4 * TOKENS * HIDDEN) / 1e6;
    for (int chunks = 2; chunks <= 4; chunks *= 2) {
        const metrics measured =
            run_job(4, 1, formatted(EVEN_LAYERS ", parallel: {pipeline: 4, interleave: %d}", chunks));
        assert_near(measured.of[METRIC_COMPUTE_TIME], (16 + 3.0 / chunks) * stage_us, 1e-3);
        assert_exactly(measured.of[METRIC_FABRIC_BYTES], 16 * (4 * chunks - 1) * 2 * BATCH_BYTES);
    }
    const metrics dual = run_job(4, 1, EVEN_LAYERS ", parallel: {pipeline: 4}, schedule: dualpipe");
    assert_between(dual.of[METRIC_COMPUTE_TIME], 17 * stage_us, 18.1 * stage_us);
    assert_exactly(dual.of[METRIC_FABRIC_BYTES], 16 * 3 * 2 * BATCH_BYTES);
}

TEST(without_sequence_parallelism_every_tensor_rank_sends_all_activations)
{
    assert_exactly(
        fabric_bytes(2, 2, EVEN_LAYERS ", parallel: {tensor: 2, pipeline: 2}, sequence_parallel: false"),
        16 * 2 * 2 * BATCH_BYTES);
}

TEST(context_ranks_exchange_keys_and_values)
{
    const double key_bytes = 2 * TOKENS * 2 * 128, gradients = 6 * dense_parameters() * 3;
    const char *job_keys = DENSE_MODEL ", global_batch: 1, parallel: {context: 4}, context_exchange: %s";
    const metrics ring = run_job(4, 1, formatted(job_keys, "ring")),
                  gathered = run_job(4, 1, formatted(job_keys, "all-gather"));
    assert_near(ring.of[METRIC_FABRIC_BYTES], gradients + 4 * 3 * key_bytes * 3, 1e-4);
    assert_near(gathered.of[METRIC_FABRIC_BYTES], ring.of[METRIC_FABRIC_BYTES], 1e-4);
    assert_true(time_us(ring) < time_us(gathered));
    assert_near(ring.of[METRIC_COMPUTE_TIME],
                run_job(1, 1, DENSE_MODEL ", global_batch: 1").of[METRIC_COMPUTE_TIME] / 4, 1e-6);
    assert_near(fabric_bytes(4, 1, formatted(job_keys, "all-to-all")),
                gradients + 4 * 2 * (key_bytes + 2 * BATCH_BYTES) * 3 / 4, 1e-4);
}

TEST(recomputation_repeats_the_scores_or_the_layers)
{
    const double scores_us = 4 * TOKENS * 4 * TOKENS * HIDDEN / 1e6,
                 layers_us = scores_us + 4 * TOKENS * 2 * (ATTENTION + MLP) / 1e6;
    const double plain_us = time_us(run_job(1, 1, DENSE_MODEL ", global_batch: 1"));
    assert_near(time_us(run_job(1, 1, DENSE_MODEL ", global_batch: 1, recompute: selective")),
                plain_us + scores_us, 1e-6);
    assert_near(time_us(run_job(1, 1, DENSE_MODEL ", global_batch: 1, recompute: full")),
                plain_us + layers_us, 1e-6);
}

/* Eight ranks on four servers, each with one expert, of which a token has two. */
static double token_bytes(const char *keys)
{
    const double gradients = 6 * (4 * (ATTENTION + 256 * (8 + 1)) + ENDS) * 4 * 7 / 8;
    return (fabric_bytes(4, 2, formatted(EXPERT_MODEL ", global_batch: 8, parallel: {expert: 8}, %s", keys)) -
            gradients) /
           (4 * 4 * 8);
}

TEST(each_dispatcher_sends_its_own_share_of_the_tokens)
{
    assert_near(token_bytes("dispatcher: all-to-all"), BATCH_BYTES * 2 * 3 / 4, 1e-3);
    assert_near(token_bytes("dispatch: fp8"), 0.75 * BATCH_BYTES * 2 * 3 / 4, 1e-3);
    assert_near(token_bytes("dispatcher: all-gather"), BATCH_BYTES * 7 / 2, 1e-3);
    assert_near(token_bytes("dispatcher: deepep"), BATCH_BYTES * 3 * (1 - 0.75 * 0.75), 1e-3);
    assert_near(token_bytes("dispatcher: deepep, expert_servers: 1"), BATCH_BYTES * 3 / 4, 1e-3);
}

TEST(what_overlaps_is_not_waited_for)
{
    const char *job_keys = EXPERT_MODEL ", global_batch: 32, parallel: {expert: 4}, overlap: %s";
    const metrics none = run_job(4, 1, formatted(job_keys, "none")),
                  hidden = run_job(4, 1, formatted(job_keys, "experts"));
    assert_near(time_us(none) - time_us(hidden), 8 * 4 * 4 * (22.4 + 4.4 + 2 * BATCH_BYTES * 3 / 4 / 12.1e3),
                0.1);
    assert_exactly(none.of[METRIC_FABRIC_BYTES], hidden.of[METRIC_FABRIC_BYTES]);
}

TEST(with_data_outermost_a_pipeline_stays_in_its_server)
{
    assert_near(fabric_bytes(4, 2, DENSE_MODEL ", global_batch: 8, parallel: {pipeline: 2, outermost: data}"),
                6 * dense_parameters() * 3, 1e-4);
}

/* The tensor ranks hold the same experts, though no two hold the same other weights. */
TEST(experts_are_averaged_where_nothing_else_is)
{
    const char *job_keys =
        EXPERT_MODEL ", global_batch: 1, parallel: {tensor: 4, expert_tensor: 1}, sharding: %s";
    const double parameters = 4 * 8 * 3 * 256 * 128, tensor_bytes = 4 * 2 * BATCH_BYTES * 2 * 3;
    assert_near(fabric_bytes(4, 1, formatted(job_keys, "none")), tensor_bytes + 8 * parameters * 3, 1e-4);
    assert_near(fabric_bytes(4, 1, formatted(job_keys, "optimizer")), tensor_bytes + 6 * parameters * 3,
                1e-4);
    assert_near(fabric_bytes(4, 1, formatted(job_keys, "full")), tensor_bytes + 8 * parameters * 3, 1e-4);
}

TEST(a_sweeps_sizes_may_be_written_as_in_nccl_tests)
{
    assert_ok(load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: [512k, 8G]}\n"));
    assert_exactly(loaded.jobs[0].sweep.bytes, 512 << 10);
    assert_exactly(loaded.jobs[loaded.job_count - 1].sweep.bytes, 0x1p33);
    assert_ok(load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: 1250M}\n"));
    assert_exactly(loaded.jobs[0].sweep.bytes, 1250 * 0x1p20);
    assert_refused(
        load_text(STAR_FABRIC "workload: {collective: all-reduce, sizes: &size 1M, window: *size}\n"),
        "window");
}

static double fabric_bytes_with(const char *keys)
{
    write_text(
        "config.json",
        formatted("{\"model_type\": \"qwen3_moe\", \"num_hidden_layers\": 4, \"hidden_size\": 64,"
                  " \"num_attention_heads\": 4, \"intermediate_size\": 128, \"vocab_size\": 100,"
                  " \"num_experts\": 4, \"num_experts_per_tok\": 2, \"moe_intermediate_size\": 32, %s}",
                  keys));
    assert_ok(load_text("fabric: {servers: 4, link: 100Gbps}\nworkload: {model: config.json, sequence: 64, "
                        "global_batch: 4, gpu_tflops: 1, parallel: {expert: 4}}\n"));
    return run_seeds(&sim_fluid_engine, 1, "").of[METRIC_FABRIC_BYTES];
}

TEST(only_layers_with_experts_dispatch_tokens)
{
    const double interleaved = fabric_bytes_with("\"decoder_sparse_step\": 2");
    assert_near(interleaved, fabric_bytes_with("\"first_k_dense_replace\": 2"), 1e-4);
    assert_near(2 * interleaved,
                fabric_bytes_with("\"moe_layers\": []") + fabric_bytes_with("\"decoder_sparse_step\": 1"),
                1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(only_layers_with_experts_dispatch_tokens),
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
        WITH_JOBS(buckets_hold_whole_tensors_and_only_the_first_chunk_has_several),
        WITH_JOBS(fsdp_has_no_bucket_to_tune),
        WITH_JOBS(sharding_decides_what_is_gathered_and_reduced),
        WITH_JOBS(interleaving_and_dualpipe_shrink_the_bubble),
        WITH_JOBS(without_sequence_parallelism_every_tensor_rank_sends_all_activations),
        WITH_JOBS(context_ranks_exchange_keys_and_values),
        WITH_JOBS(recomputation_repeats_the_scores_or_the_layers),
        WITH_JOBS(each_dispatcher_sends_its_own_share_of_the_tokens),
        WITH_JOBS(what_overlaps_is_not_waited_for),
        WITH_JOBS(with_data_outermost_a_pipeline_stays_in_its_server),
        WITH_JOBS(experts_are_averaged_where_nothing_else_is),
        WITH_JOBS(a_sweeps_sizes_may_be_written_as_in_nccl_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
