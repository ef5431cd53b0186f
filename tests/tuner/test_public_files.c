/* Public files of the kinds that users bring, with values that were worked out apart from these readers. They
 * are not ours to ship, so the tests skip unless PUBLIC_INPUTS names their folder, or it lies beside the
 * source. */
#include "tests/support/program.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static void link_inputs(void)
{
    const char *named = getenv("PUBLIC_INPUTS"), *folder = named ? named : SOURCE_FOLDER "/../shared/inputs";
    if (!file_exists(folder))
        skip();
    require(symlink(folder, "in") == 0);
}

static const struct {
    const char *file, *fields;
} facts[] = {
    {"topology-ns3/astra_128_nodes_16_switch_topology.txt", "hosts=128 switches=16 links=192"},
    {"topology-ns3/astra_8_nodes_1_switch_topology.txt", "hosts=8 switches=1 links=8"},
    {"topology-ns3/astra_8nodes_ring_topology.txt", "hosts=8 switches=0 links=8"},
    {"topology-ns3/conweave_fat_k4_100G_OS2.txt", "hosts=32 switches=20 links=64"},
    {"topology-ns3/conweave_fat_k8_100G_OS2.txt", "hosts=256 switches=80 links=512"},
    {"topology-ns3/conweave_leaf_spine_128_100G_OS2.txt", "hosts=128 switches=16 links=192"},
    {"topology-ns3/hpcc_ali_32host_10rack.txt", "hosts=320 switches=28 links=800"},
    {"topology-ns3/hpcc_fat.txt", "hosts=320 switches=56 links=480"},
    {"topology-ns3/hpcc_topology.txt", "hosts=65 switches=1 links=65"},
    {"topology-ns3/ns3rdma_topology.txt", "hosts=3 switches=1 links=3"},
    {"topology-simai/AlibabaHPN_1024g_8gps_DualToR_DualPlane_200Gbps_H100",
     "hosts=1024 nvswitches=128 switches=136 links=4032"},
    {"topology-simai/DCN+SingleToR_512g_8gps_400Gbps_H100", "hosts=512 nvswitches=64 switches=16 links=1088"},
    {"topology-simai/Rail_Opti_SingleToR_128gpu_8gps_200Gbps_H20",
     "hosts=16 nvswitches=2 switches=72 links=544"},
    {"topology-simai/Rail_Opti_SingleToR_256g_8gps_400Gbps_H100",
     "hosts=256 nvswitches=32 switches=72 links=1024"},
    {"topology-simai/Spectrum-X_1024g_8gps_400Gbps_H100", "hosts=1024 nvswitches=128 switches=80 links=3072"},
    {"topology-simai/Spectrum-X_128g_8gps_400Gbps_A100", "hosts=128 nvswitches=16 switches=72 links=768"},
    {"topology-simai/Spectrum-X_16g_8gps_400Gbps_A100", "hosts=16 nvswitches=2 switches=72 links=544"},
    {"topology-simai/Spectrum-X_4096g_8gps_400Gbps_H100",
     "hosts=4096 nvswitches=512 switches=128 links=12288"},
    {"topology-simai/Spectrum-X_9216g_8gps_100Gbps_A100",
     "hosts=9216 nvswitches=1152 switches=136 links=23040"},
    {"topology-simai/sweep_topo_N8_M8.txt", "hosts=32 nvswitches=4 switches=9 links=72"},
    {"workload-simai/G13B-M1-C01_GPT13B_megatron_tp8_pp1_mbs1_A100.txt",
     "rows_declared=92 compute_time_us=208196.033 forward_bytes=5275033616 input_gradient_bytes=4947312640 weight_gradient_bytes=6497239040"},
    {"workload-simai/G13B-M1-C02_GPT13B_megatron_tp8_pp1_mbs1_sp_A100.txt",
     "rows_declared=172 compute_time_us=363836.033 forward_bytes=6952755216 input_gradient_bytes=6625034240 weight_gradient_bytes=6497239040"},
    {"workload-simai/G175B-M1-C03_GPT175B_megatron_tp8_pp1_mbs1_A100.txt",
     "rows_declared=33 compute_time_us=186811.919 forward_bytes=2145411072 input_gradient_bytes=5738655744 weight_gradient_bytes=11175321601"},
    {"workload-simai/L65B-M1-C05_Llama65B_megatron_tp8_pp1_mbs1_A100.txt",
     "rows_declared=839 compute_time_us=107642.024 forward_bytes=1395154944 input_gradient_bytes=2381344768 weight_gradient_bytes=6236471297"},
    {"workload-simai/L65B_D1_C08_Llama65B_deepspeed_zero3_A100.txt",
     "rows_declared=12 compute_time_us=322662.512 forward_bytes=0 input_gradient_bytes=3496004 weight_gradient_bytes=1889785610"},
    {"workload-simai/L7B-D1-C02_Llama7B_deepspeed_zero3_A100.txt",
     "rows_declared=12 compute_time_us=322662.512 forward_bytes=0 input_gradient_bytes=3496004 weight_gradient_bytes=1889785610"},
    {"workload-simai/L7B-M1-C04_Llama7B_megatron_tp2_pp1_mbs1_A100.txt",
     "rows_declared=76 compute_time_us=104618.147 forward_bytes=8107630608 input_gradient_bytes=7845445632 weight_gradient_bytes=13509853184"},
    {"workload-simai/microAllReduce.txt",
     "rows_declared=2 compute_time_us=1112.004 forward_bytes=83886080 input_gradient_bytes=0 weight_gradient_bytes=0"},
    {"workload-simai/micro_all_reduce.txt",
     "rows_declared=19 compute_time_us=0.057 forward_bytes=0 input_gradient_bytes=0 weight_gradient_bytes=2147479552"},
    {"workload-simai/micro_all_to_all.txt",
     "rows_declared=19 compute_time_us=0.057 forward_bytes=0 input_gradient_bytes=0 weight_gradient_bytes=2147479552"},
    {"workload-simai/moe_9216gpu_workload_analytical.txt",
     "rows_declared=1789 compute_time_us=4542795.477 forward_bytes=147673104400 input_gradient_bytes=135643791360 weight_gradient_bytes=66405335040"},
    {"workload-simai/workload_analytical_128gpu.txt",
     "rows_declared=12 compute_time_us=6618.111 forward_bytes=48858112 input_gradient_bytes=42565632 weight_gradient_bytes=0"},
    {"workload-astra1/DLRM_HybridParallel.txt",
     "rows_declared=8 compute_time_us=51.678 forward_bytes=98304 input_gradient_bytes=98304 weight_gradient_bytes=3191808"},
    {"workload-astra1/MLP_ModelParallel.txt",
     "rows_declared=6 compute_time_us=195.206 forward_bytes=447232 input_gradient_bytes=447232 weight_gradient_bytes=0"},
    {"workload-astra1/Resnet50_DataParallel.txt",
     "rows_declared=54 compute_time_us=1095.314 forward_bytes=0 input_gradient_bytes=0 weight_gradient_bytes=102011648"},
    {"workload-astra1/Transformer_HybridParallel.txt",
     "rows_declared=57 compute_time_us=548942.542 forward_bytes=182779904 input_gradient_bytes=914358272 weight_gradient_bytes=2434351104"},
    {"workload-astra1/Transformer_HybridParallel_Fwd_In_Bckwd.txt",
     "rows_declared=21 compute_time_us=515488.572 forward_bytes=348700672 input_gradient_bytes=348651520 weight_gradient_bytes=1176732928"},
    {"workload-astra1/microAllReduce.txt",
     "rows_declared=1 compute_time_us=0.015 forward_bytes=0 input_gradient_bytes=0 weight_gradient_bytes=1048576"},
    {"workload-astra1/sample_per_layer_parallel_HybridCustomized.txt",
     "rows_declared=6 compute_time_us=236.649 forward_bytes=381696 input_gradient_bytes=381696 weight_gradient_bytes=234240"},
    {"trace-kineto/16rank_rank0.json.gz",
     "events=108936 nccl_kernels=80 with_metadata=0 step_times_us.0=209748"},
    {"trace-kineto/ddp_2rank_nccl_metadata.json.gz",
     "events=40573 nccl_kernels=21 with_metadata=21 step_times_us.0=222442.191"},
    {"trace-kineto/rocm_no_collectives.json.gz",
     "events=220 nccl_kernels=0 with_metadata=0 step_times_us.0=9288.291"},
    {"trace-kineto/sampled_128rank_rank0.json.gz",
     "events=4855 nccl_kernels=10 with_metadata=0 step_times_us.0=607312.0"},
    {"trace-kineto/sampled_128rank_rank1.json.gz",
     "events=4720 nccl_kernels=10 with_metadata=0 step_times_us.0=607904.0"},
    {"hf-config/deepseek-v3-simai-edited.json", "layers=61 parameters=671026404352"},
    {"hf-config/deepseek-v3.json", "layers=61 parameters=671026404352"},
    {"hf-config/gpt2-large.json", "layers=36 parameters=774030080"},
    {"hf-config/llama-2-7b.json", "layers=32 parameters=6738415616"},
    {"hf-config/llama-3.1-405b.json", "layers=126 parameters=405853388800"},
    {"hf-config/llama-3.1-70b.json", "layers=80 parameters=70553706496"},
    {"hf-config/llama-3.1-8b.json", "layers=32 parameters=8030261248"},
    {"hf-config/mixtral-8x7b.json", "layers=32 parameters=46702792704"},
    {"hf-config/qwen3-235b-a22b.json", "layers=94 parameters=235093634560"},
    {"hf-config/qwen3-30b-a3b.json", "layers=48 parameters=30532122624"},
    {"hf-config/qwen3-8b.json", "layers=36 parameters=8190735360"},
    {"profile-pipedream/alexnet_graph.txt",
     "layers=23 edges=23 gradient_bytes=244403360 forward_time_us=44801 backward_time_us=40520"},
    {"profile-pipedream/gnmt_graph.txt",
     "layers=48 edges=58 gradient_bytes=775063808 forward_time_us=33533 backward_time_us=55883"},
    {"profile-pipedream/inception_v3_graph.txt",
     "layers=326 edges=362 gradient_bytes=108645056 forward_time_us=289269 backward_time_us=399769"},
    {"profile-pipedream/resnet50_graph.txt",
     "layers=177 edges=193 gradient_bytes=102228128 forward_time_us=182488 backward_time_us=260931"},
    {"profile-pipedream/vgg16_graph.txt",
     "layers=41 edges=41 gradient_bytes=553430176 forward_time_us=233902 backward_time_us=438633"},
    {"nccl-tests/old_1node_allgather.log",
     "rank_lines=8 rows=34 last_size_bytes=8589934592 last_time_us=33646 last_busbw=223.39"},
    {"nccl-tests/old_1node_allreduce.log",
     "rank_lines=8 rows=34 last_size_bytes=8589934592 last_time_us=63896 last_busbw=235.26"},
    {"nccl-tests/old_1node_alltoall.log",
     "rank_lines=8 rows=34 last_size_bytes=8589934592 last_time_us=33508 last_busbw=224.31"},
    {"nccl-tests/old_1node_broadcast.log",
     "rank_lines=8 rows=34 last_size_bytes=8589934592 last_time_us=36896 last_busbw=232.81"},
    {"nccl-tests/old_1node_reducescatter.log",
     "rank_lines=8 rows=34 last_size_bytes=8589934592 last_time_us=32464 last_busbw=231.52"},
    {"nccl-tests/report_24gpu_rank_tagged_collapse.log",
     "rank_lines=0 rows=10 last_size_bytes=536870912 last_time_us=193909 last_busbw=5.31"},
    {"nccl-tests/report_64gpu_ib_allreduce.log",
     "rank_lines=0 rows=2 last_size_bytes=536870912 last_time_us=244833 last_busbw=4.32"},
    {"nccl-tests/report_64gpu_ib_alltoall_blank_redop.log",
     "rank_lines=0 rows=2 last_size_bytes=536870912 last_time_us=1041974 last_busbw=0.51"},
    {"nccl-tests/roce_2node_a100_full_sweep.log",
     "rank_lines=16 rows=31 last_size_bytes=8589934592 last_time_us=67689 last_busbw=237.94"},
    {"nccl-tests/roce_2node_a100_nccl2.25.log",
     "rank_lines=16 rows=3 last_size_bytes=4294967296 last_time_us=42381 last_busbw=190.02"},
    {"nccl-tests/roce_2node_a100_tests2.17.log",
     "rank_lines=4 rows=2 last_size_bytes=10737418240 last_time_us=105287 last_busbw=191.22"},
    {"nccl-tests/roce_2node_h100_all_reduce_1gpu.log",
     "rank_lines=2 rows=13 last_size_bytes=26843545600 last_time_us=1793105 last_busbw=14.97"},
    {"nccl-tests/roce_2node_h100_sendrecv_4gpu.log",
     "rank_lines=8 rows=13 last_size_bytes=26843545600 last_time_us=4586620 last_busbw=5.85"},
    {"nccl-tests/roce_2node_mi300x_rccl.log",
     "rank_lines=4 rows=5 last_size_bytes=17179869184 last_time_us=89885 last_busbw=358.37"},
    {"sonic/buffer-arista7260-t1.json", "queues_with_profile=0 ports=0"},
    {"sonic/buffers-mellanox4600c-t1-dynamic.json", "queues_with_profile=0 ports=0"},
    {"sonic/buffers-mellanox4600c-t1.json", "queues_with_profile=0 ports=0"},
    {"sonic/config_db_full.json",
     "queues_with_profile=56 ports=32 settings.kmin=1048576 settings.kmax=2097152 settings.pmax=0.05"},
    {"sonic/qos-arista7060x6.json",
     "queues_with_profile=260 ports=0 settings.kmin=131072 settings.kmax=262144 settings.pmax=0.05"},
    {"sonic/qos-arista7800r3a-36dm2-d36-lc.json",
     "queues_with_profile=264 ports=0 settings.kmin=2000000 settings.kmax=10000000 settings.pmax=0.05"},
    {"sonic/qos-dell9332.json",
     "queues_with_profile=64 ports=0 settings.kmin=1048576 settings.kmax=2097152 settings.pmax=0.05"},
    {"sonic/qos-mellanox4600c-c64.json",
     "queues_with_profile=96 ports=0 settings.kmin=2000000 settings.kmax=10000000 settings.pmax=0.05"},
    {"sonic/qos_reference_format_3_0_1.json",
     "queues_with_profile=132 ports=66 settings.kmin=1048576 settings.kmax=2097152 settings.pmax=0.05"},
    {"sonic/qos_reference_format_3_0_3.json",
     "queues_with_profile=132 ports=66 settings.kmin=1048576 settings.kmax=2097152 settings.pmax=0.05"},
    {"flows/hpcc_flow.txt", "flows=2 total_bytes=4e8"},
    {"flows/hpcc_flow_tcp_0.txt", "flows=0"},
    {"flows/ns3rdma_flow.txt", "flows=2 total_packets=2e7"},
    {"sim-config/hpcc_config.txt",
     "settings.rpg_time_reset=900 settings.rpg_ai_rate=50 settings.kmin@100Gbps=400e3 settings.kmax@100Gbps=1600e3 settings.pmax@100Gbps=0.2"},
    {"sim-config/SimAI.conf",
     "payload_bytes=9000 settings.kmin@400Gbps=800e3 settings.kmax@200Gbps=1200e3 settings.pmax@200Gbps=0.8"},
    {"sim-config/astra_ns3_config.txt", "cc_mode=12 settings.kmax@400Gbps=3200e3"},
    {"sim-config/ns3rdma_config.txt",
     "settings.rpg_time_reset=60 settings.kmin=41200 settings.kmax=1030000 settings.min_time_between_cnps=50"},
    {"nic-dcqcn/mlxconfig_query_excerpt.txt",
     "settings.rpg_time_reset=300 settings.rpg_byte_reset=32767 settings.dce_tcp_g=1019 settings.rpg_hai_rate=50"},
    {"nic-dcqcn/sysfs_grep_defaults.txt",
     "settings.rpg_time_reset=300 settings.rpg_byte_reset=32767 settings.dce_tcp_g=1019 settings.rpg_hai_rate=50"},
};

TEST(each_file_gives_its_known_values)
{
    link_inputs();
    for (int i = 0; i < COUNT_OF(facts); i++) {
        json_t *found = json_of(formatted("inspect in/%s", facts[i].file));
        for (char *rest = formatted("%s", facts[i].fields); rest;) {
            const char *name = strsep(&rest, "=");
            const double expected = strtod(strsep(&rest, " "), NULL), actual = number_at(found, name);
            if (fabs(actual - expected) > 1e-12 * expected)
                fail_at(__FILE__, __LINE__, "%s: %s is %.15g, not %.15g", facts[i].file, name, actual,
                        expected);
        }
    }
}

/* Returns how many files there were. Those with 9,216 GPUs take too long for a test. */
static int simulate_each(const char *pattern, const char *scenario_before, const char *scenario_after)
{
    glob_t found;
    int count = 0;
    require(glob(pattern, 0, NULL, &found) == 0);
    for (char **path = found.gl_pathv; *path; path++)
        if (!strstr(*path, "9216")) {
            write_text("job.yaml", formatted("%s%s%s\n", scenario_before, *path, scenario_after));
            assert_true(number_at(json_of("simulate job.yaml"), "fabric_bytes") > 0);
            count++;
        }
    globfree(&found);
    return count;
}

#define RAILS "fabric: {type: rail, servers: 16, gpus_per_server: 8, spines: 8, link: 400G}\n"
#define STAR "fabric: {servers: 8, link: 100G}\n"

TEST(each_workload_simulates)
{
    link_inputs();
    assert_int_equal(
        simulate_each("in/workload-simai/[!m]*", RAILS "workload: {dialect: simai, profile: ", "}"), 8);
    assert_int_equal(
        simulate_each("in/workload-simai/micro_*", STAR "workload: {dialect: simai, profile: ", "}"), 2);
    assert_int_equal(
        simulate_each("in/workload-astra1/*", STAR "workload: {dialect: astra-sim, profile: ", "}"), 7);
    assert_int_equal(simulate_each("in/profile-pipedream/*", STAR "workload: {profile: ", "}"), 5);
    assert_int_equal(simulate_each("in/trace-kineto/ddp*", STAR "workload: {profile: ", "}"), 1);
    assert_int_equal(
        simulate_each("in/hf-config/*",
                      STAR "workload: {sequence: 64, global_batch: 8, gpu_tflops: 400, model: ", "}"),
        11);
    write_text(
        "job.yaml",
        "fabric: {file: in/topology-ns3/hpcc_topology.txt}\nworkload: {flows: in/flows/hpcc_flow.txt}\n");
    assert_between(number_at(json_of("simulate job.yaml"), "iteration_time_us"), 32000, 40000);
    write_text("job.yaml", RAILS "workload: {profile: in/workload-simai/microAllReduce.txt}\n");
    assert_exits("simulate job.yaml", 2, "fabric");
    write_text("job.yaml", RAILS "workload: {profile: in/trace-kineto/sampled_128rank_rank0.json.gz}\n");
    assert_exits("simulate job.yaml", 2, "record_shapes");
}

TEST(alternate_sizes_of_a_real_sweep_predict_the_rest)
{
    link_inputs();
    write_text("job.yaml", "fabric: {type: rail, servers: 2, gpus_per_server: 8, gpu: A100, link: 200G}\n"
                           "workload: {collective: all-reduce, sizes: 1MB}\nsettings: {preset: pfc-only}\n");
    json_t *found = json_of("calibrate job.yaml in/nccl-tests/roce_2node_a100_full_sweep.log --hold-out");
    assert_between(number_at(found, "held_out_median_error"), 0, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(each_file_gives_its_known_values),
        WITH_PROGRAM(each_workload_simulates),
        WITH_PROGRAM(alternate_sizes_of_a_real_sweep_predict_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
