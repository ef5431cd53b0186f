#include "tests/support/program.h"

#define CLUSTER "fabric: {servers: 2, gpus_per_server: 4, link: 100Gbps}\nsettings: {preset: pfc-only}\n"
#define FOUR_SERVERS "fabric: {servers: 4, gpus_per_server: 4, link: 200Gbps}\nsettings: {preset: pfc-only}\n"
#define SMALLEST_SIZE \
    "workload: {collective: all-reduce, sizes: 1MiB}\ntune: {seeds: 1, confirm: 0, guards: none}\n"
#define SWEEP(more) "workload: {collective: all-reduce, sizes: [1MiB, 256MiB]" more "}\n"

/* The rows that the scenario simulates to, in the layout of nccl-tests, with a factor on the times from 64
 * MiB up. */
static void write_log(const char *path, const char *yaml, int gpus, double late_factor)
{
    write_text("truth.yaml", yaml);
    const char *text = "";
    for (int rank = 0; rank < gpus; rank++)
        text = formatted("%s# Rank %d Pid 1 on host%d device 0\n", text, rank, rank / 4);
    size_t i;
    json_t *each, *workloads = at(json_of("simulate truth.yaml"), "workloads");
    json_array_foreach (workloads, i, each) {
        const double bytes = number_at(each, "collective.size_bytes"),
                     time_us =
                         number_at(each, "metrics.iteration_time_us") * (bytes >= 64 << 20 ? late_factor : 1);
        const char *group = formatted("%.1f %.2f %.2f 0", time_us, bytes / time_us / 1e3,
                                      bytes / time_us / 1e3 * 2 * (gpus - 1) / gpus);
        text = formatted("%s%.0f %.0f float sum -1 %s %s\n", text, bytes, bytes / 4, group, group);
    }
    write_text(path, text);
    write_text("job.yaml", CLUSTER SWEEP(""));
}

#define TRUTH CLUSTER "calibration: {network_latency: 8us, efficiency: 80%, nvlink: 2500Gbps}\n"

TEST(the_constants_that_made_the_logs_are_found_again)
{
    write_log("across.log", TRUTH SWEEP(""), 8, 1);
    write_log("inside.log", TRUTH SWEEP(", gpus: 4"), 4, 1);
    json_t *found = json_of("calibrate job.yaml across.log inside.log --output block.yaml");
    assert_near(number_at(found, "calibration.network_latency_us"), 8, 0.03);
    assert_near(number_at(found, "calibration.efficiency"), 0.8, 0.01);
    assert_near(number_at(found, "calibration.nvlink_bps"), 2500e9, 0.01);

    write_text("job.yaml", CLUSTER SMALLEST_SIZE);
    assert_true(json_is_false(at(json_of("tune job.yaml --trials 1"), "calibrated")));
    write_text("job.yaml", CLUSTER SMALLEST_SIZE "calibration: block.yaml\n");
    assert_near(number_at(json_of("simulate job.yaml"), "iteration_time_us"),
                number_at(found, "logs.0.rows.0.simulated_us"), 1e-3);
    assert_true(json_is_true(at(json_of("tune job.yaml --trials 1"), "calibrated")));
    assert_exits("calibrate job.yaml across.log --output job.yaml", 2, "job.yaml");

    (void)output_of("calibrate job.yaml across.log --output block.yaml");
    write_text("job.yaml", formatted("%s" CLUSTER SWEEP(""), read_whole("block.yaml", NULL)));
    assert_exits("calibrate job.yaml across.log --output job.yaml", 2, "job.yaml", "calibration");
    assert_contains(read_whole("job.yaml", NULL), CLUSTER);
}

TEST(a_collapse_is_flagged_and_does_not_bend_the_fit)
{
    write_log("run.log", TRUTH SWEEP(""), 8, 6);
    json_t *found = json_of("calibrate job.yaml run.log");
    assert_true(has_note(found, "collapse"));
    assert_null(strstr(text_at(found, "block"), "nvlink")); /* it was not fitted */
    assert_string_equal(text_at(found, "logs.0.rows.6.use"), "collapsed");
    assert_near(number_at(found, "calibration.efficiency"), 0.8, 0.01);
    assert_true(json_is_true(at(found, "logs.0.rows.6.unexplained")));
    const char *shown = output_of("calibrate job.yaml run.log");
    assert_shows(shown, note_text(found, "collapse"));
    assert_contains(shown, text_at(found, "block"));
}

TEST(a_log_from_one_server_leaves_the_fabric_alone)
{
    write_log("run.log", TRUTH SWEEP(", gpus: 4"), 4, 1);
    json_t *found = json_of("calibrate job.yaml run.log");
    assert_true(has_note(found, "nothing-about-fabric"));
    assert_exactly(number_at(found, "calibration.efficiency"), 1);
}

TEST(a_cluster_faster_than_its_links_ends_at_the_bound)
{
    write_log(
        "run.log",
        "fabric: {servers: 2, gpus_per_server: 4, link: 400Gbps}\nworkload: {collective: all-reduce, sizes: 256MiB}\n",
        8, 1);
    json_t *found = json_of("calibrate job.yaml run.log");
    assert_true(has_note(found, "at-bound") && has_note(found, "unexplained"));
    assert_exits("calibrate job.yaml run.log --output block.yaml", 2, "block.yaml");
    assert_false(file_exists("block.yaml"));
    assert_null(strstr(output_of("calibrate job.yaml run.log"), "calibration: {"));
}

TEST(what_a_log_does_not_say_is_asked_for)
{
    write_text("job.yaml", FOUR_SERVERS SWEEP(""));
    write_text("run.log", "16777216 262144 float none -1 300.0 55.92 52.43 0 300.0 55.92 52.43 0\n");
    assert_exits("calibrate job.yaml run.log", 2, "all-gather", "all-to-all", "--collective");
    assert_exactly(number_at(json_of("calibrate job.yaml run.log --collective all-gather"), "logs.0.gpus"),
                   16);
    write_text("run.log", "1048576 262144 float sum -1 9000.0 0.12 0.22 0 9000.0 0.12 0.22 0\n");
    assert_exits("calibrate job.yaml run.log", 2, "--gpus");
    assert_exits("calibrate job.yaml run.log --gpus 20", 2, "20 GPUs", "16");
    assert_exits("calibrate job.yaml job.yaml", 2, "job.yaml", "scenario");
}

TEST(init_writes_only_a_scenario_that_loads)
{
    write_text("it's \"odd\": #1.csv", "bytes,forward_ms,backward_ms\n4MB,1,2\n");
    assert_int_equal(
        wait_for(start_process(WORDS(program_path, "init", "it's \"odd\": #1.csv", "--servers", "4", "--link",
                                     "400 Gb/s", "--key", "workload.framework=bytescheduler", "--output",
                                     "./job.yaml"),
                               0))
            .exit_code,
        0);
    assert_contains(read_whole("job.yaml", NULL), "sync: ring                      # ASSUMED");
    assert_string_equal(
        text_at(json_object_get(at(json_of("inspect job.yaml"), "values"), "workload.framework"), "value"),
        "bytescheduler");
    assert_true(number_at(json_of("simulate job.yaml"), "fabric_bytes") > 0);

    assert_exits("init --servers 4 --link 100G --output job.yaml", 2, "job.yaml");
    assert_exits("init --servers 4", 2, "--servers", "--link");
    assert_exits("init --servers 4 --link 100", 2, "--link");
    assert_exits("init --servers 4 --link 100G --key workload.colour=red --output new.yaml", 2, "colour",
                 "--key");
    assert_exits("init --servers 4 --link 100G --key red", 2, "SECTION.KEY=VALUE");
    assert_exits("init " SOURCE_FOLDER "/tests/samples/pipedream.txt " SOURCE_FOLDER
                 "/tests/samples/hf-config.json",
                 2, "pipedream.txt", "hf-config.json", "workload");
    assert_false(file_exists("new.yaml"));
}

#define RANK(rank, group, host) "# Rank " #rank " Group " #group " Pid 1 on " #host " device 0\n"
#define ROW(busbw) "10000000 2500000 float sum -1 1000.0 10.00 " #busbw " 0 1000.0 10.00 " #busbw " 0\n"

TEST(ranks_are_counted_as_they_ran)
{
    write_text("job.yaml", FOUR_SERVERS SWEEP(""));
    write_text("run.log", RANK(0, 0, a) RANK(1, 0, b) RANK(2, 0, a) RANK(3, 0, b) ROW(15.00));
    assert_exactly(number_at(json_of("calibrate job.yaml run.log"), "logs.0.gpus_per_server"), 2);

    write_text("run.log", RANK(0, 0, a) RANK(1, 1, a) RANK(2, 0, b) ROW(10.00));
    assert_exits("calibrate job.yaml run.log", 2, "run.log", "groups");
    write_text("run.log", RANK(0, 0, a) RANK(1, 1, a) RANK(2, 0, b) RANK(3, 1, b) ROW(15.00));
    assert_exits("calibrate job.yaml run.log", 2, "run.log", "groups");
    write_text("run.log", RANK(0, 0, a) RANK(15, 0, d) ROW(15.00));
    assert_exits("calibrate job.yaml run.log", 2, "run.log", "groups");

    write_text("run.log", RANK(0, 0, a) RANK(1, 0, b) ROW(10.00));
    assert_exits("calibrate job.yaml run.log", 2, "all-reduce", "send-receive", "--collective");
    assert_string_equal(
        text_at(json_of("calibrate job.yaml run.log --collective send-receive"), "logs.0.collective"),
        "send-receive");
}

#define SAMPLES SOURCE_FOLDER "/tests/samples/"

TEST(init_assumes_what_fits_and_marks_it)
{
    const char *remarks = rocetune("init " SAMPLES "ns3-topology.txt " SAMPLES "nic-settings.txt").err;
    assert_contains(remarks, "fabric.gpus_per_server");
    assert_contains(remarks, "settings.preset");
    assert_null(strstr(output_of("init --servers 4 --link 100G " SAMPLES "sonic-config.json"), "preset"));
    assert_contains(output_of("init --servers 16 --link 400G --leaves 4"), "spines: 1");

    write_text("config.json", "{\"model_type\": \"gpt2\", \"n_embd\": 1280, \"n_head\": 20, \"n_layer\": 2, "
                              "\"n_positions\": 1024, \"vocab_size\": 50000}");
    const char *text = output_of("init --servers 4 --link 400G --key fabric.gpus_per_server=8 config.json");
    assert_contains(text, "tensor: 1");
    assert_contains(text, "global_batch: 128");
    assert_null(
        strstr(output_of("init --servers 4 --link 400G --key workload.model=config.json"), "collective"));
    assert_null(strstr(rocetune("init --servers 4 --link 100G --key workload.colour=red").err, "the draft:"));
}

static const char *value_of(json_t *found, const char *key)
{
    return text_at(json_object_get(at(found, "values"), key), "value");
}

static json_t *drafted(const char *arguments)
{
    write_text("drafted.yaml", output_of(formatted("init --link 400G --gpus-per-server 8 %s", arguments)));
    return json_of("inspect drafted.yaml");
}

TEST(init_takes_a_job_from_megatrons_script_or_its_printed_arguments)
{
    write_text(
        "log.txt",
        "0: ---- arguments ----\n0:   tensor_model_parallel_size ...... 2\n0:   pipeline_model_parallel_size .... 2\n"
        "0:   virtual_pipeline_model_parallel_size .... 2\n0:   num_layers .... 8\n0:   hidden_size .... 1024\n"
        "0:   num_attention_heads .... 16\n0:   padded_vocab_size .... 50000\n0:   num_experts .... 8\n0:   swiglu .... True\n"
        "0:   expert_model_parallel_size .... 4\n0:   moe_token_dispatcher_type .... alltoall\n0:   seq_length .... 2048\n"
        "0:   global_batch_size .... 32\n0:   overlap_grad_reduce .... True\n0:   overlap_param_gather .... False\n"
        "0:   ddp_bucket_size .... 1000000\n0:   grad_reduce_in_bf16 .... True\n0:   recompute_granularity .... None\n");
    static const char *const expected[][2] = {
        {"workload.parallel.tensor", "2"}, {"workload.parallel.interleave", "2"},
        {"workload.parallel.expert", "4"}, {"workload.global_batch", "32"},
        {"workload.overlap", "gradients"}, {"workload.dispatcher", "all-to-all"},
        {"workload.recompute", "none"},    {"settings.bucket", "2MB"}};
    for (int is_script = 0; is_script <= 1; is_script++) {
        json_t *found = drafted(is_script ? "--servers 4 " SOURCE_FOLDER "/tests/samples/megatron-launch.txt"
                                          : "--servers 4 log.txt");
        for (int i = 0; i < COUNT_OF(expected); i++)
            assert_string_equal(value_of(found, expected[i][0]), expected[i][1]);
        assert_exactly(number_at(found, "settings.queue_pairs"), 1 + is_script);
    }
    write_text("run.sh",
               "if big; then TP=8; else TP=2; fi\npython pretrain_gpt.py --tensor-model-parallel-size $TP\n");
    assert_exits("init --servers 4 --link 400G run.sh", 2, "$TP");
}

TEST(init_spreads_experts_and_splits_a_large_dense_model)
{
    write_text(
        "moe.json",
        "{\"model_type\": \"mixtral\", \"hidden_size\": 4096, \"num_attention_heads\": 32, \"num_hidden_layers\": 32, "
        "\"intermediate_size\": 14336, \"vocab_size\": 32000, \"num_local_experts\": 8, \"num_experts_per_tok\": 2}");
    json_t *found = drafted("--servers 32 moe.json");
    assert_string_equal(value_of(found, "workload.parallel.tensor"), "1");
    assert_string_equal(value_of(found, "workload.parallel.expert"), "8");
    write_text(
        "dense.json",
        "{\"model_type\": \"llama\", \"hidden_size\": 16384, \"num_attention_heads\": 128, \"num_hidden_layers\": 126, "
        "\"intermediate_size\": 53248, \"vocab_size\": 128256, \"num_key_value_heads\": 8}");
    found = drafted("--servers 32 dense.json");
    assert_string_equal(value_of(found, "workload.parallel.tensor"), "8");
    assert_string_equal(value_of(found, "workload.parallel.pipeline"), "16");
}

TEST(init_takes_only_the_flags_that_a_launch_surely_gets)
{
    const char *script =
        "FSDP_ARGS=\"--use-torch-fsdp2\"\nMODEL=(--num-layers 4 --hidden-size 64\n --num-attention-heads 8)\nTP=2\n%s\n"
        "cd /code && python pretrain_gpt.py \"${MODEL[@]}\" $ARGS \\\n --tensor-model-parallel-size $TP\n";
    write_text("run.sh", formatted(script, ""));
    json_t *found = drafted("--servers 2 run.sh");
    assert_string_equal(value_of(found, "workload.sharding"), "none");
    assert_string_equal(value_of(found, "workload.parallel.tensor"), "2");
    write_text("run.sh", formatted(script, "ARGS=\"$ARGS $FSDP_ARGS\""));
    assert_string_equal(value_of(drafted("--servers 2 run.sh"), "workload.sharding"), "full");

    static const char *const doubtful[][2] = {{"if a; then ARGS=\"$FSDP_ARGS\"; fi", "--use-torch-fsdp2"},
                                              {"[ \"$X\" = 1 ] && TP=1", "$TP"},
                                              {"if a; then if b; then X=1; fi\nTP=4\nfi", "$TP"}};
    for (int i = 0; i < COUNT_OF(doubtful); i++) {
        write_text("run.sh", formatted(script, doubtful[i][0]));
        assert_exits("init --servers 2 --link 400G run.sh", 2, doubtful[i][1]);
    }
}

/* NVLS trees run the middle sizes and rings the largest, so the two constants can be told apart. */
TEST(slow_channels_are_told_from_slow_links)
{
    const char *cluster =
        "fabric: {type: rail, servers: 3, gpus_per_server: 4, link: 400G}\nsettings: {preset: pfc-only}\n"
        "workload: {collective: all-reduce, sizes: [32MiB, 1GiB]}\n";
    write_log("run.log", formatted("%scalibration: {channel_efficiency: 30%%}\n", cluster), 12, 1);
    write_text("job.yaml", cluster);
    json_t *found = json_of("calibrate job.yaml run.log");
    assert_near(number_at(found, "calibration.channel_efficiency"), 0.3, 0.03);
    assert_near(number_at(found, "calibration.efficiency"), 1, 0.03);
}

TEST(the_calibration_that_a_scenario_names_need_not_exist_yet)
{
    write_log("run.log", TRUTH SWEEP(""), 8, 1);
    write_text("job.yaml", CLUSTER SWEEP("") "calibration: block.yaml\n");
    assert_exits("calibrate job.yaml run.log --output other.yaml", 2, "block.yaml");
    json_t *found = json_of("calibrate job.yaml run.log --output ./block.yaml");
    assert_near(number_at(found, "calibration.efficiency"), 0.8, 0.01);
    assert_contains(read_whole("block.yaml", NULL), text_at(found, "block"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_constants_that_made_the_logs_are_found_again),
        WITH_PROGRAM(a_collapse_is_flagged_and_does_not_bend_the_fit),
        WITH_PROGRAM(a_log_from_one_server_leaves_the_fabric_alone),
        WITH_PROGRAM(a_cluster_faster_than_its_links_ends_at_the_bound),
        WITH_PROGRAM(what_a_log_does_not_say_is_asked_for),
        WITH_PROGRAM(init_writes_only_a_scenario_that_loads),
        WITH_PROGRAM(ranks_are_counted_as_they_ran),
        WITH_PROGRAM(init_assumes_what_fits_and_marks_it),
        WITH_PROGRAM(init_takes_a_job_from_megatrons_script_or_its_printed_arguments),
        WITH_PROGRAM(init_spreads_experts_and_splits_a_large_dense_model),
        WITH_PROGRAM(init_takes_only_the_flags_that_a_launch_surely_gets),
        WITH_PROGRAM(slow_channels_are_told_from_slow_links),
        WITH_PROGRAM(the_calibration_that_a_scenario_names_need_not_exist_yet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
