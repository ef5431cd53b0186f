#include "tests/support/jobs.h"

static sim_timeline record(run_options options)
{
    sim_timeline timeline = {.memory = &test_memory};
    assert_ok(evaluate_timeline(&loaded, loaded.jobs, &loaded.current, &options, &timeline, &said));
    return timeline;
}

TEST(readings_add_up_to_the_metrics_on_both_engines)
{
    write_incast(6, "4MB");
    assert_ok(load_text(STAR_FABRIC FLOW_WORKLOAD));
    for (int e = 0; e < 2; e++) {
        const run_options options = {.engine = both_engines[e], .seed = 3};
        const metrics measured = run_with(options, "");
        const sim_timeline timeline = record(options);
        double from_s = 0, queue_byte_s = 0, bits = 0;
        for (const timeline_reading *each = timeline.readings.items; each < LIST_END(&timeline.readings);
             each++) {
            const double until_s = (double)each->until_ps / PS_PER_S;
            queue_byte_s += each->ports[0].queue_bytes * (until_s - from_s);
            bits += each->ports[0].offered_bps * (until_s - from_s);
            from_s = until_s;
        }
        assert_between(timeline.readings.count, 50, 1001);
        assert_near(1e6 * from_s, time_us(measured), 1e-12); /* so recording changed nothing */
        assert_near(queue_byte_s / from_s, measured.of[METRIC_MEAN_QUEUE], 1e-3);
        assert_near(bits / 8, 24e6 * (4096 + 82) / 4096, 1e-3);
        assert_int_equal(timeline.spans.count, 6);
    }
}

TEST(projected_operations_show_in_the_readings)
{
    assert_ok(load_file(SOURCE_FOLDER "/examples/dense-32.yaml"));
    loaded.current = changed_settings("preset=pfc-only bucket=16MB");
    const run_options options = {
        .engine = &sim_fluid_engine, .seed = 1, .tolerance = 0.2, .window_effort = 1e9};
    const metrics measured = run_with(options, "");
    const sim_timeline timeline = record(options);
    assert_between(measured.of[METRIC_SKIP_FACTOR], 1.5, INFINITY);
    double from_us = 0, queue_byte_us = 0;
    for (const timeline_reading *each = timeline.readings.items; each < LIST_END(&timeline.readings);
         each++) {
        assert_between(each->ports[0].queue_bytes, 0, 1.01 * measured.of[METRIC_PEAK_QUEUE]);
        queue_byte_us += each->ports[0].queue_bytes * ((double)each->until_ps / PS_PER_US - from_us);
        from_us = (double)each->until_ps / PS_PER_US;
    }
    assert_near(from_us, time_us(measured), measured.of[METRIC_TIME_ERROR]);
    assert_near(queue_byte_us, measured.of[METRIC_MEAN_QUEUE] * time_us(measured), 0.01);
}

TEST(a_timeline_has_the_remedy_that_the_whole_run_got)
{
    assert_ok(load_text("fabric: {servers: 4, link: 100Gbps}\nsettings: {remedy: relay}\n"
                        "workload: {layers: [{bytes: 2MB, forward: 1ms, backward: 1ms}], iterations: 8, "
                        "stragglers: [{worker: 1, link: 10Gbps, chance: 50%}]}\n"));
    for (uint64_t seed = 1; seed <= 8; seed++) {
        const run_options options = {.engine = &sim_fluid_engine, .seed = seed};
        evaluation whole;
        assert_ok(evaluate_job(&loaded, loaded.jobs, &loaded.current, &options, &whole, &said));
        const sim_timeline timeline = record(options);
        int relayed_count = 0;
        for (const timeline_span *span = timeline.spans.items; span < LIST_END(&timeline.spans); span++)
            relayed_count += span->worker == TIMELINE_NO_WORKER && span->transfer_count == 1;
        assert_int_equal(relayed_count > 0, whole.remedies != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(readings_add_up_to_the_metrics_on_both_engines),
        WITH_JOBS(projected_operations_show_in_the_readings),
        WITH_JOBS(a_timeline_has_the_remedy_that_the_whole_run_got),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
