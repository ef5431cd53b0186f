#include "tests/support/made_up.h"

#include "tuner/tuning/run.h"

void (*behaviour)(made_up_run *run);
double packet_bytes;

static double timer_of(const settings *values)
{
    return log10(settings_general(values, SETTING_RPG_TIME_RESET) / 10) / 2;
}

static status made_up(const scenario *model, const job *work, const settings *values,
                      const run_options *options, evaluation *outcome, message *why)
{
    (void)model;
    const settings *earlier = options->halfway_from ? options->halfway_from : values;
    made_up_run run = {.timer = timer_of(values),
                       .queue_pairs = settings_general(values, SETTING_QUEUE_PAIRS),
                       .work = work,
                       .earlier_timer = timer_of(earlier),
                       .earlier_kmin_bytes = settings_general(earlier, SETTING_KMIN),
                       .kmin_bytes = settings_general(values, SETTING_KMIN),
                       .on_packets = options->engine == &sim_packet_engine,
                       .noise = random_open(options->seed, options->engine == &sim_packet_engine),
                       .seed = options->seed,
                       .tolerance = options->tolerance,
                       .time_us = 1000};
    for (int i = 0; i < values->count; i++)
        run.noise = random_open(run.noise.state, hash_bytes(&values->entries[i].value, sizeof(double)));
    behaviour(&run);
    packet_bytes += run.on_packets ? work->run_bytes * options->packet_share : 0;
    *outcome = (evaluation){.measured.of = {[METRIC_ITERATION_TIME] = run.time_us,
                                            [METRIC_PAUSE_TIME] = run.pause_us,
                                            [METRIC_PEAK_QUEUE_DELAY] = run.delay_us,
                                            [METRIC_PEAK_OVER_KMIN] = 2,
                                            [METRIC_EXPOSED_FABRIC_TIME] = run.time_us,
                                            [METRIC_OVERFLOW] = run.overflow_bytes,
                                            [METRIC_SKIP_FACTOR] = run.time_error > 0 ? 10 : 1,
                                            [METRIC_TIME_ERROR] = run.time_error,
                                            [METRIC_PAUSE_ERROR] = run.pause_error_us,
                                            [METRIC_ENGINE_GAP] = run.engine_gap}};
    return run.stalls ? FAIL(STATUS_STALLED, why, "made-up deadlock") : STATUS_OK;
}

status finish_study(study *subject, const worker_pool *workers)
{
    study_run run = run_of_study(subject);
    run.stages.bench.workers = workers;
    return run_to_end(&run, &said);
}

status run_study(const char *fabric_keys, const char *tune, study_request request, json_t **result)
{
    worker_pool workers = pool_of_threads(1);
    workers.simulate = made_up;
    study subject = {0};
    write_incast(2, "1MB");
    write_text(
        "scenario.yaml",
        formatted("fabric: {servers: 9, link: 100Gbps%s}\n" FLOW_WORKLOAD "tune: {%s}\n", fabric_keys, tune));
    request.scenario_path = "scenario.yaml";
    packet_bytes = 0;
    status code = study_create(&subject, "trials.db", &request, &said);
    if (code == STATUS_OK)
        code = finish_study(&subject, &workers);
    *result = code == STATUS_OK ? parsed(subject.record.result) : NULL;
    study_release(&subject);
    return code;
}

json_t *result_of(void (*made_up_behaviour)(made_up_run *), const char *tune, int trial_count)
{
    json_t *result;
    behaviour = made_up_behaviour;
    assert_ok(run_study("", tune,
                        (study_request){.seed = 1, .trial_count = trial_count, .is_without_guards = true},
                        &result));
    return result;
}
