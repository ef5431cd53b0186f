/* The kinds of file that users bring, through inspect and through scenarios. */
#include "tests/support/practice.h"

#include <ctype.h>
#include <unistd.h>
#include <zlib.h>

#define SAMPLES SOURCE_FOLDER "/tests/samples/"
#define EIGHT_SERVERS "fabric: {servers: 8, link: 100Gbps}\n"
#define ANY_JOB "workload: {collective: all-to-all, sizes: 1MB}\n"
#define TWO_SPEEDS "fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" ANY_JOB

static const struct {
    const char *sample, *kind, *field;
    double value;
} samples[] = {
    {"ns3-topology.txt", "ns3-topology", "hosts", 4},
    {"simai-topology.txt", "simai-topology", "nvlink_bps", 2880e9},
    {"ns3-flows.txt", "ns3-flows", "total_bytes", 1e7},
    {"flow-table.csv", "flow-table", "flows", 2},
    {"layer-table.csv", "layer-table", "gradient_bytes", 2e7},
    {"pipedream.txt", "pipedream", "forward_time_us", 1500},
    {"text-workload.txt", "text-workload", "weight_gradient_bytes", 12e6},
    {"pytorch-trace.json", "pytorch-trace", "collective_bytes", 2500000 * 4 + 1000000 * 2},
    /* Embedding, head and norm; three times attention and norms; one dense block; two of nine experts and a
       router. */
    {"hf-config.json", "hf-config", "parameters",
     2 * 64000 + 64 + 3 * (64 * 24 + 24 + 24 * 48 + 64 * 20 + 16 + 16 * 64 + 32 * 64 + 128) + 3 * 64 * 256 +
         2 * (9 * 3 * 64 * 32 + 8 * 64)},
    {"sonic-config.json", "sonic-config", "settings.kmin@400Gbps", 600000},
    {"nic-settings.txt", "nic-settings", "settings.rpg_time_reset", 120},
    {"ns3-settings.txt", "ns3-settings", "settings.dce_tcp_g", 1024 - 64},
    {"nccl.conf", "nccl-settings", "settings.buffer_size", 2 << 20},
    {"nccl-debug.log", "nccl-settings", "settings.queue_pairs", 2},
    {"megatron-launch.txt", "megatron-arguments", "settings.bucket", 2e6},
    {"cabling.dot", "dot", "links", 7},
    {"containerlab.yml", "containerlab", "links", 4},
    {"lldp-tables.txt", "lldp", "links", 8},
    {"lldp.json", "lldp", "links", 3},
    {"nvue-commands.txt", "nvue-config", "settings.kmin@400Gbps", 600000},
    {"nvue-config.yaml", "nvue-config", "settings.kmin@400Gbps", 600000},
    {"switch-table.csv", "switch-table", "settings.kmax@spine/400Gbps", 3e6},
    {"flow-sizes.txt", "flow-cdf", "mean_bytes", 0.6 * 1e4 + 0.4 * 1.01e6},
    {"squeue.txt", "slurm", "servers", 5},
    {"counters-nics.txt", "counters", "cnps_sent", 210},
    {"counters-sonic.txt", "counters", "pauses_sent", 72},
    {"counters-cumulus.txt", "counters", "marked_packets", 48220},
    {"counters-eos.txt", "counters", "egress_drops", 3},
    {"counters-json.txt", "counters", "marked_packets", 4320},
    {"counters.prom", "counters", "cnps_sent", 1200534},
    {"nccl-tests.log", "nccl-tests", "last_time_us", 5160},
};

static void write_packed(const char *path, const char *text, size_t length, int times)
{
    gzFile file = gzopen(path, "wb1");
    require(file);
    while (times-- > 0)
        require(gzwrite(file, text, (unsigned)length) == (int)length);
    require(gzclose(file) == Z_OK);
}

static json_t *simulated(const char *yaml)
{
    write_text("job.yaml", yaml);
    return json_of("simulate job.yaml");
}

static void assert_scenario_refused(const char *yaml, const char *text)
{
    write_text("job.yaml", yaml);
    assert_exits("simulate job.yaml", 2, text);
}

/* Each line end, or each space, becomes the text. */
static const char *with_replaced(const char *text, char old, const char *new)
{
    const char *made = "";
    for (const char *end; (end = strchr(text, old)) != NULL; text = end + 1)
        made = formatted("%s%.*s%s", made, (int)(end - text), text, new);
    return formatted("%s%s", made, text);
}

static json_t *facts_of_input(void)
{
    json_t *found = json_of("inspect input");
    require(json_object_del(found, "notes") == 0); /* they have line numbers */
    return found;
}

TEST(each_kind_is_recognised_however_it_was_saved)
{
    for (int i = 0; i < COUNT_OF(samples); i++) {
        size_t length;
        const char *text = read_whole(formatted(SAMPLES "%s", samples[i].sample), &length);
        write_text("input", text);
        json_t *clean = facts_of_input();
        assert_string_equal(text_at(clean, "kind"), samples[i].kind);
        assert_exactly(number_at(clean, samples[i].field), samples[i].value);

        char *wide = ARENA_NEW(&test_memory, char, 2 * length + 2);
        require(wide);
        for (size_t c = 0; c <= length; c++)
            wide[2 * c] = c == 0 ? '\xFF' : text[c - 1];
        wide[1] = '\xFE';
        write_bytes("input", wide, 2 * length + 2);
        assert_true(json_equal(facts_of_input(), clean));
        write_text("input", formatted("\xEF\xBB\xBF%s", with_replaced(text, '\n', "\r\n\r\n")));
        assert_true(json_equal(facts_of_input(), clean));
        write_text("input", with_replaced(text, '\n', "\x1B[0m\n\x1B[1;32m"));
        assert_true(json_equal(facts_of_input(), clean));
        write_packed("input", text, length, 1);
        assert_true(json_equal(facts_of_input(), clean));
    }
}

TEST(words_may_be_parted_by_tabs_and_written_in_any_case)
{
    static const char *const names[] = {"ns3-topology.txt", "simai-topology.txt", "ns3-flows.txt",
                                        "text-workload.txt", "ns3-settings.txt"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        char *text = read_whole(formatted(SAMPLES "%s", names[i]), NULL);
        write_text("input", text);
        json_t *clean = facts_of_input();
        for (char *c = text; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        write_text("input", formatted("%s\nThat was all.\n", with_replaced(text, ' ', " \t")));
        json_t *found = facts_of_input();
        (void)json_object_del(clean, "ignored_keys"), (void)json_object_del(found, "ignored_keys");
        assert_string_equal(formatted("%s", json_equal(found, clean) ? "" : names[i]), "");
    }
    write_text("input", "3 1 2\n2\n0 2 400G 1us 0\n1 2 400 Gb/s 1 us 0\n");
    assert_string_equal(text_at(json_of("inspect input"), "rates"), "2 x 400Gbps");
}

static const char *only_note(const char *line)
{
    json_t *notes = at(json_of(line), "notes");
    assert_int_equal(json_array_size(notes), 1);
    return text_at(notes, "0");
}

TEST(a_count_that_disagrees_is_reported_with_both_numbers)
{
    assert_names(only_note("inspect " SAMPLES "ns3-flows.txt"), " 2 ", " 3");
    write_text("input", "DATA\n5\nlayer -1 10 NONE 0 10 NONE 0 10 ALLREDUCE 1000 10\n");
    assert_names(only_note("inspect input"), " 5 ", " 1");
}

TEST(a_text_workload_sends_what_its_dialect_means)
{
    write_text(
        "rows.txt",
        "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 4\n1\nlayer -1 1000000 ALLGATHER 1000000 2000000 NONE 0 1 ALLREDUCE 500000 0\n");
    assert_scenario_refused(EIGHT_SERVERS "workload: {profile: rows.txt}\n", "dialect");
    json_t *simai = simulated(EIGHT_SERVERS "workload: {profile: rows.txt, dialect: simai}\n");
    assert_near(number_at(simai, "fabric_bytes"), 8 * (1e6 * 3 / 4 + 5e5), 1e-4);
    assert_near(number_at(simai, "compute_time_us"), 3000, 1e-4);
    assert_near(number_at(simulated(EIGHT_SERVERS "workload: {profile: rows.txt, dialect: astra-sim}\n"),
                          "fabric_bytes"),
                8 * (4e6 * 3 / 4 + 5e5), 1e-4);
    assert_scenario_refused(
        "fabric: {servers: 6, link: 100Gbps}\nworkload: {profile: rows.txt, dialect: simai}\n",
        "6 GPUs are no multiple of tensor 4");
}

TEST(a_trace_becomes_its_collectives_and_the_compute_between_them)
{
    json_t *measured = simulated(EIGHT_SERVERS "workload: {profile: " SAMPLES "pytorch-trace.json}\n");
    assert_near(number_at(measured, "fabric_bytes"), 4 * (1e7 * 2 * 3 / 4 + 2e6 / 2), 1e-4);
    assert_near(number_at(measured, "compute_time_us"), 6000.5 - 1500,
                1e-6); /* less the all-gather, which blocks */
}

TEST(flow_sizes_in_packets_need_the_packets_size)
{
    write_text("flows.txt", "1\n1 0 3 5000 2.0 9.5\n");
    assert_scenario_refused(EIGHT_SERVERS "workload: {flows: flows.txt}\n", "packet_size");
    assert_exactly(number_at(simulated(EIGHT_SERVERS "workload: {flows: flows.txt, packet_size: 1000}\n"),
                             "fabric_bytes"),
                   5e6);
}

static const char *origin_of(json_t *found, const char *key)
{
    return text_at(json_object_get(at(found, "values"), key), "from");
}

TEST(settings_come_from_files_and_each_value_names_its_origin)
{
    write_text("job.yaml", TWO_SPEEDS "settings:\n  rpg_ai_rate: 70\n  from: [" SAMPLES
                                      "sonic-config.json, " SAMPLES "nic-settings.txt]\n");
    json_t *found = json_of("inspect job.yaml");
    assert_exactly(number_at(found, "settings.kmin"), 250000);
    assert_exactly(number_at(found, "settings.pmax"), 0.05);
    assert_exactly(number_at(found, "settings.pmax@400Gbps"), 1); /* SONiC's default */
    assert_exactly(number_at(found, "settings.rpg_hai_rate"), 500);
    assert_exactly(number_at(found, "settings.rpg_ai_rate"), 70);
    assert_string_equal(origin_of(found, "settings.rpg_ai_rate"), "job.yaml:4");
    assert_contains(origin_of(found, "settings.rpg_time_reset"), "nic-settings.txt:3");
    assert_string_equal(origin_of(found, "fabric.switch_buffer"), SAMPLES "sonic-config.json");
    assert_string_equal(origin_of(found, "fabric.payload"), "default");

    assert_exactly(number_at(simulated(TWO_SPEEDS "settings: {from: " SAMPLES "ns3-settings.txt}\n"),
                             "settings.kmax@400Gbps"),
                   2e6);
    assert_scenario_refused("fabric: {servers: 4, link: 200Gbps}\n" ANY_JOB "settings: {from: " SAMPLES
                            "ns3-settings.txt}\n",
                            "no kmin for the 200Gbps ports");
    assert_exits("simulate " SAMPLES "nccl-tests.log", 2, "nccl-tests.log", "rocetune calibrate");
    assert_scenario_refused(TWO_SPEEDS "settings: {from: " SAMPLES "pipedream.txt}\n", "workload.profile");
}

TEST(a_remark_on_a_settings_file_is_about_what_it_holds)
{
    assert_names(only_note("inspect " SAMPLES "nic-settings.txt"), "dce_tcp_g", "rpg_byte_reset");
    write_text("nic.txt", "/sys/class/net/eth2/ecn/roce_rp/rpg_ai_rate:5\n");
    assert_int_equal(json_array_size(at(json_of("inspect nic.txt"), "notes")), 0);
    assert_names(text_at(json_of("inspect " SAMPLES "sonic-config.json --port Ethernet99"), "obstacle"),
                 "Ethernet99");
    assert_names(
        text_at(json_of("inspect " SAMPLES "sonic-config.json --port ethernet4 --queue 5"), "obstacle"),
        "queue 5", "WRED");
}

TEST(a_kind_without_a_reader_is_named)
{
    static const char *const cases[][2] = {
        {"comm_type,comm_group,msg_size,dst,src\nx,y,8,None,None\n", "AICB operation list"},
        {"Dear colleague,\n", "input"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("input", cases[i][0]);
        assert_exits("inspect input", 2, cases[i][1]);
    }
}

TEST(what_is_beyond_a_limit_is_refused)
{
    write_text("input", "x");
    require(truncate("input", 901L << 20) == 0);
    assert_exits("inspect input", 2, "input", "900 MiB");

    enum { MEBIBYTE = 1 << 20 };
    char *spaces = ARENA_NEW(&test_memory, char, MEBIBYTE);
    require(spaces);
    write_packed("input", memset(spaces, ' ', MEBIBYTE), MEBIBYTE, 901);
    assert_exits("inspect input", 2, "900 MiB");

    assert_scenario_refused(formatted("fabric: %.*s\n", 100, (char *)memset(spaces, '[', 5000)), " 32 ");
    write_text("input", formatted("{\"model_type\": \"llama\", \"hidden_size\": %.*s", 5000, spaces));
    assert_exits("inspect input", 2, "depth");

    const char *bomb = "fabric: {servers: 2, link: 100Gbps}\nworkload:\n  layers:\n  - &a0 [x, x]\n";
    for (int level = 1; level < 60; level++)
        bomb = formatted("%s  - &a%d [*a%d, *a%d]\n", bomb, level, level - 1, level - 1);
    assert_scenario_refused(bomb, "layers");
}

TEST(a_file_for_one_tier_gives_all_its_speeds_and_leaves_other_tiers_alone)
{
    const double spine_bytes = 4 * number_at(simulated(TWO_SPEEDS), "settings.kmax");
    json_t *found =
        simulated(TWO_SPEEDS "settings: {from: {file: " SAMPLES "sonic-config.json, tier: leaf}}\n");
    assert_exactly(number_at(found, "settings.kmax@leaf"), 2097152);
    assert_exactly(number_at(found, "settings.kmax@400Gbps"), 3e6);
    assert_exactly(number_at(found, "settings.kmax@spine"), spine_bytes);

    write_text("job.yaml",
               TWO_SPEEDS "settings: {from: [" SAMPLES "sonic-config.json, " SAMPLES "ns3-settings.txt]}\n");
    assert_names(rocetune("simulate job.yaml").err, "ns3-settings.txt", "sonic-config.json", "tier:");
}

TEST(what_turns_dcqcn_off_or_moves_its_queue_is_told)
{
    write_text("input", "RPG_AI_RATE_P1 5\nROCE_CC_PRIO_MASK_P1 247\n");
    assert_names(only_note("inspect input"), "input:2", "DCQCN");
    replace_text("input", "247", "8");
    assert_int_equal(json_array_size(at(json_of("inspect input"), "notes")), 0);
    write_text("input", "CC_MODE 1\nENABLE_QCN 0\n");
    assert_contains(output_of("inspect input"), "ENABLE_QCN");

    write_text("input", formatted("{\"PORT_QOS_MAP\": {\"Ethernet0\": {\"pfc_enable\": \"4\"}},%s",
                                  read_whole(SAMPLES "sonic-config.json", NULL) + 1));
    assert_scenario_refused(TWO_SPEEDS "settings: {from: input}\n", "queue: 4");
    assert_exactly(
        number_at(simulated(TWO_SPEEDS "settings: {from: {file: input, queue: 3}}\n"), "settings.kmin"),
        250000);
}

TEST(a_table_loses_and_adds_no_row_or_digit_silently)
{
    write_text("input", "#,bytes,forward_ms,backward_ms,name\n1,1000,1,2,a\n2,3000,1,2,b\n,4000,2,4,Total\n");
    assert_exactly(number_at(json_of("inspect input"), "gradient_bytes"), 4000);
    write_text("input", "name,bytes,forward_ms,backward_ms\n#1 embed,1000,1,2\nhead,10,1,2\n");
    assert_names(only_note("inspect input"), "input:2", "#");

    write_text("input", "bytes;backward_us;forward_us\n1000;812.5;1.625\n");
    assert_near(number_at(json_of("inspect input"), "forward_time_us"), 1.625, 1e-9);
    replace_text("input", "812.5", "812,5");
    assert_exits("inspect input", 2, "'1.625'", "decimal");
    replace_text("input", "1.625", "1.625,5");
    assert_near(number_at(json_of("inspect input"), "forward_time_us"), 1625.5, 1e-9);
}

static const char *event(const char *category, const char *name, double from_ms, double until_ms)
{
    return formatted("{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"ts\": %.0f, \"dur\": %.0f},",
                     category, name, 1e3 * from_ms, 1e3 * (until_ms - from_ms));
}

/* Four ranks take 100 ms for a step, and all-reduce 100 MB with every `stride`-th from 40 ms to 85 ms. */
static void write_trace(int stride, const char *events)
{
    write_text(
        "trace.json",
        formatted(
            "{\"distributedInfo\": {\"world_size\": 4}, \"traceEvents\": [%s%s"
            "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"nccl\", \"ts\": 40000, \"dur\": 45000, \"args\": "
            "{\"Collective name\": \"allreduce\", \"In msg nelems\": 100000000, \"dtype\": \"Byte\", "
            "\"Group size\": %d, \"Process Group Ranks\": \"[0, %d]\"}}]}",
            events, event("user_annotation", "ProfilerStep#7", 0, 100), 4 / stride, stride));
}

#define TRACED_JOB(more) EIGHT_SERVERS "workload: {profile: trace.json" more "}\n"

TEST(three_digits_after_a_mark_are_read_as_the_table_uses_it_or_are_refused)
{
    static const struct {
        const char *rows;
        double bytes; /* or 0 if it is ambiguous */
    } cases[] = {{"src,dst,bytes\n0,1,\"1,500MB\"\n", 0},
                 {"src\tdst\tbytes\n0\t1\t1,500 MB\n", 0},
                 {"src;dst;bytes\n0;1;1.500MB\n0;1;2,5MB\n", 0},
                 {"src,dst,bytes\n0,1,1.500MB\n", 1.5e6},
                 {"src;dst;bytes\n0;1;1,500MB\n", 1.5e6},
                 {"src,dst,bytes\n0,1,\"1,500MB\"\n0,1,\"2,000,000\"\n", 1502e6},
                 {"src,dst,bytes,note\n0,1,1.500MB,10.100.200.101\n", 1.5e6},
                 {"src,dst,bytes\n0,1,\"2,500,000 B\"\n", 2.5e6}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("flows.csv", cases[i].rows);
        if (cases[i].bytes == 0)
            assert_exits("inspect flows.csv", 2, ".csv:", "decimal");
        else
            assert_exactly(number_at(json_of("inspect flows.csv"), "total_bytes"), cases[i].bytes);
    }
    write_text("layers.csv", "name;parameters;forward_us;backward_us\na;2.590.592;515;1.030\n");
    assert_near(number_at(json_of("inspect layers.csv"), "backward_time_us"), 1030, 1e-9);
    write_text("layers.csv", "name;parameters;forward_us;backward_us\na;2.590.592;51.5;1.030\n");
    assert_exits("inspect layers.csv", 2, ".csv:", "decimal");
}

TEST(a_last_row_that_sums_the_others_is_no_layer)
{
    static const struct {
        const char *rows;
        int layers;
    } cases[] = {{"a,100,1,2\nb,300,2,4\nSum,400,3,6\n", 2},
                 {"a,100,1,2\nb,300,2,4\nGesamt,400,3,6\n", 2},
                 {"a,100,1,2\nb,300,2,4\n,400,3,6\n", 2},
                 {"a,100,1,2\nb,300,2,4\nsum,5,1,1\n", 3},
                 {"a,100,1,2\nb,100,1,2\n", 2},
                 {"a,1,1,2\nb,2,1,2\nc,3,1,2\nd,4,1,2\nRazem,10,4,8\n", 4}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("layers.csv", formatted("name,parameters,forward_ms,backward_ms\n%s", cases[i].rows));
        assert_exactly(number_at(json_of("inspect layers.csv"), "layers"), cases[i].layers);
    }
}

TEST(fifty_title_rows_are_allowed)
{
    const char *table = "src,dst,bytes\n0,1,7\n";
    for (int row = 0; row < 50; row++)
        table = formatted("title\n%s", table);
    write_text("flows.csv", table);
    write_text("job.yaml", EIGHT_SERVERS FLOW_WORKLOAD);
    assert_exactly(number_at(json_of("simulate job.yaml"), "fabric_bytes"), 7);
    write_text("flows.csv", formatted("title\n%s", table));
    assert_exits("simulate job.yaml", 2, "50 rows");
}

TEST(each_run_of_a_log_is_its_own_even_after_timestamps)
{
    write_text("two.log",
               "# Collective test starting: all_reduce_perf\n"
               "2026-03-01 10:00:00 8000000 2000000 float sum -1 1400.0 5.71 10.00 0 1400.0 5.71 10.00 0\n"
               "# Collective test starting: all_gather_perf\n"
               "2026-03-01 10:00:01 8000000 250000 float none -1 700.0 11.43 10.00 0 700.0 11.43 10.00 0\n");
    json_t *facts = json_of("inspect two.log");
    assert_exactly(number_at(facts, "runs"), 2);
    assert_string_equal(text_at(facts, "collective"), "all-reduce, then all-gather");
    write_text("job.yaml", EIGHT_SERVERS ANY_JOB);
    json_t *logs = at(json_of("calibrate job.yaml two.log"), "logs");
    assert_exactly(number_at(logs, "0.rows.0.measured_us"), 1400);
    assert_between(number_at(logs, "1.rows.0.simulated_us") / number_at(logs, "0.rows.0.simulated_us"), 0.45,
                   0.6);
}

TEST(a_trace_waits_where_its_gpu_stood_idle)
{
    write_trace(1, formatted("%s%s", event("kernel", "gemm", 0, 40), event("kernel", "sgd", 85, 100)));
    const double blocking_us = number_at(simulated(TRACED_JOB("")), "iteration_time_us");
    write_trace(1, formatted("%s%s%s", event("kernel", "gemm", 0, 45), event("kernel", "copy", 41, 42),
                             event("kernel", "sgd", 85, 100)));
    json_t *measured = simulated(TRACED_JOB(""));
    assert_near(number_at(measured, "compute_time_us"), 60000, 1e-6);
    assert_near(number_at(measured, "iteration_time_us"), blocking_us, 1e-3); /* the 5 ms are hidden */
}

TEST(a_trace_is_read_by_the_gpus_clock)
{
    const char *ahead = formatted("%s%s", event("kernel", "gemm", 0, 130),
                                  event("user_annotation", "Optimizer.step", 42, 43));
    write_trace(1, ahead);
    assert_true(number_at(simulated(TRACED_JOB("")), "iteration_time_us") > 105000);
    write_trace(1, formatted("%s%s", ahead, event("gpu_user_annotation", "Optimizer.step", 90, 95)));
    assert_near(number_at(simulated(TRACED_JOB("")), "iteration_time_us"), 100000, 1e-6);

    write_trace(1, formatted("%s%s%s", event("kernel", "gemm", 0, 130),
                             event("gpu_user_annotation", "ProfilerStep#7", 30, 50),
                             event("gpu_user_annotation", "ProfilerStep#8", 128, 130)));
    assert_near(number_at(simulated(TRACED_JOB("")), "iteration_time_us"), 98000, 1e-6);
}

TEST(groups_that_span_a_trace_grow_with_the_job)
{
    write_trace(2, "");
    assert_near(number_at(simulated(TRACED_JOB("")), "fabric_bytes"), 4 * 1e8 * 2 * 1 / 2, 1e-6);
    assert_near(number_at(simulated(TRACED_JOB(", gpus: 8")), "fabric_bytes"), 8 * 1e8 * 2 * 3 / 4, 1e-6);
    replace_text("trace.json", "[0, 2]", "[0, 1]");
    assert_names(rocetune("simulate job.yaml").err, "trace.json", "groups", "8 GPUs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(each_kind_is_recognised_however_it_was_saved),
        WITH_PROGRAM(words_may_be_parted_by_tabs_and_written_in_any_case),
        WITH_PROGRAM(a_count_that_disagrees_is_reported_with_both_numbers),
        WITH_PROGRAM(a_text_workload_sends_what_its_dialect_means),
        WITH_PROGRAM(a_trace_becomes_its_collectives_and_the_compute_between_them),
        WITH_PROGRAM(flow_sizes_in_packets_need_the_packets_size),
        WITH_PROGRAM(settings_come_from_files_and_each_value_names_its_origin),
        WITH_PROGRAM(a_remark_on_a_settings_file_is_about_what_it_holds),
        WITH_PROGRAM(a_kind_without_a_reader_is_named),
        WITH_PROGRAM(what_is_beyond_a_limit_is_refused),
        WITH_PROGRAM(a_file_for_one_tier_gives_all_its_speeds_and_leaves_other_tiers_alone),
        WITH_PROGRAM(what_turns_dcqcn_off_or_moves_its_queue_is_told),
        WITH_PROGRAM(a_table_loses_and_adds_no_row_or_digit_silently),
        WITH_PROGRAM(three_digits_after_a_mark_are_read_as_the_table_uses_it_or_are_refused),
        WITH_PROGRAM(a_last_row_that_sums_the_others_is_no_layer),
        WITH_PROGRAM(fifty_title_rows_are_allowed),
        WITH_PROGRAM(each_run_of_a_log_is_its_own_even_after_timestamps),
        WITH_PROGRAM(a_trace_waits_where_its_gpu_stood_idle),
        WITH_PROGRAM(a_trace_is_read_by_the_gpus_clock),
        WITH_PROGRAM(groups_that_span_a_trace_grow_with_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
