/* Fails each allocation in turn. Under AddressSanitizer every piece of an arena is one. */
#include "tests/support/failing_memory.h"
#include "tests/support/jobs.h"

#define SAMPLES SOURCE_FOLDER "/tests/samples/"

static status load_and_run(void)
{
    evaluation outcome;
    TRY(load_file("scenario.yaml"));
    TRY(try_run((run_options){.engine = &sim_fluid_engine, .tolerance = 0.2, .window_effort = 1e6}, "",
                &outcome));
    return try_run((run_options){.engine = &sim_packet_engine, .packet_share = 0.5}, "", &outcome);
}

static void sweep(const char *yaml)
{
    write_text("scenario.yaml", yaml);
    long failures = 0;
    for (;; failures++) {
        memory_fail_after(failures);
        const status code = load_and_run();
        if (!memory_has_failed()) {
            assert_ok(code);
            break;
        }
        assert_says(code, STATUS_FAILED, "out of memory");
    }
    assert_true(failures >= 8);
}

TEST(a_flow_list_survives_any_failed_allocation)
{
    write_text("topology.txt", "4 1 3\n3\n0 3 100G 1us 0\n1 3 100G 1us 0\n2 3 100G 1us 0.1\n");
    write_text("flows.csv", "id,src,dst,bytes,after,colour\na,1,0,1MB,,red\nb,2,0,1MB,,\nc,0,1,1KB,a b,\n");
    sweep("fabric: {file: topology.txt, switch_buffer: 1MB}\n" FLOW_WORKLOAD
          "settings: {kmin: 20KB, from: [" SAMPLES "ns3-settings.txt, " SAMPLES "nic-settings.txt]}\n");
}

TEST(a_sampled_job_survives_any_failed_allocation)
{
    sweep(
        "fabric: {servers: 4, gpus_per_server: 2, leaves: 2, spines: 1, link: 100G}\n"
        "workload: {model: {layers: 2, hidden: 64, heads: 2, vocabulary: 99, experts: 4, experts_per_token: 2, expert_mlp: 64},\n"
        "  parallel: {pipeline: 2, expert: 4}, sequence: 64, global_batch: 8, gpu_tflops: 1}\n");
}

TEST(recorded_jobs_survive_any_failed_allocation)
{
    sweep("fabric: {file: " SAMPLES "simai-topology.txt}\nsettings: {from: " SAMPLES "nic-settings.txt}\n"
          "workload: {profile: " SAMPLES "pytorch-trace.json, warm_up: 1}\n");
}

TEST(a_training_job_survives_any_failed_allocation)
{
    write_text("layers.csv", "bytes,forward_us,backward_us\n300KB,5,9\n200KB,5,9\n");
    sweep(
        "fabric: {servers: 4, leaves: 2, spines: 1, link: 100G}\n"
        "workload: {profile: layers.csv, framework: bytescheduler, sync: parameter-server, iterations: 1}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_flow_list_survives_any_failed_allocation),
        WITH_JOBS(a_sampled_job_survives_any_failed_allocation),
        WITH_JOBS(recorded_jobs_survive_any_failed_allocation),
        WITH_JOBS(a_training_job_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
