#include "models/settings/table.h"
#include "tests/support/practice.h"

#include <stdlib.h>

#define TRAINING(framework)                                                                                  \
    "workload: {layers: [{bytes: 10KB, forward: 9us, backward: 9us}], queue_pairs: 2, framework: " framework \
    "}\n"

static const char ADVICE[] =
    "{\"kmin\": 400000, \"kmax\": 1600000, \"pmax\": 0.07, \"rpg_ai_rate\": 50, \"dce_tcp_g\": 1020}";

static const char *shell_output(const char *script)
{
    const finished run = shell(script);
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "%s: %s%s", script, run.out, run.err);
    return run.out;
}

/* Writes export.sh, which shellcheck must pass. */
static void export_script(const char *format)
{
    write_text("export.sh", output_of(formatted("export --format %s", format)));
    (void)shell_output("shellcheck export.sh");
}

static void set_up(void)
{
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice(ADVICE);
}

TEST(the_scenario_block_gives_back_exactly_the_advice)
{
    const char *head =
        "fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" TRAINING(
            "bytescheduler");
    make_study(formatted("%ssettings: {preset: sonic, kmin@spine: 70001}\n", head));
    set_advice("{\"pmax\": 0.07, \"partition\": 1234000, \"rpg_min_dec_fac\": 30}");
    write_text("again.yaml", formatted("%s%s", head, output_of("export --format scenario")));
    json_t *exported = parsed(output_of("export --format json"));
    assert_true(json_equal(at(json_of("simulate again.yaml"), "settings"), at(exported, "settings")));
    assert_true(json_equal(at(json_of("report"), "recommended.settings"), at(exported, "settings")));
    assert_exactly(number_at(exported, "ports.1.kmin"), 4 * 1048576);
}

TEST(the_sysfs_script_checks_every_file_before_it_writes_any)
{
    set_up();
    export_script("sysfs");
    (void)shell_output(
        "mkdir -p class/net/eth2/ecn/roce_rp class/net/eth2/ecn/roce_np; cd class/net/eth2/ecn\n"
        "echo 5 >roce_rp/rpg_ai_rate; echo 2 >roce_np/min_time_between_cnps");
    assert_contains(shell("SYSFS=. sh export.sh eth2").err, "./class/net/eth2/ecn/roce_rp/dce_tcp_g");
    assert_string_equal(read_whole("class/net/eth2/ecn/roce_rp/rpg_ai_rate", NULL), "5\n");
    write_text("class/net/eth2/ecn/roce_rp/dce_tcp_g", "1019\n");
    assert_contains(shell_output("SYSFS=. sh export.sh eth2"), "rpg_ai_rate: 5 -> 50");
    assert_string_equal(read_whole("class/net/eth2/ecn/roce_np/min_time_between_cnps", NULL), "4\n");
    assert_int_equal(shell("SYSFS=. sh export.sh eth3").exit_code, 1);
    assert_int_equal(shell("sh export.sh").exit_code, 2);
}

TEST(debugfs_and_mlxconfig_have_names_of_their_own)
{
    set_up();
    export_script("debugfs");
    const char *script = read_whole("export.sh", NULL);
    assert_contains(script, "/rp_ai_rate\" 50 ");
    assert_contains(script, "/rp_clamp_tgt_rate_ati\" 1 ");
    assert_contains(script, "/np_min_time_between_cnps\" 4 ");
    export_script("mlxconfig");
    const char *called = shell_output("MLXCONFIG=echo PORT=2 sh export.sh mlx5_0");
    assert_contains(called, "-d mlx5_0 -y set RPG_TIME_RESET_P2=300 ");
    assert_contains(called, " DCE_TCP_G_P2=1020 ");
}

TEST(a_value_that_the_target_cannot_hold_is_refused)
{
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {rpg_byte_reset: 10MB, pmax: 0.5%}\n");
    static const char *const formats[] = {"sysfs",     "debugfs", "mlxconfig", "sonic-patch",
                                          "ecnconfig", "nvue",    "eos",       "nxos"};
    for (int i = 0; i < COUNT_OF(formats); i++) {
        const char *line = formatted("export --format %s", formats[i]);
        assert_exits(line, 2, i < 3 ? "rpg_byte_reset" : "pmax", i < 3 ? "156250" : "0.5%");
        assert_string_equal(rocetune(line).out, "");
    }
    assert_exits("export --format eos --profile a;b", 2, "--profile");
    assert_exits("export --format juniper", 2, "format", "'juniper'");
    assert_exits("export", 2, "--format");
}

TEST(switch_text_is_for_the_ports_that_are_asked_for)
{
    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 200Gbps}\n" FLOW_WORKLOAD);
    set_advice(ADVICE);
    assert_contains(output_of("export --format nvue --queue 4"),
                    "default-global traffic-class 4 min-threshold 400000\n");
    assert_names(rocetune("export --format nvue").err, "200Gbps leaf", "--speed");
    assert_contains(output_of("export --format eos --tier spine"),
                    "800000 bytes maximum-threshold 3200000 bytes max-mark-probability 7 ");
    assert_contains(output_of("export --format nxos --speed 200G --profile Q"),
                    "queuing Q\n  class type queuing c-out-8q-q3\n");
    assert_exits("export --format eos --speed 25G", 2, "100Gbps leaf", "200Gbps spine");
}

/* In YANG's JSON, with the patch applied in its own order. */
static int yanglint_on_patched(const char *module, json_t *patch)
{
    json_t *profile = parsed(
        "{\"name\": \"AZURE_LOSSLESS\", \"ecn\": \"ecn_all\", \"wred_green_enable\": true, \"green_min_threshold\": "
        "\"150000\", \"green_max_threshold\": \"1500000\", \"green_drop_probability\": \"100\"}");
    int code = 0;
    for (size_t i = 0; i < json_array_size(patch) && code == 0; i++) {
        const char *path = text_at(json_array_get(patch, i), "path"), *field = strrchr(path, '/') + 1, *text;
        assert_string_equal(path, formatted("/WRED_PROFILE/AZURE_LOSSLESS/%s", field));
        require(json_object_set(profile, field, at(json_array_get(patch, i), "value")) == 0);
        assert_ok(write_json(json_pack("{s{s{s[O]}}}", "sonic-wred-profile:sonic-wred-profile",
                                       "WRED_PROFILE", "WRED_PROFILE_LIST", profile),
                             SHOWN_DIGITS, &test_memory, &text, &said));
        write_text("patched.json", text);
        code =
            wait_for(start_process(WORDS("yanglint", "-t", "config", module, "patched.json"), 0)).exit_code;
    }
    return code;
}

TEST(yanglint_accepts_the_patched_sonic_profile_at_every_step)
{
    const char *folder = getenv("SONIC_YANG");
    const char *module = formatted("%s/sonic-wred-profile.yang",
                                   folder ? folder : SOURCE_FOLDER "/../shared/device-schemas/sonic-yang");
    if (!file_exists(module)) {
        print_message("Set SONIC_YANG to a folder with SONiC's YANG models.\n");
        skip();
    }
    set_up();
    set_advice("{\"kmin\": 2000000, \"kmax\": 3000000}");
    assert_int_equal(yanglint_on_patched(module, parsed(output_of("export --format sonic-patch"))), 0);
    set_advice("{\"kmin\": 20000, \"kmax\": 30000}");
    json_t *patch = parsed(output_of("export --format sonic-patch"));
    assert_int_equal(yanglint_on_patched(module, patch), 0);
    require(json_string_set(at(patch, "2.value"), "101") == 0);
    assert_int_not_equal(yanglint_on_patched(module, patch), 0);
}

TEST(the_sonic_patch_has_strings_for_values)
{
    set_up();
    json_t *patch = parsed(output_of("export --format sonic-patch --profile Q3"));
    assert_true(json_equal(
        at(patch, "2"),
        parsed(
            "{\"op\": \"replace\", \"path\": \"/WRED_PROFILE/Q3/green_drop_probability\", \"value\": \"7\"}")));
}

TEST(the_sonic_patch_is_for_the_profile_that_the_study_read)
{
    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD
               "settings: {from: " SOURCE_FOLDER "/tests/samples/sonic-config.json}\n");
    assert_contains(output_of("export --format sonic-patch"), "/WRED_PROFILE/HOSTS/");
    assert_contains(output_of("export --format sonic-patch --tier spine"), "/WRED_PROFILE/UPLINKS/");
    assert_string_equal(rocetune("export --format ecnconfig --tier leaf --speed 400G").err, "");
    assert_names(rocetune("export --format sonic-patch --speed 400G --profile HOSTS").err, "400Gbps leaf",
                 "UPLINKS", "HOSTS");
    assert_contains(output_of("export --format nvue"), "default-global");
}

#define WRED \
    "{\"ecn\": \"ecn_all\", \"wred_green_enable\": \"true\", \"green_min_threshold\": \"9000\", \"green_max_threshold\": \"90000\"}"

TEST(of_two_profiles_for_one_speed_neither_is_taken_silently)
{
    write_text("config_db.json",
               "{\"WRED_PROFILE\": {\"A\": " WRED ", \"B\": " WRED "}, \"QUEUE\": "
               "{\"Ethernet0|3\": {\"wred_profile\": \"A\"}, \"Ethernet4|3\": {\"wred_profile\": \"B\"}}}");
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {from: config_db.json}\n");
    assert_contains(rocetune("export --format sonic-patch").err, "--profile");
    assert_string_equal(rocetune("export --format ecnconfig --profile B").err, "");
}

TEST(a_patch_that_some_releases_refuse_names_the_format_that_they_take)
{
    set_up();
    assert_contains(rocetune("export --format sonic-patch --profile ROCE").err, "--format ecnconfig");
    assert_string_equal(rocetune("export --format sonic-patch --profile AZURE_LOSSLESS").err, "");
}

/* It acts as SONiC's does, on a profile in the file `held`, and notes if the thresholds ever cross. */
static const char ECNCONFIG[] = "#!/bin/sh\n"
                                "[ \"$2\" = \"$(cat name)\" ] || exit 1\n"
                                "shift 2; read -r gmin gmax gdrop <held; old_min=$gmin\n"
                                "while [ $# -gt 0 ]; do eval \"${1#-}=$2\"; shift 2; done\n"
                                "[ $gmin -le $gmax ] || exit 1\n"
                                "[ $old_min -le $gmax ] || touch crossed\n"
                                "echo $gmin $gmax $gdrop >held\n";

static int run_on_sonic(const char *profile, const char *held)
{
    write_text("ecnconfig", ECNCONFIG);
    write_text("name", profile);
    write_text("held", held);
    return shell("chmod +x ecnconfig; PATH=$PWD:$PATH sh export.sh").exit_code;
}

TEST(the_ecnconfig_script_never_crosses_the_thresholds_whatever_the_switch_holds)
{
    static const char *const held[] = {"1000 2000 5\n", "150000 1500000 100\n", "2000000 10000000 5\n"};
    set_up();
    export_script("ecnconfig --profile ROCE");
    for (int i = 0; i < COUNT_OF(held); i++) {
        assert_int_equal(run_on_sonic("ROCE", held[i]), 0);
        assert_string_equal(read_whole("held", NULL), "400000 1600000 7\n");
        assert_false(file_exists("crossed"));
    }
    assert_int_equal(run_on_sonic("OTHER", held[0]), 1);
}

TEST(an_odd_name_is_blamed_on_where_it_came_from_and_stays_text_in_a_script)
{
    static const char *const names[] = {"my profile", "v1.2", "_own", "a23456789012345678901234567890123",
                                        "it's $(touch crossed)"};
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD "settings: {from: config_db.json}\n");
    write_incast(2, "10KB");
    for (int i = 0; i < COUNT_OF(names); i++) {
        write_text("config_db.json", formatted("{\"WRED_PROFILE\": {\"%s\": " WRED
                                               "}, \"QUEUE\": {\"Ethernet0|3\": {\"wred_profile\": \"%s\"}}}",
                                               names[i], names[i]));
        const char *line = "export --scenario scenario.yaml --format sonic-patch";
        assert_exits(line, 2, names[i]);
        assert_null(strstr(rocetune(line).err, "--profile"));
        write_text("export.sh", output_of("export --scenario scenario.yaml --format ecnconfig"));
        assert_int_equal(run_on_sonic(names[i], "1 2 3\n"), 0);
        assert_string_equal(read_whole("held", NULL), "9000 90000 100\n");
        assert_false(file_exists("crossed"));
    }
    assert_exits("export --scenario scenario.yaml --format sonic-patch --profile v1.2", 2, "--profile");
    assert_exits("export --scenario scenario.yaml --format ecnconfig --profile=-l", 2, "--profile");
}

TEST(job_settings_are_in_each_frameworks_unit)
{
    make_study(STAR_FABRIC TRAINING("bytescheduler"));
    set_advice("{\"partition\": 2000000, \"credit\": 9000000}");
    export_script("job");
    assert_string_equal(
        shell_output(
            ". ./export.sh; echo $BYTESCHEDULER_PARTITION $BYTESCHEDULER_CREDIT $BYTESCHEDULER_CREDIT_TUNING "
            "$BYTEPS_PARTITION_BYTES ${NCCL_IB_QPS_PER_CONNECTION:-unset} ${BYTEPS_SCHEDULING_CREDIT:-unset}"),
        "500000 2250000 0 2000000 unset unset\n");
    set_advice("{\"credit\": 9000001}");
    assert_exits("export --format job", 2, "credit", "9000001");

    make_study(STAR_FABRIC TRAINING("ddp"));
    set_advice("{\"bucket\": 13107200}");
    export_script("job");
    assert_string_equal(shell_output(". ./export.sh; echo $DDP_BUCKET_CAP_MB $MEGATRON_BUCKET_FLAGS"),
                        "12.5\n");
    assert_exits("export --format job --workload other", 2, "--workload", ": workload");
}

TEST(the_ns3_file_holds_the_settings_or_says_what_it_cannot)
{
    set_up();
    finished run = rocetune("export --format ns3");
    assert_contains(
        run.out, "KMIN_MAP 1 100000000000 400\nKMAX_MAP 1 100000000000 1600\nPMAX_MAP 1 100000000000 0.07\n");
    assert_contains(run.out, "EWMA_GAIN 0.00390625\n");
    assert_contains(run.out, "RATE_AI 50Mb/s\n");
    assert_contains(run.err, "--set rpg_byte_reset=0 ");
    (void)output_of("tune " SOURCE_FOLDER "/tests/reference/mixed-load-100g/scenario.yaml --trials 1");
    assert_string_equal(rocetune("export --format ns3").err, "");

    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps}\n" FLOW_WORKLOAD
               "settings: {kmin@spine: 9KB}\n");
    assert_exits("export --format ns3", 2, "ns-3", "speed");
}

TEST(no_nic_setting_is_left_out_of_the_ns3_file_silently)
{
    set_up();
    const char *before = rocetune("export --format ns3").out;
    for (const setting_info *info = setting_table; info < setting_table + SETTING_COUNT; info++) {
        if (info->group != GROUP_DCQCN)
            continue;
        const double other =
            info->searched.low == info->default_value ? info->searched.high : info->searched.low;
        set_advice(formatted("{\"%s\": %.0f}", info->name, other));
        const finished run = rocetune("export --format ns3");
        assert_int_equal(run.exit_code, 0);
        if (strcmp(run.out, before) == 0)
            assert_contains(run.err, formatted("--set %s=", info->name));
        before = run.out;
    }
}

TEST(a_job_gets_only_what_changed)
{
    make_study(
        "fabric: {servers: 2, link: 100G}\nworkload: {model: {layers: 1, hidden: 64, heads: 1, mlp: 64, vocabulary: 9},\n"
        "  sequence: 8, global_batch: 2, gpu_tflops: 1, gradients: bf16}\n");
    const char *variables = "env -i sh -c '. ./export.sh; env' | grep -E '^(NCCL|MEGATRON|DDP)' | sort";
    set_advice(ADVICE);
    export_script("job");
    assert_string_equal(shell_output(variables), "");
    set_advice("{\"bucket\": 8000000, \"channels\": 8, \"buffer_size\": 1048576}");
    export_script("job");
    assert_string_equal(shell_output(variables),
                        "MEGATRON_BUCKET_FLAGS=--overlap-grad-reduce --ddp-bucket-size 4000000\n"
                        "NCCL_BUFFSIZE=1048576\nNCCL_MAX_NCHANNELS=8\nNCCL_MIN_NCHANNELS=8\n");
}

TEST(the_pfc_threshold_is_written_where_it_can_be)
{
    write_text(
        "buffers.json",
        "{\"BUFFER_POOL\": {}, \"BUFFER_PROFILE\": {\"a/b\": {\"xoff\": \"90000\", \"dynamic_th\": \"0\"}},"
        " \"BUFFER_PG\": {\"Ethernet0|3-4\": {\"profile\": \"a/b\"}}}");
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {from: buffers.json}\n");
    assert_int_equal(json_array_size(parsed(output_of("export --format sonic-patch"))), 3);
    set_advice("{\"dynamic_th\": -2}");
    json_t *patch = parsed(output_of("export --format sonic-patch"));
    assert_string_equal(text_at(patch, "3.path"), "/BUFFER_PROFILE/a~1b/dynamic_th");
    assert_string_equal(text_at(patch, "3.value"), "-2");
    export_script("ecnconfig");
    write_text("sonic-db-cli", "#!/bin/sh\nif [ $2 = hget ]; then cat old; else echo \"$*\" >set; fi\n");
    (void)shell_output("chmod +x sonic-db-cli; echo >old");
    assert_int_equal(run_on_sonic("AZURE_LOSSLESS", "1 2 3\n"), 1);
    assert_false(file_exists("set"));
    write_text("old", "0\n");
    assert_int_equal(run_on_sonic("AZURE_LOSSLESS", "1 2 3\n"), 0);
    assert_string_equal(read_whole("set", NULL), "CONFIG_DB hset BUFFER_PROFILE|a/b dynamic_th -2\n");
    assert_contains(output_of("export --format nvue"), "shared-alpha alpha_1_4\n");
    assert_contains(rocetune("export --format eos").err, "dynamic_th: -2");
}

TEST(no_script_writes_to_a_nic_that_runs_something_else)
{
    static const char *const formats[] = {"sysfs", "debugfs", "mlxconfig"};
    set_up();
    write_text("tool", "#!/bin/sh\necho \"$3\" >>calls\necho '   ROCE_CC_LEGACY_DCQCN   False(0)'\n");
    for (int i = 0; i < COUNT_OF(formats); i++) {
        export_script(formats[i]);
        const finished run = shell("chmod +x tool; : >calls; SYSFS=. MLXCONFIG=./tool sh export.sh nic");
        assert_int_equal(run.exit_code, 1);
        assert_contains(run.err, "ROCE_CC_LEGACY_DCQCN");
        assert_string_equal(read_whole("calls", NULL), "query\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_scenario_block_gives_back_exactly_the_advice),
        WITH_PROGRAM(the_sysfs_script_checks_every_file_before_it_writes_any),
        WITH_PROGRAM(debugfs_and_mlxconfig_have_names_of_their_own),
        WITH_PROGRAM(a_value_that_the_target_cannot_hold_is_refused),
        WITH_PROGRAM(switch_text_is_for_the_ports_that_are_asked_for),
        WITH_PROGRAM(yanglint_accepts_the_patched_sonic_profile_at_every_step),
        WITH_PROGRAM(the_sonic_patch_has_strings_for_values),
        WITH_PROGRAM(the_sonic_patch_is_for_the_profile_that_the_study_read),
        WITH_PROGRAM(of_two_profiles_for_one_speed_neither_is_taken_silently),
        WITH_PROGRAM(a_patch_that_some_releases_refuse_names_the_format_that_they_take),
        WITH_PROGRAM(the_ecnconfig_script_never_crosses_the_thresholds_whatever_the_switch_holds),
        WITH_PROGRAM(an_odd_name_is_blamed_on_where_it_came_from_and_stays_text_in_a_script),
        WITH_PROGRAM(job_settings_are_in_each_frameworks_unit),
        WITH_PROGRAM(the_ns3_file_holds_the_settings_or_says_what_it_cannot),
        WITH_PROGRAM(no_nic_setting_is_left_out_of_the_ns3_file_silently),
        WITH_PROGRAM(a_job_gets_only_what_changed),
        WITH_PROGRAM(the_pfc_threshold_is_written_where_it_can_be),
        WITH_PROGRAM(no_script_writes_to_a_nic_that_runs_something_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
