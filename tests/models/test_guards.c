/* Guards' jobs, and fleets that are halfway through a change. */
#include "models/guards/open_facts.h"
#include "tests/support/jobs.h"

#define TWO_TIERS "fabric: {servers: 16, leaves: 4, spines: 2, link: 100Gbps, switch_buffer: 4MB%s}\n"

static metrics run_job(const job *work, const char *changes)
{
    const settings values = changed_settings(changes);
    evaluation outcome;
    assert_ok(evaluate_job(&loaded, work, &values, &(run_options){.engine = &sim_packet_engine, .seed = 1},
                           &outcome, &said));
    assert_possible(&outcome.measured);
    return outcome.measured;
}

TEST(every_pattern_runs_on_odd_fabrics_and_ignores_the_jobs_settings)
{
    static const char *const fabrics[] = {"servers: 2", "servers: 3", "servers: 40, leaves: 4, spines: 2",
                                          "type: rail, servers: 4, gpus_per_server: 4",
                                          "servers: 8, leaves: 4, spines: 1, nic_ports: 2"};
    static const int job_counts[] = {0, 3, 6, 3, 4};
    for (int i = 0; i < COUNT_OF(fabrics); i++) {
        write_text("flows.csv", i == 3 ? "src,dst,bytes\n0,4,1000\n" : "src,dst,bytes\n0,1,1000\n");
        assert_ok(load_text(
            formatted("fabric: {%s, link: 100Gbps, switch_buffer: 4MB}\n" FLOW_WORKLOAD, fabrics[i])));
        const job_span span = loaded.tuning.guarding[GUARD_TRAFFIC];
        assert_int_equal(span.count, job_counts[i]);
        for (const job *work = loaded.jobs + span.first; work < loaded.jobs + span.first + span.count;
             work++) {
            const metrics plain = run_job(work, "");
            assert_exactly(plain.of[METRIC_FABRIC_BYTES], work->run_bytes);
            assert_exactly(time_us(run_job(work, "queue_pairs=4")), time_us(plain));
        }
    }
}

TEST(an_open_fact_runs_as_if_it_were_stated_and_a_stated_one_is_no_guard)
{
    static const struct {
        int which;
        const char *statement;
    } cases[] = {{FACT_PFC_ALPHA, ", pfc_alpha: 0.125"},
                 {FACT_FEEDBACK_DELAY, ", feedback_delay: 55us"},
                 {FACT_CNP_QUEUE, ", cnp_queue: data"}};
    write_text("flows.csv", "src,dst,bytes\n4,0,3MB\n8,0,3MB\n9,0,3MB\n0,4,3MB\n1,4,3MB\n12,4,3MB\n");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load_text(formatted(TWO_TIERS FLOW_WORKLOAD "tune: {guards: open-facts}\n", "")));
        require(loaded.tuning.guard_count == 3 && loaded.jobs[1 + i].assumed == &open_facts[cases[i].which]);
        const metrics assumed = run_job(&loaded.jobs[1 + i], "");
        assert_true(time_us(assumed) != time_us(run_job(loaded.jobs, "")));
        assert_ok(
            load_text(formatted(TWO_TIERS FLOW_WORKLOAD "tune: {guards: open-facts}\n", cases[i].statement)));
        assert_int_equal(loaded.tuning.guard_count, 2);
        assert_exactly(time_us(run_job(loaded.jobs, "")), time_us(assumed));
    }
}

/* One flow meets one slow port, so the whole run goes by one NIC and one switch. */
TEST(halfway_each_device_has_either_the_old_settings_or_the_new)
{
    static const char *const changes[] = {"rpg_time_reset=20", "kmin=20KB kmax=40KB", "dynamic_th=-5"};
    write_text("flows.csv", "src,dst,bytes\n0,1,4MB\n");
    assert_ok(load_text("fabric: {servers: 2, link: 100Gbps, switch_buffer: 4MB,"
                        " faults: [{between: [host 1, leaf 2], speed: 25Gbps}]}\n" FLOW_WORKLOAD));
    for (int i = 0; i < 2 * COUNT_OF(changes); i++) {
        int new_count = 0;
        for (uint64_t seed = 1; seed <= 24; seed++) {
            run_options options = {.engine = both_engines[i % 2], .seed = seed};
            const double old_bytes = run_with(options, "").of[METRIC_MEAN_QUEUE],
                         new_bytes = run_with(options, changes[i / 2]).of[METRIC_MEAN_QUEUE];
            options.halfway_from = &loaded.current;
            const double bytes = run_with(options, changes[i / 2]).of[METRIC_MEAN_QUEUE];
            assert_true(old_bytes != new_bytes && (bytes == old_bytes || bytes == new_bytes));
            new_count += bytes == new_bytes;
        }
        assert_between(new_count, 6, 18);
    }
}

TEST(a_fleet_between_any_two_routings_delivers_everything)
{
    const char *const *names = setting_table[SETTING_ROUTING].words;
    write_text("flows.csv",
               "src,dst,bytes\n0,4,1MB\n1,5,1MB\n4,8,1MB\n5,9,1MB\n8,12,1MB\n9,13,1MB\n12,0,1MB\n13,1,1MB\n");
    assert_ok(load_text(formatted(TWO_TIERS FLOW_WORKLOAD, "")));
    for (const char *const *from = names; *from; from++)
        for (const char *const *to = names; *to; to++)
            for (int e = 0; e < 2; e++) {
                const settings earlier = changed_settings(formatted("routing=%s", *from));
                const run_options options = {.engine = both_engines[e], .seed = 2, .halfway_from = &earlier};
                assert_near(run_with(options, formatted("routing=%s", *to)).of[METRIC_FABRIC_BYTES], 8e6,
                            1e-9);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(every_pattern_runs_on_odd_fabrics_and_ignores_the_jobs_settings),
        WITH_JOBS(an_open_fact_runs_as_if_it_were_stated_and_a_stated_one_is_no_guard),
        WITH_JOBS(halfway_each_device_has_either_the_old_settings_or_the_new),
        WITH_JOBS(a_fleet_between_any_two_routings_delivers_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
