/* The two engines on short messages, where partition size is decided. */
#include "common/random.h"
#include "tests/support/jobs.h"

static void assert_engines_agree(int seed_count, const char *changes, double share)
{
    assert_near(time_us(run_seeds(&sim_fluid_engine, seed_count, changes)),
                time_us(run_seeds(&sim_packet_engine, seed_count, changes)), share);
}

/* A step that held whole messages would see no queue, and rank this partition best. */
TEST(short_ring_steps_collide)
{
    assert_ok(
        load_text("fabric: {servers: 16, leaves: 4, spines: 1, link: 400G}\n"
                  "workload: {layers: [{parameters: 2000000, forward: 50us, backward: 200us, repeat: 10}],\n"
                  "  framework: bytescheduler, placement: scattered, " SIMPLE_RINGS "}\n" NO_LATENCY));
    const metrics small = run_seeds(&sim_fluid_engine, 2, "partition=2MB");
    const metrics on_packets = run_seeds(&sim_packet_engine, 2, "partition=2MB");
    assert_near(time_us(small), time_us(on_packets), 0.04);
    assert_near(small.of[METRIC_PEAK_QUEUE], on_packets.of[METRIC_PEAK_QUEUE], 0.1);
    assert_true(time_us(small) > 1.1 * time_us(run_seeds(&sim_fluid_engine, 2, "")));
}

/* Links that stayed in step would leave the uplink idle for a round trip in each. */
TEST(the_links_of_a_ring_drift_apart)
{
    assert_ok(load_text("fabric: {servers: 64, leaves: 2, spines: 1, link: 400G}\n"
                        "workload: {collective: all-reduce, sizes: 2MiB, placement: scattered, " SIMPLE_RINGS
                        "}\n" NO_LATENCY));
    assert_engines_agree(4, "", 0.04);
}

/* As fluids they would all come back at once and collide again, and none would ever send its last packet
 * early. */
TEST(deeply_cut_senders_keep_the_gaps_between_their_packets)
{
    assert_ok(load_text("fabric: {servers: 8, leaves: 4, spines: 1, link: 400G}\n"
                        "workload: {collective: send-receive, sizes: 8MiB, placement: scattered}\n"));
    assert_engines_agree(32, "preset=hpcc", 0.03);
    assert_engines_agree(32, "preset=cumulus", 0.08);
}

#define ONE_OF(random, ...) \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static const char *random_workload(random_stream *random, bool is_collective)
{
    if (is_collective) {
        const char *kind =
            ONE_OF(random, "all-reduce", "all-reduce", "all-gather", "all-to-all", "send-receive");
        return formatted("collective: %s, sizes: %dKiB", kind, 128 << random_below(random, 7));
    }
    const char *scheduler = ONE_OF(random, "bytescheduler", "ddp");
    return formatted("framework: %s, layers: [{parameters: %d, forward: 50us, backward: 200us, repeat: 3}]",
                     scheduler, 250000 << random_below(random, 3));
}

TEST(the_engines_agree_on_random_training_jobs_and_collectives)
{
    for (uint64_t number = 0; number < 40; number++) {
        random_stream random = random_open(number, 0);
        const int leaves = 2 << random_below(&random, 2), servers = leaves * (2 << random_below(&random, 3));
        const int spines = 1 << random_below(&random, 3), gbps = 100 << random_below(&random, 3);
        const int piece_kb = 250 << random_below(&random, 5);
        const char *preset = ONE_OF(&random, "cumulus", "hpcc", "pfc-only", "sonic");
        assert_ok(load_text(
            formatted("fabric: {servers: %d, leaves: %d, spines: %d, link: %dG}\nsettings: {preset: %s}\n"
                      "workload: {%s, placement: scattered}\n",
                      servers, leaves, spines, gbps, preset, random_workload(&random, number % 2))));
        const char *piece = loaded.jobs->uses == FRAMEWORK_DDP ? "bucket" : "partition";
        assert_engines_agree(number % 2 ? 24 : 6, number % 2 ? "" : formatted("%s=%dKB", piece, piece_kb),
                             0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(short_ring_steps_collide),
        WITH_JOBS(the_links_of_a_ring_drift_apart),
        WITH_JOBS(deeply_cut_senders_keep_the_gaps_between_their_packets),
        WITH_JOBS(the_engines_agree_on_random_training_jobs_and_collectives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
