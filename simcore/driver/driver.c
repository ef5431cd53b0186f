/* The run's loop, and the calls that a workload makes. */
#include "simcore/driver/state.h"

#include "common/units.h"

#include <math.h>
#include <string.h>

static const sim_ps CLOCK_LIMIT_PS = (sim_ps)1 << 62;

static const sim_engine *const engines[] = {&sim_fluid_engine, &sim_packet_engine};

const char *sim_engine_name(const sim_engine *engine)
{
    return engine->name;
}

const sim_engine *sim_engine_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (strcmp(engines[i]->name, name) == 0)
            return engines[i];
    return NULL;
}

/* ---- What workloads call ---- */

void sim_compute(sim_driver *driver, sim_work work, int64_t tag)
{
    if (driver->recorder)
        recorder_note_compute(driver, work);
    sim_set_alarm(driver, sim_now_ps(driver) + work.duration_ps, tag);
}

void sim_post(sim_driver *driver, sim_operation operation, int64_t tag)
{
    const sim_pattern *pattern = operation.pattern;
    if (driver->recorder)
        tag = recorder_open_operation(driver, &operation, tag);
    if (!driver->engine || pattern->leg_count == 0 || pattern->step_count == 0) {
        sim_set_alarm(driver, sim_now_ps(driver) + operation.least_ps, tag);
        return;
    }
    if (driver->skip_factor > 1 && operation.repeats &&
        (pattern->step_count > 1 ? streams_take : repeats_take)(driver, operation, tag))
        return;
    if (driver->skip_factor > 1)
        carry_idle(driver, pattern);
    postings_count(driver, &operation, 1);
    (void)postings_add(driver,
                       (posting){.operation = operation, .tag = tag}); /* the arena tells of a failure */
}

static void count_what_was_skipped(sim_driver *driver)
{
    if (driver->skip_factor == 1)
        return;
    clocks_dilate(driver, 1);
    streams_count(driver);
    repeats_count(driver);
}

void sim_begin_measuring(sim_driver *driver)
{
    sim_result *result = driver->traffic.result;
    count_what_was_skipped(driver);
    if (driver->engine) {
        memset(result->ports, 0, (size_t)driver->setup.network->port_count * sizeof *result->ports);
        memset(result->sending_ps, 0, (size_t)driver->setup.connection_count * sizeof *result->sending_ps);
        loads_clear(driver);
    }
    driver->timing_from_ps = driver->now_ps;
    *result = (sim_result){
        .ports = result->ports, .sending_ps = result->sending_ps, .work_count = result->work_count};
    driver->measuring_from_ps = sim_now_ps(driver);
    driver->is_measuring = true;
    driver->added_congestion = 0;
    driver->phase_from_bytes = driver->traffic.delivered_bytes;
    if (driver->phases)
        driver->traffic.stop_bytes = driver->traffic.delivered_bytes;
    if (driver->setup.timeline && driver->engine)
        recorder_begin(driver);
}

void sim_finish(sim_driver *driver)
{
    driver->is_finished = true;
}

/* ---- Phases ---- */

static void hand_over(sim_driver *driver, const sim_engine *next)
{
    sim_backlogs backlogs = {0};
    driver->engine->save(driver->engine_state, driver->now_ps, &backlogs);
    if (driver->traffic.memory->exhausted)
        return;
    host_limits_apply(driver);
    driver->engine = next;
    driver->engine_state = next->load(&driver->traffic, driver->now_ps, &backlogs);
}

static void close_phase(sim_driver *driver)
{
    const sim_traffic *traffic = &driver->traffic;
    if (driver->engine == &sim_packet_engine)
        driver->packet_bytes += traffic->delivered_bytes - driver->phase_from_bytes;
    driver->phase_from_bytes = traffic->delivered_bytes;
    if (driver->phase < 0 || driver->phases->on_packets)
        return;

    const sim_network *network = traffic->setup->network;
    double congestion = 0;
    for (int p = 0; p < network->port_count; p++) {
        const sim_port_counters *counters = &traffic->result->ports[p];
        congestion += counters->queue_byte_ps + counters->paused_ps * network->ports[p].headroom_bytes;
    }
    driver->phases->congestion[driver->phase] =
        congestion - driver->congestion_so_far - driver->added_congestion;
    driver->congestion_so_far = congestion;
    driver->added_congestion = 0;
}

static void open_next_phase(sim_driver *driver)
{
    const sim_phases *phases = driver->phases;
    close_phase(driver);
    driver->phase++;
    driver->traffic.stop_bytes += driver->phase + 1 < phases->count ? phases->phase_bytes : INFINITY;
    const bool wants_packets = phases->on_packets && phases->on_packets[driver->phase];
    const sim_engine *wanted = wants_packets ? &sim_packet_engine : &sim_fluid_engine;
    if (wanted != driver->engine)
        hand_over(driver, wanted);
}

/* ---- The loop ---- */

static void act_on(sim_driver *driver, sim_event event)
{
    switch (event.kind) {
    case TRAFFIC_MESSAGE_DONE:
        postings_end_message(driver, balancer_end_message(driver, event.subject));
        break;
    case EVENT_CHECK_ALARMS:
        clocks_ring_alarms(driver);
        break;
    case EVENT_PLACE_PIECES:
        balancer_place_arrivals(driver);
        break;
    case EVENT_LOAD_REPORTED:
        balancer_hear_report(driver, (int)event.subject);
        break;
    default:
        driver_tell_workload(driver, event.subject);
    }
}

static status take_turn(sim_driver *driver, message *why)
{
    sim_traffic *traffic = &driver->traffic;
    if (driver->limits_changed && !traffic->memory->exhausted)
        hand_over(driver, driver->engine);
    TRY(traffic_check(traffic, why));
    sim_ps stopped_ps = SIM_NEVER;
    if (driver->engine)
        TRY(driver->engine->advance(driver->engine_state, &stopped_ps, why));
    if (stopped_ps != SIM_NEVER) {
        driver->now_ps = sim_later(driver->now_ps, stopped_ps);
        open_next_phase(driver);
        return STATUS_OK;
    }

    TRY(traffic_check(traffic, why));
    if (sim_agenda_next_ps(&traffic->agenda) == SIM_NEVER)
        return FAIL(STATUS_STALLED, why, "the workload waits for itself after %s: nothing is left to send",
                    units_rounded((double)sim_now_ps(driver) / PS_PER_S, UNIT_TIME).text);
    const sim_event event = sim_agenda_take(&traffic->agenda);
    if ((double)event.at_ps + (double)driver->skipped_ps +
            (double)(event.at_ps - driver->dilated_from_ps) * (driver->dilation - 1) >
        (double)CLOCK_LIMIT_PS)
        return FAIL(STATUS_STALLED, why, "the workload has not ended after 53 simulated days");
    driver->now_ps = sim_later(driver->now_ps, event.at_ps);
    traffic_pass_time(traffic, driver->now_ps);
    act_on(driver, event);
    return STATUS_OK;
}

static void open_fabric(sim_driver *driver)
{
    sim_traffic *traffic = &driver->traffic;
    const sim_setup *setup = traffic->setup;
    traffic->result->ports = ARENA_NEW(traffic->memory, sim_port_counters, setup->network->port_count);
    traffic->result->sending_ps = ARENA_NEW(traffic->memory, double, setup->connection_count);
    driver->connections = ARENA_NEW(traffic->memory, connection_clock, setup->connection_count);
    traffic_open(traffic);
    loads_open(driver);
    if (setup->balancing.policy != SIM_FIXED_PATHS)
        driver->balancer = balancer_open(setup, traffic->memory);
    if (setup->skip_factor > 1) {
        driver->skip_factor = setup->skip_factor;
        driver->dilated = ARENA_NEW(traffic->memory, sim_port_counters, setup->network->port_count);
        driver->port_users = ARENA_NEW(traffic->memory, int, setup->network->port_count);
        driver->records = ARENA_NEW(traffic->memory, pair_record, setup->route_count);
    }
    if (!traffic->memory->exhausted)
        driver->engine_state = driver->engine->load(traffic, 0, &(sim_backlogs){0});
}

status sim_drive(const sim_setup *setup, const sim_phases *phases, arena *memory, sim_result *result,
                 message *why)
{
    *result = (sim_result){0};
    sim_driver driver = {.setup = *setup,
                         .given_network = setup->network,
                         .traffic = {.setup = &driver.setup,
                                     .memory = memory,
                                     .result = result,
                                     .stop_bytes = INFINITY,
                                     .observe_ps = SIM_NEVER},
                         .engine = setup->engine,
                         .skip_factor = 1,
                         .dilation = 1,
                         .phases = phases,
                         .phase = -1};
    if (driver.engine)
        open_fabric(&driver);
    driver.workload_state =
        memory->exhausted ? NULL : setup->workload->begin(setup->workload_plan, &driver, memory);
    if (!driver.workload_state)
        return OUT_OF_MEMORY(why);

    while (!driver.is_finished)
        TRY(take_turn(&driver, why));

    if (driver.recorder)
        recorder_end(&driver);
    close_phase(&driver);
    count_what_was_skipped(&driver);
    if (driver.engine)
        loads_lay_on_ports(&driver);
    result->span_ps = sim_now_ps(&driver) - driver.measuring_from_ps;
    result->packet_share = result->wire_bytes > 0 ? lesser(driver.packet_bytes / result->wire_bytes, 1)
                                                  : setup->engine == &sim_packet_engine;
    return traffic_check(&driver.traffic, why);
}

status sim_run(const sim_setup *setup, arena *memory, sim_result *result, message *why)
{
    return sim_drive(setup, NULL, memory, result, why);
}
