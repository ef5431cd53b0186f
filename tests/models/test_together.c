/* Jobs that share a fabric, against the same jobs alone and against arithmetic. */
#include "common/random.h"
#include "tests/support/jobs.h"

#define TWO_TIERS "fabric: {servers: 16, leaves: 4, spines: 2, link: 100G, switch_buffer: 4MB}\n"
#define RING "collective: all-reduce, sizes: 8MB, " SIMPLE_RINGS

static evaluation run_one(const sim_engine *engine, uint64_t seed, unsigned absent, const char *changes)
{
    evaluation outcome;
    assert_ok(try_run((run_options){.engine = engine, .seed = seed, .absent = absent}, changes, &outcome));
    return outcome;
}

static double member_us(const evaluation *outcome, int member)
{
    return time_us(outcome->members[member].measured);
}

static const char *draw_job(random_stream *random)
{
    const int megabytes = 1 + random_below(random, 8);
    switch (random_below(random, 4)) {
    case 0:
        return formatted("collective: all-reduce, sizes: %dMB", megabytes);
    case 1:
        return formatted("collective: all-to-all, sizes: %dMB", megabytes);
    case 2:
        return formatted(
            "layers: [{bytes: %dMB, forward: 100us, backward: 200us, repeat: 2}], framework: bytescheduler",
            megabytes);
    default:
        return "model: {layers: 2, hidden: 256, mlp: 512, heads: 4, vocabulary: 1000}, parallel: {pipeline: 2}, sequence: 256, global_batch: 4, gpu_tflops: 10";
    }
}

/* Each has a leaf to itself. Without marks nothing is left to chance, but the fluid engine steps all ports
 * at the same instants, which other jobs shift. */
TEST(jobs_that_share_no_link_get_what_they_get_alone)
{
    random_stream random = random_open(1, 0);
    for (uint64_t round = 0; round < 8; round++) {
        const char *jobs[] = {draw_job(&random), draw_job(&random), draw_job(&random)};
        const sim_engine *engine = both_engines[round % 2];
        assert_ok(load_text(formatted(
            TWO_TIERS
            "workload: {together: [{name: a, servers: 4, %s}, {name: b, servers: 12-15, start: 1ms, %s},"
            " {name: c, servers: 4, %s}]}\n",
            jobs[0], jobs[1], jobs[2])));
        const evaluation shared = run_one(engine, round, 0, "preset=pfc-only");
        for (int m = 0; m < 3; m++) {
            assert_ok(load_text(formatted(
                "fabric: {servers: 4, link: 100G, switch_buffer: 4MB}\nworkload: {%s}\n", jobs[m])));
            const metrics alone = run_one(engine, round, 0, "preset=pfc-only").measured;
            assert_near(member_us(&shared, m), time_us(alone), engine == &sim_packet_engine ? 1e-4 : 0.02);
            assert_near(shared.members[m].measured.of[METRIC_FABRIC_BYTES], alone.of[METRIC_FABRIC_BYTES],
                        1e-9);
            assert_near(shared.members[m].measured.of[METRIC_COMPUTE_TIME], alone.of[METRIC_COMPUTE_TIME],
                        1e-9);
        }
    }
}

static const char *draw_flows(random_stream *random)
{
    const char *rows = "";
    for (int flow = 0; flow < 8; flow++)
        rows = formatted("%s%d,%d,%dKB,%d\n", rows, 3 + random_below(random, 13), random_below(random, 3),
                         200 + random_below(random, 3000), random_below(random, 100));
    return rows;
}

TEST(two_flow_lists_together_are_the_merged_list)
{
    static const metric_id same[] = {METRIC_ITERATION_TIME, METRIC_PAUSE_TIME,   METRIC_PEAK_QUEUE,
                                     METRIC_MEAN_QUEUE,     METRIC_FABRIC_BYTES, METRIC_MEAN_FCT};
    random_stream random = random_open(2, 0);
    for (uint64_t round = 0; round < 12; round++) {
        const char *first = draw_flows(&random), *second = draw_flows(&random);
        write_text("a.csv", formatted("src,dst,bytes,delay_us\n%s", first));
        write_text("b.csv", formatted("src,dst,bytes,delay_us\n%s", second));
        write_text("flows.csv", formatted("src,dst,bytes,delay_us\n%s%s", first, second));
        assert_ok(load_text(TWO_TIERS FLOW_WORKLOAD));
        const metrics merged = run_one(both_engines[round % 2], round, 0, "").measured;
        assert_ok(load_text(TWO_TIERS
                            "workload: {together: [{name: a, flows: a.csv}, {name: b, flows: b.csv}]}\n"));
        const evaluation shared = run_one(both_engines[round % 2], round, 0, "");
        for (int i = 0; i < COUNT_OF(same); i++)
            assert_near(shared.measured.of[same[i]], merged.of[same[i]], 1e-9);
        assert_near(greater(member_us(&shared, 0), member_us(&shared, 1)), time_us(merged), 1e-9);
    }
}

/* Both cross the one pair of uplinks all the time, so each has half, also while the longer one is measured.
 */
TEST(a_short_job_repeats_for_as_long_as_a_long_one_runs)
{
    assert_ok(load_text(
        "fabric: {servers: 4, leaves: 2, spines: 1, link: 100G}\n" NO_LATENCY
        "workload: {together: [{name: long, servers: [0, 2], collective: send-receive, sizes: 80MB, piece_overhead: 0us},"
        " {name: short, servers: [1, 3], collective: send-receive, sizes: 8MB, piece_overhead: 0us}]}\n"));
    for (int e = 0; e < 2; e++) {
        const evaluation shared = run_one(both_engines[e], 1, 0, "preset=pfc-only");
        const evaluation first = run_one(both_engines[e], 1, ~1U, "preset=pfc-only"),
                         second = run_one(both_engines[e], 1, ~2U, "preset=pfc-only");
        assert_near(member_us(&first, 0) / member_us(&shared, 0) +
                        member_us(&second, 1) / member_us(&shared, 1),
                    1, 0.05);
        assert_between(member_us(&shared, 0) / member_us(&first, 0), 1.6, 2.4);
    }
}

/* Each sends for a fifth of its iteration, so they meet at some offsets and not at others. */
TEST(offsets_are_drawn_with_the_seeds_whatever_the_start)
{
    enum { SEEDS = 48 };
    double means_us[2] = {0};
    for (int late = 0; late < 2; late++) {
        interval times_us = {INFINITY, 0};
        assert_ok(load_text(formatted(
            "fabric: {servers: 4, leaves: 2, spines: 1, link: 100G}\nworkload: {together: ["
            "{name: a, servers: [0, 2], layers: [{bytes: 10MB, forward: 2ms, backward: 1ms}], iterations: 1},"
            "{name: b, servers: [1, 3], layers: [{bytes: 10MB, forward: 2ms, backward: 1ms}], iterations: 1, start: %dms}]}\n",
            2 * late)));
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            const evaluation outcome = run_one(&sim_fluid_engine, seed, 0, "preset=pfc-only");
            means_us[late] += member_us(&outcome, 0) / SEEDS;
            times_us = (interval){lesser(times_us.low, member_us(&outcome, 0)),
                                  greater(times_us.high, member_us(&outcome, 0))};
        }
        assert_true(times_us.high > 1.05 * times_us.low);
    }
    assert_near(means_us[0], means_us[1], 0.03);
}

TEST(a_checkpoint_takes_what_its_storage_link_needs)
{
    assert_ok(load_text(TWO_TIERS
                        "workload: {together: [{name: job, servers: 3, " RING "},"
                        " {name: save, checkpoint: 150MB, from: job, servers: 1, every: 50ms}]}\n"));
    const evaluation alone = run_one(&sim_fluid_engine, 1, ~2U, "preset=pfc-only"),
                     shared = run_one(&sim_fluid_engine, 1, 0, "preset=pfc-only"),
                     undisturbed = run_one(&sim_fluid_engine, 1, ~1U, "preset=pfc-only");
    assert_near(member_us(&alone, 1), 150e6 * 8 / 100e3 * 4178 / 4096, 0.01);
    assert_near(shared.members[1].measured.of[METRIC_FABRIC_BYTES], 150e6, 1e-6);
    assert_between(member_us(&shared, 0) / member_us(&undisturbed, 0), 1.02, 50.0 / (50 - 13));
}

/* One size on one switch at a low load is nearly an empty fabric. */
TEST(background_traffic_has_its_load_and_its_sizes)
{
    write_text("sizes.txt", "size,cdf\n5000,0\n5000,0.5\n500000,0.5\n500000,1\n");
    for (int e = 0; e < 2; e++) {
        assert_ok(load_text(STAR_FABRIC "workload: {background: sizes.txt, load: 2%, flow_count: 4000}\n"));
        const evaluation light = run_one(both_engines[e], 1, 0, "");
        const size_class_outcome *sizes = light.members[0].by_size;
        assert_near(sizes[0].flow_count, 2000, 0.1);
        assert_near(sizes[2].flow_count, 2000, 0.1);
        assert_exactly(sizes[1].flow_count + sizes[3].flow_count, 0);
        assert_between(sizes[0].median_slowdown, 1, 1.05);
        assert_between(sizes[2].median_slowdown, 1, 1.05);
        assert_near(light.measured.of[METRIC_FABRIC_BYTES] * 8 / time_us(light.measured) / 9 / 100e3, 0.02,
                    0.07);

        assert_ok(load_text(STAR_FABRIC "workload: {background: sizes.txt, load: 60%, flow_count: 4000}\n"));
        assert_true(run_one(both_engines[e], 1, 0, "").measured.of[METRIC_SHORT_FLOW_TAIL] >
                    2 * light.measured.of[METRIC_SHORT_FLOW_TAIL]);
    }
}

/* Looks and lumps against background traffic that is always there. */
TEST(background_beside_a_job_gives_what_a_whole_run_gives)
{
    enum { SEEDS = 6 };
    double times_us[2][2] = {{0}};
    write_text("sizes.txt", "0 0\n20000 60\n2000000 100\n");
    assert_ok(load_text(
        TWO_TIERS
        "workload: {together: [{name: job, servers: [0, 4, 8, 12], layers: [{bytes: 60MB, forward: 30ms, backward: 10ms}]},"
        " {name: rpc, background: sizes.txt, load: 20%, flow_count: 1500}]}\n"));
    for (uint64_t run = 0; run < 2 * (uint64_t)SEEDS; run++) {
        evaluation outcome;
        assert_ok(try_run((run_options){.engine = &sim_fluid_engine,
                                        .seed = run / 2,
                                        .tolerance = 0.05 * (double)(run % 2)},
                          "preset=pfc-only", &outcome));
        assert_int_equal(outcome.members[1].measured.of[METRIC_TIME_ERROR] > 0, run % 2);
        times_us[run % 2][0] += outcome.members[0].measured.of[METRIC_EXPOSED_FABRIC_TIME];
        times_us[run % 2][1] += member_us(&outcome, 1);
    }
    assert_near(times_us[1][0], times_us[0][0], 0.05);
    assert_near(times_us[1][1], times_us[0][1], 0.08);
}

static void assert_servers(int member, const char *expected)
{
    const fabric *servers = together_of(loaded.jobs)->members[member].servers;
    const char *listed = "";
    for (int h = 0; h < servers->host_count; h++)
        listed = formatted("%s%s%d", listed, h ? " " : "", servers->hosts[h]);
    assert_string_equal(listed, expected);
}

TEST(no_server_goes_to_two_training_jobs)
{
    assert_ok(load_text(TWO_TIERS "workload: {together: [{name: a, " RING "}, {name: b, servers: 3, " RING
                                  "}, {name: c, servers: [9-10, 1], " RING "},"
                                  " {name: d, " RING "}]}\n"));
    assert_servers(2, "9 10 1");
    assert_servers(1, "0 2 3");
    assert_servers(0, "4 5 6 7 8");
    assert_servers(3, "11 12 13 14 15");
    static const char *const cases[][3] = {{"0-4", "scenario.yaml:2: servers", "server 0"},
                                           {"[5, 5]", "scenario.yaml:2: servers", "server 5"},
                                           {"12-16", "scenario.yaml:2: servers", "'12-16'"},
                                           {"13", "scenario.yaml:2: together", "13 servers"},
                                           {"gpu1", "scenario.yaml:2: servers", "fabric.server_names"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(load_text(formatted(TWO_TIERS "workload: {together: [{name: a, servers: 0-3, " RING
                                                     "}, {name: b, servers: %s, " RING "}]}\n",
                                           cases[i][0])),
                       cases[i][1], cases[i][2]);
}

TEST(slurm_says_where_jobs_sit)
{
    static const char *const files[] = {
        "  JOBID PARTITION  NAME USER ST TIME NODES NODELIST(REASON)\n  71 gpu a ann R 1:02 3 gpu[08-09,12]\n"
        "  73 gpu b bob PD 0:00 9 (Nodes required for job are DOWN, DRAINED)\n  72 gpu other job bob R 0:10 2 gpu01,gpu16\n",
        "JobId=71 JobName=a\n   ArrayJobId=70 ReqNodeList=(null) ExcNodeList=gpu02\n   NodeList=gpu[08-09,12]\n\n"
        "JobId=73 JobName=b\n   NodeList=(null)\n\nJobId=72 JobName=other\n   NodeList=GPU[01,16]\n"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        write_text("jobs.txt", files[i]);
        assert_ok(load_text(
            "fabric: {servers: 16, link: 100G, server_names: 'gpu[01-16]'}\nworkload: {together: [{name: a, servers: {slurm: jobs.txt}, " RING
            "}, {name: b, servers: {slurm: jobs.txt, job: 72}, " RING
            "}, {name: c, servers: 'gpu[03-04]', " RING "}]}\n"));
        assert_servers(0, "7 8 11");
        assert_servers(1, "0 15");
        assert_servers(2, "2 3");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(jobs_that_share_no_link_get_what_they_get_alone),
        WITH_JOBS(two_flow_lists_together_are_the_merged_list),
        WITH_JOBS(a_short_job_repeats_for_as_long_as_a_long_one_runs),
        WITH_JOBS(offsets_are_drawn_with_the_seeds_whatever_the_start),
        WITH_JOBS(a_checkpoint_takes_what_its_storage_link_needs),
        WITH_JOBS(background_traffic_has_its_load_and_its_sizes),
        WITH_JOBS(background_beside_a_job_gives_what_a_whole_run_gives),
        WITH_JOBS(no_server_goes_to_two_training_jobs),
        WITH_JOBS(slurm_says_where_jobs_sit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
