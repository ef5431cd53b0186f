#include "tests/support/jobs.h"

const sim_engine *const both_engines[2] = {&sim_fluid_engine, &sim_packet_engine};

void assert_possible(const metrics *measured)
{
    const double *of = measured->of;
    for (int id = 0; id < METRIC_COUNT; id++)
        assert_false(isinf(of[id]) || (of[id] < 0 && id != METRIC_ENGINE_GAP));
    assert_between(of[METRIC_MEAN_QUEUE], 0, of[METRIC_PEAK_QUEUE]);
    assert_between(of[METRIC_ITERATION_TIME], (1 - 1e-9) * of[METRIC_BANDWIDTH_BOUND], INFINITY);
}

status try_run(run_options options, const char *changes, evaluation *outcome)
{
    const settings values = changed_settings(changes);
    TRY(evaluate_job(&loaded, &loaded.jobs[0], &values, &options, outcome, &said));
    const double *of = outcome->measured.of;
    assert_possible(&outcome->measured);
    assert_between(of[METRIC_PAUSE_TIME], 0, loaded.net.network.port_count * of[METRIC_ITERATION_TIME]);
    assert_between(of[METRIC_TIME_ERROR], 0, options.tolerance);
    for (const hot_link *link = outcome->hot_links; link < outcome->hot_links + outcome->hot_link_count;
         link++) {
        assert_between(link->mean_queue_bytes, 0, link->peak_queue_bytes);
        assert_between(link->pause_time_us, 0, of[METRIC_ITERATION_TIME]);
    }
    return STATUS_OK;
}

metrics run_with(run_options options, const char *changes)
{
    evaluation outcome;
    assert_ok(try_run(options, changes, &outcome));
    return outcome.measured;
}

metrics run_seeds(const sim_engine *engine, int seed_count, const char *changes)
{
    metrics mean = {{0}};
    for (int seed = 1; seed <= seed_count; seed++) {
        const metrics one = run_with((run_options){.engine = engine, .seed = (uint64_t)seed}, changes);
        metrics_add(&mean, &one, 1.0 / seed_count);
    }
    return mean;
}
