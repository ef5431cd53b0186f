/* Four workers, 4 ms of compute, and one tensor that takes 1 ms on a link. A ring then takes 1.5 ms. */
#include "tests/support/jobs.h"

#define RING "workers: 4"
#define SERVER "sync: parameter-server"
#define SLOW_GPU ", stragglers: [{worker: 2, compute: 3}]"
#define SLOW_LINK ", stragglers: [{worker: 1, link: 10Gbps}]"

static status load_job(const char *more)
{
    return load_text(formatted(
        "fabric: {servers: 5, link: 100Gbps, header: 0}\nsettings: {preset: pfc-only}\n"
        "workload: {layers: [{bytes: 12.5MB, forward: 1ms, backward: 3ms}], piece_overhead: 0us, warm_up: 2, " SIMPLE_RINGS
        ", %s}\n" NO_LATENCY,
        more));
}

static evaluation outcome_on(const sim_engine *engine, const char *changes)
{
    evaluation outcome;
    assert_ok(try_run((run_options){.engine = engine, .seed = 1}, changes, &outcome));
    return outcome;
}

static void assert_takes_ms(const char *changes, double expected_ms)
{
    for (int e = 0; e < 2; e++)
        assert_near(time_us(outcome_on(both_engines[e], changes).measured) / 1000, expected_ms, 0.025);
}

static void assert_named(const char *job_keys, int worker, bool by_compute, bool by_link)
{
    assert_ok(load_job(job_keys));
    for (int e = 0; e < 2; e++) {
        const evaluation outcome = outcome_on(both_engines[e], "");
        assert_int_equal(outcome.straggler_count, 1);
        assert_int_equal(outcome.stragglers[0].worker, worker);
        assert_int_equal(outcome.stragglers[0].is_slow_to_compute, by_compute);
        assert_int_equal(outcome.stragglers[0].is_slow_to_communicate, by_link);
    }
}

TEST(stragglers_are_named_with_their_cause)
{
    static const char *const syncs[] = {RING, SERVER};
    for (int s = 0; s < COUNT_OF(syncs); s++) {
        assert_named(formatted("%s" SLOW_GPU, syncs[s]), 2, true, false);
        assert_named(formatted("%s" SLOW_LINK, syncs[s]), 1, false, true);
        assert_named(
            formatted("%s, stragglers: [{worker: 3, compute: 2, link: 10Gbps}, {worker: 0, compute: 1.4}]",
                      syncs[s]),
            3, true, true);
    }
}

TEST(healthy_jobs_have_none)
{
    static const char *const examples[] = {"gpt2-small", "gpt2-ddp", "busy-server"};
    for (int i = 0; i < COUNT_OF(examples); i++) {
        assert_ok(load_file(formatted(SOURCE_FOLDER "/examples/%s.yaml", examples[i])));
        const evaluation outcome = outcome_on(&sim_fluid_engine, "remedy=in-turn");
        assert_int_equal(outcome.straggler_count, 0);
        assert_int_equal(outcome.remedies, 0);
    }
}

TEST(a_ring_of_healthy_workers_goes_as_if_each_were_followed)
{
    assert_ok(load_job(RING));
    const metrics as_one = run_seeds(&sim_fluid_engine, 1, "");
    assert_ok(load_job(RING ", stragglers: [{worker: 0, compute: 1}]"));
    assert_exactly(time_us(run_seeds(&sim_fluid_engine, 1, "")), time_us(as_one));
}

TEST(a_relay_takes_a_slow_link_out_of_the_ring)
{
    assert_ok(load_job(RING SLOW_LINK));
    assert_takes_ms("", 4 + 15);
    /* With one piece, nothing overlaps: there, round the ring of three, and back. */
    assert_takes_ms("remedy=relay", 4 + 10 + 4.0 / 3 + 10);
    assert_ok(load_text(
        "fabric: {servers: 4, link: 100Gbps, header: 0}\nsettings: {preset: pfc-only, partition: 500KB}\n"
        "workload: {layers: [{bytes: 12.5MB, forward: 1ms, backward: 3ms}], framework: bytescheduler, piece_overhead: 0us" SLOW_LINK
        "}\n"));
    /* In 25 pieces, the slow link carries each byte once each way, and both ways at once. */
    assert_near(time_us(outcome_on(&sim_fluid_engine, "remedy=relay").measured) / 1000, 4 + 10 + 0.45, 0.03);
}

TEST(a_relay_does_not_help_a_slow_link_to_a_parameter_server)
{
    assert_ok(load_job(SERVER SLOW_LINK));
    assert_between(time_us(outcome_on(&sim_fluid_engine, "remedy=relay").measured),
                   time_us(outcome_on(&sim_fluid_engine, "").measured), INFINITY);
    assert_int_equal(outcome_on(&sim_fluid_engine, "remedy=in-turn").remedies, 0);
}

TEST(withholding_spares_its_share_of_the_iterations)
{
    /* A full round is 12 ms of compute and the ring of four. In the other, three compute for 4 ms and reduce
     * for 4/3 ms, and the straggler then waits 1 ms for the result. */
    assert_ok(load_job(RING SLOW_GPU ", allow: {withhold: 50%}"));
    assert_takes_ms("", 13.5);
    assert_takes_ms("remedy=withhold", (13.5 + 4 + 4.0 / 3 + 1) / 2);
    /* Per iteration it pushes half a tensor and pulls half. */
    assert_ok(load_job(SERVER SLOW_GPU ", allow: {withhold: 50%}"));
    assert_near(outcome_on(&sim_fluid_engine, "remedy=withhold").measured.of[METRIC_FABRIC_BYTES], 7 * 12.5e6,
                1e-6);
}

TEST(rebalancing_evens_out_compute_at_the_same_global_batch)
{
    /* 40 samples go 12, 12, 4 and 12, which all take 4.8 ms. */
    assert_ok(load_job(RING SLOW_GPU ", allow: {rebalance_from: 10}"));
    assert_takes_ms("remedy=rebalance", 4.8 + 1.5);
    assert_int_equal(outcome_on(&sim_packet_engine, "remedy=in-turn").remedies, REMEDY_BIT(REMEDY_REBALANCE));
    assert_ok(load_job(RING SLOW_LINK ", allow: {rebalance_from: 10}"));
    assert_takes_ms("remedy=rebalance", 4 + 15);
}

TEST(a_random_straggler_costs_its_chance)
{
    assert_ok(load_job(RING ", iterations: 100, stragglers: [{worker: 2, compute: 3, chance: 25%}]"));
    assert_near(time_us(run_seeds(&sim_fluid_engine, 8, "")) / 1000, 5.5 + 0.25 * 8, 0.04);
    assert_ok(load_job(RING ", iterations: 40, stragglers: [{worker: 2, link: 50Gbps, chance: 50%}]"));
    for (int e = 0; e < 2; e++)
        assert_near(time_us(run_seeds(both_engines[e], 3, "")) / 1000, 5.5 + 0.5 * 1.5, 0.04);
}

TEST(remedies_that_change_the_training_need_leave)
{
    settings values;
    assert_ok(load_job(RING SLOW_GPU));
    values = loaded.current;
    assert_refused(scenario_assign(&loaded, &values, "remedy", "withhold", &said), "remedy: withhold",
                   "allow:");
    assert_refused(scenario_assign(&loaded, &values, "remedy", "rebalance", &said), "rebalance_from");
    assert_refused(scenario_assign(&loaded, &values, "order", "fifo", &said), "sync: parameter-server");
    assert_int_equal(outcome_on(&sim_fluid_engine, "remedy=in-turn").remedies, 0);
    assert_refused(load_job(RING ", allow: {withhold: 30%}"), "scenario.yaml:3: withhold", "0.6");
    assert_refused(load_job(RING ", stragglers: [{worker: 4, compute: 2}]"), "scenario.yaml:3: worker",
                   "'4'");
    assert_refused(load_job(RING ", stragglers: [{worker: 1}]"), "scenario.yaml:3: stragglers", "compute",
                   "link");
}

TEST(a_slow_link_is_named_in_a_tree_too)
{
    for (int worker = 0; worker < 6; worker++) {
        assert_ok(load_text(formatted(
            "fabric: {servers: 6, link: 100Gbps}\nsettings: {preset: pfc-only}\n"
            "workload: {layers: [{bytes: 12.5MB, forward: 1ms, backward: 3ms}], nccl: {NCCL_ALGO: Tree}, stragglers: [{worker: %d, link: 10Gbps}]}\n",
            worker)));
        const evaluation outcome = outcome_on(&sim_fluid_engine, "");
        assert_true(outcome.straggler_count >= 1);
        assert_int_equal(outcome.stragglers[0].worker, worker);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(stragglers_are_named_with_their_cause),
        WITH_JOBS(healthy_jobs_have_none),
        WITH_JOBS(a_ring_of_healthy_workers_goes_as_if_each_were_followed),
        WITH_JOBS(a_relay_takes_a_slow_link_out_of_the_ring),
        WITH_JOBS(a_relay_does_not_help_a_slow_link_to_a_parameter_server),
        WITH_JOBS(withholding_spares_its_share_of_the_iterations),
        WITH_JOBS(rebalancing_evens_out_compute_at_the_same_global_batch),
        WITH_JOBS(a_random_straggler_costs_its_chance),
        WITH_JOBS(remedies_that_change_the_training_need_leave),
        WITH_JOBS(a_slow_link_is_named_in_a_tree_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
