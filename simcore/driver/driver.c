/* The run's loop, and the calls that a workload makes. */
#include "simcore/driver/state.h"

#include "common/units.h"
#include "simcore/sampling/sampler.h"

#include <math.h>
#include <string.h>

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

sim_ps sim_now_ps(const sim_driver *driver)
{
    return driver->now_ps;
}

void sim_set_alarm(sim_driver *driver, sim_ps at_ps, int64_t tag)
{
    driver_set_alarm(driver, at_ps, tag, driver->cause);
}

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
        sim_set_alarm(driver, sim_now_ps(driver) + operation.least_ps + operation.tail_ps, tag);
        return;
    }
    postings_count(driver, &operation);
    if (driver->sampler && operation.repeats) {
        sampler_post(driver->sampler, operation, tag);
        return;
    }
    if (driver->sampler && !operation.is_ambient)
        sampler_suspend(driver->sampler); /* nothing is known of what this does to the others */
    (void)postings_add(driver, (posting){.operation = operation,
                                         .step_count = sim_step_count(&operation),
                                         .tag = tag,
                                         .cause = driver->cause,
                                         .earliest_end_ps = driver->now_ps + operation.least_ps});
}

static void clear_counters(sim_driver *driver)
{
    memset(driver->traffic.result->ports, 0,
           (size_t)driver->setup.network->port_count * sizeof(sim_port_counters));
}

void sim_begin_measuring(sim_driver *driver)
{
    sim_result *result = driver->traffic.result;
    if (driver->sampler)
        sampler_begin_measuring(driver->sampler);
    if (driver->engine) {
        clear_counters(driver);
        memset(result->sending_ps, 0, (size_t)driver->setup.connection_count * sizeof *result->sending_ps);
        loads_clear(driver);
    }
    *result = (sim_result){
        .ports = result->ports, .sending_ps = result->sending_ps, .work_count = result->work_count};
    driver->measuring_from_ps = driver->now_ps;
    driver->is_measuring = true;
    if (driver->pass.phases)
        driver->traffic.stop_bytes = driver->traffic.delivered_bytes;
    if (driver->setup.timeline && driver->engine)
        recorder_begin(driver);
}

void sim_finish(sim_driver *driver)
{
    driver->is_finished = true;
}

/* ---- The loop ---- */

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

static void advance_posting(sim_driver *driver, int event_kind, int64_t tag)
{
    posting ended;
    if (!postings_hear(driver, event_kind, tag, &ended))
        return;
    if (ended.is_samplers) {
        sampler_hear_posting(driver->sampler, &ended);
        return;
    }
    if (driver->sampler && !ended.operation.is_ambient)
        sampler_resume(driver->sampler);
    driver_set_alarm(driver, sim_later(driver->now_ps, ended.earliest_end_ps) + ended.operation.tail_ps,
                     ended.tag, ended.cause);
}

static void act_on(sim_driver *driver, sim_event event)
{
    switch (event.kind) {
    case TRAFFIC_MESSAGE_DONE:
        advance_posting(driver, event.kind, balancer_end_message(driver, event.subject));
        break;
    case EVENT_STEP_DUE:
    case EVENT_STEP_ENDED:
        advance_posting(driver, event.kind, event.subject);
        break;
    case EVENT_PROJECTION_DUE:
        sampler_hear_alarm(driver->sampler, event.subject, event.at_ps);
        break;
    case EVENT_PLACE_PIECES:
        balancer_place_arrivals(driver);
        break;
    case EVENT_LOAD_REPORTED:
        balancer_hear_report(driver, (int)event.subject);
        break;
    default:
        driver->cause = event.kind - EVENT_TELL_WORKLOAD;
        driver->setup.workload->hear(driver->workload_state,
                                     event.subject < 0 ? recorder_close_operation(driver, event.subject)
                                                       : event.subject);
    }
}

/* Until the workload has finished, or the engine has delivered the traffic's stop_bytes. */
static status run_until_stopped(sim_driver *driver, message *why)
{
    sim_traffic *traffic = &driver->traffic;
    while (!driver->is_finished) {
        if (driver->limits_changed && !traffic->memory->exhausted)
            hand_over(driver, driver->engine);
        TRY(traffic_check(traffic, why));
        if (driver->outlasts_clock)
            return FAIL(STATUS_STALLED, why,
                        "a transfer would not end within 53 simulated days, even at its links' full speed");
        sim_ps stopped_ps = SIM_NEVER;
        if (driver->engine)
            TRY(driver->engine->advance(driver->engine_state, &stopped_ps, why));
        if (stopped_ps != SIM_NEVER) {
            driver->now_ps =
                sim_later(driver->now_ps, sim_earlier(stopped_ps, sim_agenda_next_ps(&traffic->agenda)));
            break;
        }

        TRY(traffic_check(traffic, why));
        if (sim_agenda_next_ps(&traffic->agenda) == SIM_NEVER)
            return FAIL(STATUS_STALLED, why,
                        "the workload waits for itself after %s: nothing is left to send",
                        units_rounded((double)driver->now_ps / PS_PER_S, UNIT_TIME).text);
        const sim_event event = sim_agenda_take(&traffic->agenda);
        if (event.at_ps > CLOCK_LIMIT_PS)
            return FAIL(STATUS_STALLED, why, "the workload has not ended after 53 simulated days");
        driver->now_ps = sim_later(driver->now_ps, event.at_ps);
        traffic_pass_time(traffic, driver->now_ps);
        act_on(driver, event);
    }
    return traffic_check(traffic, why);
}

/* ---- Probes ---- */

static status run_phase(sim_driver *driver, const sim_engine *engine, double bytes,
                        sim_phase_outcome *outcome, message *why)
{
    sim_traffic *traffic = &driver->traffic;
    if (driver->sampler)
        sampler_suspend(driver->sampler);
    TRY(traffic_check(traffic, why));
    hand_over(driver, engine);
    clear_counters(driver);
    const double busy_ps = driver_busy_ps(driver), delivered_bytes = traffic->delivered_bytes;
    traffic->stop_bytes = delivered_bytes + bytes;
    TRY(run_until_stopped(driver, why));
    driver->engine->save(driver->engine_state, driver->now_ps,
                         &(sim_backlogs){0}); /* counts pauses under way */
    outcome->busy_ps = driver_busy_ps(driver) - busy_ps;
    outcome->delivered_bytes = traffic->delivered_bytes - delivered_bytes;
    memcpy(outcome->ports, traffic->result->ports,
           (size_t)driver->setup.network->port_count * sizeof *outcome->ports);
    return traffic_check(traffic, why);
}

/* Runs the phase that begins now, and then goes back to its beginning. */
static status run_aside(sim_driver *driver, const sim_engine *engine, double bytes,
                        sim_phase_outcome *outcome, message *why)
{
    const sim_driver before = *driver;
    const sim_result result = *driver->traffic.result;
    arena_snapshot snapshot;
    if (!arena_save(driver->traffic.memory, &snapshot))
        return OUT_OF_MEMORY(why);
    const status code = run_phase(driver, engine, bytes, outcome, why);
    arena_restore(before.traffic.memory, &snapshot);
    *driver = before;
    *driver->traffic.result = result;
    return code;
}

static status run_phases(sim_driver *driver, message *why)
{
    const sim_phases *phases = driver->pass.phases;
    for (int next = 0; !driver->is_finished && (phases->probe_count == 0 || next < phases->probe_count);) {
        TRY(run_until_stopped(driver, why));
        phases_turn(driver);
        if (next < phases->probe_count && phases->probes[next].phase == driver->phase) {
            sim_probe *probe = &phases->probes[next++];
            TRY(run_aside(driver, &sim_fluid_engine, phases->phase_bytes, &probe->fluid, why));
            TRY(run_aside(driver, &sim_packet_engine, probe->fluid.delivered_bytes, &probe->packet, why));
        }
    }
    return phases->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

/* ---- A pass ---- */

static void open_fabric(sim_driver *driver)
{
    sim_traffic *traffic = &driver->traffic;
    const sim_setup *setup = traffic->setup;
    traffic->result->ports = ARENA_NEW(traffic->memory, sim_port_counters, setup->network->port_count);
    traffic->result->sending_ps = ARENA_NEW(traffic->memory, double, setup->connection_count);
    driver->connections = ARENA_NEW(traffic->memory, connection_clock, setup->connection_count);
    traffic_open(traffic);
    loads_open(driver);
    if (setup->balancing.policy == SIM_FLOWLETS || setup->balancing.policy == SIM_TENSOR_AWARE)
        driver->balancer = balancer_open(setup, traffic->memory);
    if (driver->pass.jump_error > 0)
        driver->sampler = sampler_open(driver);
    if (!traffic->memory->exhausted)
        driver->engine_state = driver->engine->load(traffic, 0, &(sim_backlogs){0});
}

status sim_drive(const sim_setup *setup, sim_pass pass, arena *memory, sim_result *result, message *why)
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
                         .pass = pass,
                         .phase = -1};
    if (driver.engine)
        open_fabric(&driver);
    driver.workload_state =
        memory->exhausted ? NULL : setup->workload->begin(setup->workload_plan, &driver, memory);
    if (!driver.workload_state)
        return OUT_OF_MEMORY(why);

    TRY(pass.phases ? run_phases(&driver, why) : run_until_stopped(&driver, why));

    result->span_ps = driver.now_ps - driver.measuring_from_ps;
    result->simulated_share = 1;
    result->packet_share = setup->engine == &sim_packet_engine;
    if (setup->workload->report && driver.is_finished)
        setup->workload->report(driver.workload_state, sim_tenant_figures(&driver, SIM_MAX_TENANTS - 1));
    result->has_tenants = driver.has_tenants;
    for (int tenant = 0; tenant < SIM_MAX_TENANTS; tenant++)
        result->tenants[tenant] = driver.tenants[tenant].measured;
    if (driver.recorder)
        recorder_end(&driver);
    if (driver.sampler)
        sampler_close(driver.sampler);
    if (driver.engine)
        loads_lay_on_ports(&driver);
    return traffic_check(&driver.traffic, why);
}
