/* Steady groups rest. Each case is compared with stepping through everything. */
#include "tests/support/jobs.h"

/* Hosts 1 and 2 send to host 0 for about 160 ms. Steps are 16 us, and windows 4 ms. */
#define LONG_FLOWS "src,dst,bytes,delay_us,after\n1,0,1GB,0,\n2,0,1GB,0,\n"
#define NO_MARKS "kmin=100MB kmax=200MB"
#define QUICK_SENDERS "rpg_time_reset=20 rpg_ai_rate=500 rpg_min_rate=1000 kmin=100KB kmax=1MB"

static evaluation run_on(const char *fabric_keys, const char *changes, bool no_skip)
{
    evaluation outcome;
    assert_ok(load_text(formatted("fabric: {link: 100Gbps, %s}\n" FLOW_WORKLOAD, fabric_keys)));
    assert_ok(try_run((run_options){.engine = &sim_fluid_engine, .seed = 1, .no_skip = no_skip}, changes,
                      &outcome));
    return outcome;
}

static evaluation run_flows(const char *table, const char *changes, bool no_skip)
{
    write_text("flows.csv", table);
    return run_on("servers: 9, switch_buffer: 32MB", changes, no_skip);
}

static double work_of(const char *table, const char *changes)
{
    return (double)run_flows(table, changes, false).work_count;
}

static void assert_as_if_stepped(const char *table, const char *changes, double share)
{
    static const metric_id compared[] = {METRIC_ITERATION_TIME, METRIC_MEAN_FCT, METRIC_PAUSE_TIME,
                                         METRIC_MEAN_QUEUE};
    const metrics quick = run_flows(table, changes, false).measured;
    const metrics plain = run_flows(table, changes, true).measured;
    for (int i = 0; i < COUNT_OF(compared); i++)
        assert_near(quick.of[compared[i]], plain.of[compared[i]], share);
}

/* Short flows from hosts 4 and 5 meet at host 3 every half millisecond. */
static const char *with_turmoil(const char *table)
{
    for (int delay_us = 0; delay_us < 150000; delay_us += 500)
        table = formatted("%s4,3,200KB,%d,\n5,3,200KB,%d,\n", table, delay_us, delay_us);
    return table;
}

TEST(a_steady_group_rests_while_another_is_in_turmoil)
{
    const double stepped_work = 2 * 160e3 / 16;
    const double turmoil_work = work_of(with_turmoil("src,dst,bytes,delay_us,after\n"), QUICK_SENDERS);
    assert_between(work_of(LONG_FLOWS, QUICK_SENDERS), 0, 0.25 * stepped_work);
    assert_between(work_of(with_turmoil(LONG_FLOWS), QUICK_SENDERS) - turmoil_work, 0, 0.4 * stepped_work);
    assert_as_if_stepped(with_turmoil(LONG_FLOWS), QUICK_SENDERS, 0.05);
}

TEST(queues_and_pauses_are_counted_through_a_rest)
{
    const evaluation rested = run_flows(LONG_FLOWS, NO_MARKS, false);
    assert_between((double)rested.work_count, 0, 0.35 * 2 * 160e3 / 16);
    assert_near(time_us(rested.measured), 2e9 * (4096 + 82) / 4096 / 12.5e3, 1e-3);
    assert_near(rested.measured.of[METRIC_PAUSE_TIME], time_us(rested.measured), 0.01); /* two, half of it */
    assert_as_if_stepped(LONG_FLOWS, NO_MARKS, 0.01);
}

/* Had the group slept on, the newcomer would have had the port to itself. */
TEST(a_newcomer_wakes_the_group_that_it_meets)
{
    for (int delay_us = 20000; delay_us < 60000; delay_us += 7777) {
        const char *table = formatted(LONG_FLOWS "3,0,20MB,%d,\n", delay_us);
        assert_near(time_us(run_flows(table, NO_MARKS, false).measured), 2.02e9 * (4096 + 82) / 4096 / 12.5e3,
                    1e-3);
        assert_as_if_stepped(table, NO_MARKS, 0.01);
    }
}

/* The other incast lowers the PFC threshold, and with it the long flows' queue. */
TEST(pressure_on_its_buffer_wakes_a_group)
{
    const char *table = LONG_FLOWS;
    for (int delay_us = 20000; delay_us < 150000; delay_us += 10000)
        for (int source = 4; source <= 8; source++)
            table = formatted("%s%d,3,15MB,%d,\n", table, source, delay_us);
    assert_as_if_stepped(table, NO_MARKS, 0.03);
}

/* Once cut, the senders climb by under 1% in a window, and nothing marks them again for long. */
TEST(senders_that_climb_slowly_do_not_rest)
{
    static const char *const slow = "rate_to_set_on_first_cnp=20000 rpg_time_reset=1000 rpg_ai_rate=20 "
                                    "rpg_hai_rate=20 rpg_byte_reset=0 rpg_min_rate=15000";
    assert_near(time_us(run_flows(LONG_FLOWS, slow, false).measured),
                time_us(run_flows(LONG_FLOWS, slow, true).measured), 0.01);
}

static void assert_queue_as_if_stepped(const char *fabric_keys, const char *changes)
{
    assert_near(run_on(fabric_keys, changes, false).measured.of[METRIC_MEAN_QUEUE],
                run_on(fabric_keys, changes, true).measured.of[METRIC_MEAN_QUEUE], 0.1);
}

/* One fills behind an uplink that is a little slow. The other drains, with its senders at their floor. */
TEST(a_queue_that_drifts_does_not_rest)
{
    write_incast(1, "2GB");
    assert_queue_as_if_stepped("servers: 2, leaves: 2, spines: 1, uplink: 99.9Gbps", NO_MARKS);
    write_incast(49, "50MB");
    assert_queue_as_if_stepped("servers: 50", "rpg_min_rate=2000");
}

/* Hosts 0 to 2 are on one leaf, and the short incasts on the other. */
TEST(pressure_on_one_buffer_leaves_the_groups_of_others_at_rest)
{
    const char *table = "src,dst,bytes,delay_us,after\n7,6,1GB,0,\n8,6,1GB,0,\n";
    for (int delay_us = 20000; delay_us < 150000; delay_us += 25000)
        table = formatted("%s10,9,20MB,%d,\n11,9,20MB,%d,\n", table, delay_us, delay_us);
    double work[3];
    const char *const tables[] = {LONG_FLOWS, table, formatted("%s1,0,1GB,0,\n2,0,1GB,0,\n", table)};
    for (int i = 0; i < COUNT_OF(tables); i++) {
        write_text("flows.csv", tables[i]);
        work[i] = (double)run_on("servers: 12, leaves: 2, spines: 1", NO_MARKS, false).work_count;
    }
    assert_near(work[2] - work[1], work[0], 0.1);
}

TEST(a_timeline_goes_evenly_through_a_rest)
{
    const metrics measured = run_flows(with_turmoil(LONG_FLOWS), NO_MARKS, false).measured;
    const settings values = changed_settings(NO_MARKS);
    sim_timeline timeline = {.memory = &test_memory};
    assert_ok(evaluate_timeline(&loaded, loaded.jobs, &values,
                                &(run_options){.engine = &sim_fluid_engine, .seed = 1}, &timeline, &said));
    assert_near((double)LIST_END(&timeline.readings)[-1].until_ps / PS_PER_US, time_us(measured), 1e-12);
    for (int i = 5; i < timeline.readings.count - 5; i++) {
        assert_near(timeline.readings.items[i].ports[0].queue_bytes, measured.of[METRIC_MEAN_QUEUE], 0.25);
        assert_near(timeline.readings.items[i].ports[0].offered_bps, 100e9, 0.25);
    }
}

/* A straggler's link changes speed between iterations, while the slower two still pull. */
TEST(a_resting_group_can_be_handed_over)
{
    assert_ok(load_text("fabric: {servers: 4, link: 100Gbps, switch_buffer: 4MB}\n"
                        "workload: {layers: [{bytes: 300MB, forward: 20ms, backward: 1ms}], workers: 3,\n"
                        "  sync: parameter-server, framework: bytescheduler, iterations: 4, window: 100KB,\n"
                        "  stragglers: [{worker: 0, link: 80Gbps, chance: 50%},\n"
                        "    {worker: 1, link: 10Gbps}, {worker: 2, link: 10Gbps}]}\n"));
    static const char *const changes = NO_MARKS " partition=300MB credit=300MB";
    for (uint64_t seed = 1; seed <= 3; seed++)
        assert_near(time_us(run_with((run_options){.engine = &sim_fluid_engine, .seed = seed}, changes)),
                    time_us(run_with(
                        (run_options){.engine = &sim_fluid_engine, .seed = seed, .no_skip = true}, changes)),
                    0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_steady_group_rests_while_another_is_in_turmoil),
        WITH_JOBS(queues_and_pauses_are_counted_through_a_rest),
        WITH_JOBS(a_newcomer_wakes_the_group_that_it_meets),
        WITH_JOBS(pressure_on_its_buffer_wakes_a_group),
        WITH_JOBS(senders_that_climb_slowly_do_not_rest),
        WITH_JOBS(a_queue_that_drifts_does_not_rest),
        WITH_JOBS(pressure_on_one_buffer_leaves_the_groups_of_others_at_rest),
        WITH_JOBS(a_timeline_goes_evenly_through_a_rest),
        WITH_JOBS(a_resting_group_can_be_handed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
