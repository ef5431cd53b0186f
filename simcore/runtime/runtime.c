/* The run's loop, and the calls that a workload makes. */
#include "simcore/runtime/state.h"

#include "common/units.h"
#include "simcore/sampling/sampler.h"

#include <math.h>
#include <string.h>

/* No more lateness is made up for, so that the engine's clock stays near the workload's. */
static const sim_ps MOST_LATE_PS = 16 * PS_PER_US;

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

sim_ps sim_now_ps(const sim_runtime *runtime)
{
    return runtime->now_ps;
}

void sim_set_alarm(sim_runtime *runtime, sim_ps at_ps, int64_t tag)
{
    runtime_set_alarm(runtime, at_ps, tag, runtime->cause);
}

void sim_compute(sim_runtime *runtime, sim_work work, int64_t tag)
{
    if (runtime->recorder)
        recorder_note_compute(runtime, work);
    sim_set_alarm(runtime, sim_now_ps(runtime) + work.duration_ps, tag);
}

void sim_post(sim_runtime *runtime, sim_operation operation, int64_t tag)
{
    const sim_pattern *pattern = operation.pattern;
    if (runtime->recorder)
        tag = recorder_open_operation(runtime, &operation, tag);
    const bool is_on_fabric = pattern->transfer_count > 0 && pattern->step_count > 0;
    if (runtime->pass.dry_runs && is_on_fabric) {
        int cause = cause_operation(runtime->cause);
        const sim_ps end_ps = runtime->now_ps + dry_runs_post(runtime->pass.dry_runs, &operation, &cause);
        runtime_set_alarm(runtime, end_ps + operation.tail_ps, tag, cause_of(cause, 0));
        return;
    }
    if (!runtime->engine || !is_on_fabric) {
        sim_set_alarm(runtime, sim_now_ps(runtime) + operation.least_ps + operation.tail_ps, tag);
        return;
    }
    postings_count(runtime, &operation);
    if (runtime->sampler && operation.repeats) {
        sampler_post(runtime->sampler, operation, tag);
        return;
    }
    if (runtime->sampler && !operation.is_ambient)
        sampler_suspend(runtime->sampler); /* nothing is known of what this does to the others */
    (void)postings_add(runtime, (posting){.operation = operation,
                                          .step_count = sim_step_count(&operation),
                                          .tag = tag,
                                          .cause = runtime->cause,
                                          .earliest_end_ps = runtime->now_ps + operation.least_ps});
}

static void clear_counters(sim_runtime *runtime)
{
    memset(runtime->traffic.result->ports, 0,
           (size_t)runtime->setup.network->port_count * sizeof(sim_port_counters));
}

void sim_begin_measuring(sim_runtime *runtime)
{
    sim_result *result = runtime->traffic.result;
    if (runtime->sampler)
        sampler_begin_measuring(runtime->sampler);
    if (runtime->pass.dry_runs)
        dry_runs_begin_measuring(runtime->pass.dry_runs);
    if (runtime->engine) {
        clear_counters(runtime);
        memset(result->sending_ps, 0, (size_t)runtime->setup.connection_count * sizeof *result->sending_ps);
        loads_clear(runtime);
    }
    *result = (sim_result){
        .ports = result->ports, .sending_ps = result->sending_ps, .work_count = result->work_count};
    runtime->measuring_from_ps = runtime->now_ps;
    runtime->is_measuring = true;
    if (runtime->pass.phases)
        runtime->traffic.stop_bytes = runtime->traffic.delivered_bytes;
    if (runtime->setup.timeline && runtime->engine)
        recorder_begin(runtime);
}

void sim_finish(sim_runtime *runtime)
{
    runtime->is_finished = true;
}

/* ---- The loop ---- */

static void hand_over(sim_runtime *runtime, const sim_engine *next)
{
    sim_backlogs backlogs = {0};
    runtime->engine->save(runtime->engine_state, runtime->now_ps, &backlogs);
    if (runtime->traffic.memory->exhausted)
        return;
    host_limits_apply(runtime);
    runtime->engine = next;
    runtime->engine_state = next->load(&runtime->traffic, runtime->now_ps, &backlogs);
}

static void advance_posting(sim_runtime *runtime, int event_kind, int64_t tag)
{
    posting ended;
    if (!postings_hear(runtime, event_kind, tag, &ended))
        return;
    if (ended.is_samplers) {
        sampler_hear_posting(runtime->sampler, &ended);
        return;
    }
    if (runtime->sampler && !ended.operation.is_ambient)
        sampler_resume(runtime->sampler);
    runtime_set_alarm(runtime, sim_later(runtime->now_ps, ended.earliest_end_ps) + ended.operation.tail_ps,
                      ended.tag, ended.cause);
}

static void act_on(sim_runtime *runtime, sim_event event)
{
    switch (event.kind) {
    case TRAFFIC_MESSAGE_DONE:
        advance_posting(runtime, event.kind, balancer_end_message(runtime, event.subject));
        break;
    case EVENT_STEP_DUE:
    case EVENT_STEP_ENDED:
        advance_posting(runtime, event.kind, event.subject);
        break;
    case EVENT_PROJECTION_DUE:
        sampler_hear_alarm(runtime->sampler, event.subject, event.at_ps);
        break;
    case EVENT_PLACE_PIECES:
        balancer_place_arrivals(runtime);
        break;
    case EVENT_LOAD_REPORTED:
        balancer_hear_report(runtime, (int)event.subject);
        break;
    default:
        runtime->cause = event.kind - EVENT_TELL_WORKLOAD;
        runtime->setup.workload->hear(runtime->workload_state,
                                      event.subject < 0 ? recorder_close_operation(runtime, event.subject)
                                                        : event.subject);
    }
}

/* Until the workload has finished, or the engine has delivered the traffic's stop_bytes. */
static status run_until_stopped(sim_runtime *runtime, message *why)
{
    sim_traffic *traffic = &runtime->traffic;
    while (!runtime->is_finished) {
        if (runtime->limits_changed && !traffic->memory->exhausted)
            hand_over(runtime, runtime->engine);
        TRY(traffic_check(traffic, why));
        if (runtime->outlasts_clock)
            return FAIL(STATUS_STALLED, why,
                        "a transfer would not end within 53 simulated days, even at its links' full speed");
        sim_ps stopped_ps = SIM_NEVER;
        if (runtime->engine)
            TRY(runtime->engine->advance(runtime->engine_state, &stopped_ps, why));
        if (stopped_ps != SIM_NEVER) {
            runtime->now_ps =
                sim_later(runtime->now_ps, sim_earlier(stopped_ps, sim_agenda_next_ps(&traffic->agenda)));
            break;
        }

        TRY(traffic_check(traffic, why));
        if (sim_agenda_next_ps(&traffic->agenda) == SIM_NEVER)
            return FAIL(STATUS_STALLED, why,
                        "the workload waits for itself after %s: nothing is left to send",
                        units_rounded((double)runtime->now_ps / PS_PER_S, UNIT_TIME).text);
        const sim_event event = sim_agenda_take(&traffic->agenda);
        if (event.at_ps > CLOCK_LIMIT_PS)
            return FAIL(STATUS_STALLED, why, "the workload has not ended after 53 simulated days");
        runtime->now_ps = sim_later(runtime->now_ps, event.at_ps);
        traffic->late_ps =
            event.kind <= EVENT_STEP_ENDED ? sim_earlier(runtime->now_ps - event.at_ps, MOST_LATE_PS) : 0;
        traffic_pass_time(traffic, runtime->now_ps);
        act_on(runtime, event);
    }
    return traffic_check(traffic, why);
}

/* ---- Probes ---- */

static status run_phase(sim_runtime *runtime, const sim_engine *engine, double bytes,
                        sim_phase_outcome *outcome, message *why)
{
    sim_traffic *traffic = &runtime->traffic;
    if (runtime->sampler)
        sampler_suspend(runtime->sampler);
    TRY(traffic_check(traffic, why));
    hand_over(runtime, engine);
    clear_counters(runtime);
    const double busy_ps = runtime_busy_ps(runtime), delivered_bytes = traffic->delivered_bytes;
    traffic->stop_bytes = delivered_bytes + bytes;
    TRY(run_until_stopped(runtime, why));
    runtime->engine->save(runtime->engine_state, runtime->now_ps,
                          &(sim_backlogs){0}); /* counts pauses under way */
    outcome->busy_ps = runtime_busy_ps(runtime) - busy_ps;
    outcome->delivered_bytes = traffic->delivered_bytes - delivered_bytes;
    memcpy(outcome->ports, traffic->result->ports,
           (size_t)runtime->setup.network->port_count * sizeof *outcome->ports);
    return traffic_check(traffic, why);
}

/* Runs the phase that begins now, and then goes back to its beginning. */
static status run_aside(sim_runtime *runtime, const sim_engine *engine, double bytes,
                        sim_phase_outcome *outcome, message *why)
{
    const sim_runtime before = *runtime;
    const sim_result result = *runtime->traffic.result;
    arena_snapshot snapshot;
    if (!arena_save(runtime->traffic.memory, &snapshot))
        return OUT_OF_MEMORY(why);
    const status code = run_phase(runtime, engine, bytes, outcome, why);
    arena_restore(before.traffic.memory, &snapshot);
    *runtime = before;
    *runtime->traffic.result = result;
    return code;
}

static status run_phases(sim_runtime *runtime, message *why)
{
    const sim_phases *phases = runtime->pass.phases;
    for (int next = 0; !runtime->is_finished && (phases->probe_count == 0 || next < phases->probe_count);) {
        TRY(run_until_stopped(runtime, why));
        phases_turn(runtime);
        if (next < phases->probe_count && phases->probes[next].phase == runtime->phase) {
            sim_probe *probe = &phases->probes[next++];
            TRY(run_aside(runtime, &sim_fluid_engine, phases->phase_bytes, &probe->fluid, why));
            TRY(run_aside(runtime, &sim_packet_engine, probe->fluid.delivered_bytes, &probe->packet, why));
        }
    }
    return phases->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

/* ---- A pass ---- */

static void open_fabric(sim_runtime *runtime)
{
    sim_traffic *traffic = &runtime->traffic;
    const sim_setup *setup = traffic->setup;
    traffic->result->ports = ARENA_NEW(traffic->memory, sim_port_counters, setup->network->port_count);
    traffic->result->sending_ps = ARENA_NEW(traffic->memory, double, setup->connection_count);
    runtime->connections = ARENA_NEW(traffic->memory, connection_clock, setup->connection_count);
    traffic_open(traffic);
    loads_open(runtime);
    if (setup->balancing.policy == SIM_FLOWLETS || setup->balancing.policy == SIM_TENSOR_AWARE)
        runtime->balancer = balancer_open(setup, traffic->memory);
    if (runtime->pass.jump_error > 0)
        runtime->sampler = sampler_open(runtime);
    if (!traffic->memory->exhausted)
        runtime->engine_state = runtime->engine->load(traffic, 0, &(sim_backlogs){0});
}

status sim_drive(const sim_setup *setup, sim_pass pass, arena *memory, sim_result *result, message *why)
{
    *result = (sim_result){0};
    sim_runtime runtime = {.setup = *setup,
                           .given_network = setup->network,
                           .traffic = {.setup = &runtime.setup,
                                       .memory = memory,
                                       .result = result,
                                       .stop_bytes = INFINITY,
                                       .observe_ps = SIM_NEVER},
                           .engine = setup->engine,
                           .pass = pass,
                           .phase = -1};
    if (runtime.engine)
        open_fabric(&runtime);
    runtime.workload_state =
        memory->exhausted ? NULL : setup->workload->begin(setup->workload_plan, &runtime, memory);
    if (!runtime.workload_state)
        return OUT_OF_MEMORY(why);

    TRY(pass.phases ? run_phases(&runtime, why) : run_until_stopped(&runtime, why));

    result->span_ps = runtime.now_ps - runtime.measuring_from_ps;
    result->simulated_share = 1;
    result->packet_share = setup->engine == &sim_packet_engine;
    if (setup->workload->report && runtime.is_finished)
        setup->workload->report(runtime.workload_state, sim_tenant_figures(&runtime, SIM_MAX_TENANTS - 1));
    result->has_tenants = runtime.has_tenants;
    for (int tenant = 0; tenant < SIM_MAX_TENANTS; tenant++)
        result->tenants[tenant] = runtime.tenants[tenant].measured;
    if (runtime.recorder)
        recorder_end(&runtime);
    if (pass.dry_runs)
        dry_runs_end_one(pass.dry_runs, cause_operation(runtime.cause));
    if (runtime.sampler)
        sampler_close(runtime.sampler);
    if (runtime.engine)
        loads_lay_on_ports(&runtime);
    return traffic_check(&runtime.traffic, why);
}
