/* What is too large, too slow or too long is refused, or can be stopped. */
#include "tests/support/program.h"

#include <signal.h>
#include <sys/stat.h>

#define ALL_TO_ALL(servers)       \
    "fabric: {servers: " #servers \
    ", link: 400G, switch_buffer: 1GB}\nworkload: {collective: all-to-all, sizes: 1GB"

TEST(queue_pairs_count_towards_the_limit)
{
    write_text("job.yaml", ALL_TO_ALL(512) ", queue_pairs: 128}\n");
    assert_exits("inspect job.yaml", 2, "33488896 queue pairs");
    write_text("job.yaml", ALL_TO_ALL(512) "}\n");
    assert_exits("simulate job.yaml --set queue_pairs=128", 2, "33488896 queue pairs");
}

TEST(a_job_that_does_not_fit_in_memory_is_refused)
{
#ifdef ROCETUNE_SANITIZE
    skip(); /* the sanitizer needs all the address space */
#endif
    write_text("job.yaml", ALL_TO_ALL(1024) "}\n");
    const finished run = wait_for(start_process(
        WORDS("sh", "-c", "ulimit -v 1000000; exec \"$0\" simulate job.yaml", program_path), 0));
    assert_int_equal(run.exit_code, 2);
    assert_contains(run.err, "1.024 GB");
}

TEST(a_transfer_that_outlasts_the_clock_stalls_before_it_starts)
{
    static const char *const fabrics[] = {"link: 1Mbps",
                                          "link: 100G, faults: [{between: [host1, leaf1], speed: 1Mbps}]"};
    for (int i = 0; i < 2 * COUNT_OF(fabrics); i++) {
        write_incast(1, i % 2 ? "1.2TB" : "1TB");
        write_text("job.yaml", formatted("fabric: {servers: 2, %s}\n" FLOW_WORKLOAD, fabrics[i / 2]));
        assert_exits("simulate job.yaml", 1, "53");
        assert_exits("simulate job.yaml --engine packet", 1, "53");
    }
}

TEST(a_slow_link_is_kept_full_and_no_fuller)
{
    static const char *const fabrics[] = {"link: 1Mbps", "link: 1.1Mbps", "link: 300Mbps",
                                          "link: 100G, faults: [{between: [host1, leaf1], speed: 1Mbps}]"};
    write_incast(3, "300KB");
    for (int i = 0; i < COUNT_OF(fabrics); i++) {
        assert_ok(load_text(formatted(
            "fabric: {servers: 4, %s}\n" FLOW_WORKLOAD "settings: {preset: pfc-only}\n", fabrics[i])));
        const metrics measured = run_seeds(&sim_fluid_engine, 1, "");
        assert_between(time_us(measured) / measured.of[METRIC_BANDWIDTH_BOUND], 1 - 1e-6, 1.02);
    }
}

/* It waits for a pipe that nobody writes to, and so never looks at the flag. */
TEST(a_command_that_is_still_loading_stops_too)
{
    require(mkfifo("job.yaml", 0600) == 0);
    const child loading = start_rocetune("simulate job.yaml", 0);
    FILE *pipe = fopen("job.yaml", "w");
    require(pipe && kill(loading.id, SIGTERM) == 0);
    assert_int_equal(wait_for(loading).exit_code, 130);
    require(fclose(pipe) == 0);
}

TEST(leaves_with_the_same_neighbours_share_their_routes)
{
    assert_ok(load_text(
        "fabric: {servers: 64, leaves: 64, spines: 2, link: 100G, faults: [{between: [leaf3, spine1], speed: down}]}\n"
        "workload: {collective: all-reduce, sizes: 1MB}\n"));
    assert_int_equal(loaded.net.distance_tables.count, 2);
}

TEST(our_own_timeline_is_no_workload)
{
    write_incast(2, "1MB");
    write_text("job.yaml", STAR_FABRIC FLOW_WORKLOAD);
    (void)output_of("simulate job.yaml --trace timeline.json");
    assert_exits("inspect timeline.json", 2, "timeline.json", "ui.perfetto.dev");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(queue_pairs_count_towards_the_limit),
        WITH_PROGRAM(a_job_that_does_not_fit_in_memory_is_refused),
        WITH_PROGRAM(a_transfer_that_outlasts_the_clock_stalls_before_it_starts),
        WITH_PROGRAM(a_slow_link_is_kept_full_and_no_fuller),
        WITH_PROGRAM(a_command_that_is_still_loading_stops_too),
        WITH_PROGRAM(leaves_with_the_same_neighbours_share_their_routes),
        WITH_PROGRAM(our_own_timeline_is_no_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
