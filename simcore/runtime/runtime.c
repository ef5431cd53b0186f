#include "simcore/runtime/runtime.h"

#include "common/units.h"
#include "simcore/fluid/engine.h"
#include "simcore/packet/engine.h"
#include "simcore/runtime/state.h"
#include "simcore/runtime/workload.h"

#include <math.h>
#include <string.h>

/* No more lateness is made up for, so that the engine's clock stays near the workload's. */
static const sim_ps MOST_LATE_PS = 16 * (sim_ps)PS_PER_US;

/* ---- The loop ---- */

static void hand_over(sim_runtime *runtime, const sim_engine *next)
{
    sim_backlogs backlogs = {0};
    runtime->transport.engine->save(runtime->transport.engine_state, runtime->transport.now_ps, &backlogs);
    if (runtime->transport.traffic.memory->exhausted)
        return;
    host_limits_apply(&runtime->limits);
    if (runtime->limits.limited)
        runtime->setup.network = runtime->limits.limited;
    runtime->transport.engine = next;
    runtime->transport.engine_state =
        next->load(&runtime->transport.traffic, runtime->transport.now_ps, &backlogs);
}

static void advance_posting(sim_runtime *runtime, int event_kind, int64_t tag)
{
    posting ended;
    if (!postings_hear(&runtime->fabric, event_kind, tag, &ended))
        return;
    if (ended.is_samplers) {
        sampler_hear_posting(runtime->sampler, &ended);
        return;
    }
    if (runtime->sampler && !ended.operation.is_ambient)
        sampler_resume(runtime->sampler);
    transport_tell_workload(&runtime->transport,
                            sim_later(runtime->transport.now_ps, ended.earliest_end_ps) +
                                ended.operation.tail_ps,
                            ended.tag, ended.cause);
}

static void act_on(sim_runtime *runtime, sim_event event)
{
    switch (event.kind) {
    case TRAFFIC_MESSAGE_DONE:
        advance_posting(runtime, event.kind, balancer_end_message(runtime->fabric.paths, event.subject));
        break;
    case EVENT_STEP_DUE:
    case EVENT_STEP_ENDED:
        advance_posting(runtime, event.kind, event.subject);
        break;
    case EVENT_PROJECTION_DUE:
        sampler_hear_alarm(runtime->sampler, event.subject, event.at_ps);
        break;
    case EVENT_PLACE_PIECES:
        balancer_place_arrivals(runtime->fabric.paths);
        break;
    case EVENT_LOAD_REPORTED:
        balancer_hear_report(runtime->fabric.paths, (int)event.subject);
        break;
    default:
        runtime->cause = event.kind - EVENT_TELL_WORKLOAD;
        runtime->setup.workload->hear(
            runtime->workload_state,
            event.subject < 0 ? recorder_close_operation(runtime->recorder, event.subject) : event.subject);
    }
}

static bool is_of_step(int event_kind)
{
    return event_kind == TRAFFIC_MESSAGE_DONE || event_kind == EVENT_STEP_DUE ||
           event_kind == EVENT_STEP_ENDED;
}

/* Until the workload has finished, or the engine has delivered the traffic's stop_bytes. */
static status run_until_stopped(sim_runtime *runtime, message *why)
{
    sim_traffic *traffic = &runtime->transport.traffic;
    while (!runtime->is_finished) {
        if (runtime->limits.is_changed && !traffic->memory->exhausted)
            hand_over(runtime, runtime->transport.engine);
        TRY(traffic_check(traffic, why));
        if (runtime->outlasts_clock)
            return FAIL(STATUS_STALLED, why,
                        "a transfer would not end within 53 simulated days, even at its links' full speed");
        sim_ps stopped_ps = SIM_NEVER;
        if (runtime->transport.engine)
            TRY(runtime->transport.engine->advance(runtime->transport.engine_state, &stopped_ps, why));
        if (stopped_ps != SIM_NEVER) {
            runtime->transport.now_ps = sim_later(
                runtime->transport.now_ps, sim_earlier(stopped_ps, sim_agenda_next_ps(&traffic->agenda)));
            break;
        }

        TRY(traffic_check(traffic, why));
        if (sim_agenda_next_ps(&traffic->agenda) == SIM_NEVER)
            return FAIL(STATUS_STALLED, why,
                        "the workload waits for itself after %s: nothing is left to send",
                        units_rounded((double)runtime->transport.now_ps / PS_PER_S, UNIT_TIME).text);
        const sim_event event = sim_agenda_take(&traffic->agenda);
        if (event.at_ps > CLOCK_LIMIT_PS)
            return FAIL(STATUS_STALLED, why, "the workload has not ended after 53 simulated days");
        runtime->transport.now_ps = sim_later(runtime->transport.now_ps, event.at_ps);
        traffic->late_ps =
            is_of_step(event.kind) ? sim_earlier(runtime->transport.now_ps - event.at_ps, MOST_LATE_PS) : 0;
        traffic_pass_time(traffic, runtime->transport.now_ps);
        act_on(runtime, event);
    }
    return traffic_check(traffic, why);
}

/* ---- Probes ---- */

static status run_phase(sim_runtime *runtime, const sim_engine *engine, double bytes,
                        sim_phase_outcome *outcome, message *why)
{
    sim_traffic *traffic = &runtime->transport.traffic;
    if (runtime->sampler)
        sampler_suspend(runtime->sampler);
    TRY(traffic_check(traffic, why));
    hand_over(runtime, engine);
    runtime_clear_counters(runtime);
    const double busy_ps = postings_busy_ps(&runtime->fabric), delivered_bytes = traffic->delivered_bytes;
    traffic->stop_bytes = delivered_bytes + bytes;
    TRY(run_until_stopped(runtime, why));
    runtime->transport.engine->save(runtime->transport.engine_state, runtime->transport.now_ps,
                                    &(sim_backlogs){0}); /* counts pauses under way */
    outcome->busy_ps = postings_busy_ps(&runtime->fabric) - busy_ps;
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
    const sim_result result = *runtime->transport.traffic.result;
    arena_snapshot snapshot;
    if (!arena_save(runtime->transport.traffic.memory, &snapshot))
        return OUT_OF_MEMORY(why);
    const status code = run_phase(runtime, engine, bytes, outcome, why);
    arena_restore(before.transport.traffic.memory, &snapshot);
    *runtime = before;
    *runtime->transport.traffic.result = result;
    return code;
}

static status run_phases(sim_runtime *runtime, message *why)
{
    sim_phases *phases = runtime->pass.phases;
    sim_traffic *traffic = &runtime->transport.traffic;
    for (int phase = 0, next = 0;
         !runtime->is_finished && (phases->probe_count == 0 || next < phases->probe_count); phase++) {
        TRY(run_until_stopped(runtime, why));
        traffic->stop_bytes = traffic->delivered_bytes + phases->phase_bytes;
        if (phases->probe_count == 0) {
            phases_turn(phases, traffic, runtime->transport.now_ps, postings_busy_ps(&runtime->fabric),
                        runtime->is_finished);
        } else if (phases->probes[next].phase == phase) {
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
    sim_traffic *traffic = &runtime->transport.traffic;
    const sim_setup *setup = traffic->setup;
    traffic->result->ports = ARENA_NEW(traffic->memory, sim_port_counters, setup->network->port_count);
    traffic->result->sending_ps = ARENA_NEW(traffic->memory, double, setup->connection_count);
    traffic_open(traffic);
    runtime->loads = loads_open(setup, traffic->memory);
    const bool pairs_move =
        setup->balancing.policy == SIM_FLOWLETS || setup->balancing.policy == SIM_TENSOR_AWARE;
    postings_open(&runtime->fabric, &runtime->transport,
                  pairs_move ? balancer_open(&runtime->transport, runtime->loads) : NULL);
    if (runtime->pass.jump_error > 0)
        runtime->sampler = sampler_open(&runtime->fabric, &runtime->pass);
    if (!traffic->memory->exhausted)
        runtime->transport.engine_state = runtime->transport.engine->load(traffic, 0, &(sim_backlogs){0});
}

status sim_drive(const sim_setup *setup, sim_pass pass, arena *memory, sim_result *result, message *why)
{
    *result = (sim_result){0};
    sim_runtime runtime = {.setup = *setup,
                           .pass = pass,
                           .transport.traffic = {.setup = &runtime.setup,
                                                 .memory = memory,
                                                 .result = result,
                                                 .stop_bytes = INFINITY,
                                                 .observe_ps = SIM_NEVER},
                           .transport.engine = setup->engine,
                           .limits.given = setup->network};
    if (runtime.transport.engine)
        open_fabric(&runtime);
    runtime.workload_state =
        memory->exhausted ? NULL : setup->workload->begin(setup->workload_plan, &runtime, memory);
    if (!runtime.workload_state)
        return OUT_OF_MEMORY(why);

    TRY(pass.phases ? run_phases(&runtime, why) : run_until_stopped(&runtime, why));

    result->span_ps = runtime.transport.now_ps - runtime.transport.measuring_from_ps;
    result->simulated_share = 1;
    result->packet_share = setup->engine == &sim_packet_engine;
    if (setup->workload->report && runtime.is_finished)
        setup->workload->report(runtime.workload_state, sim_tenant_figures(&runtime, SIM_MAX_TENANTS - 1));
    result->has_tenants = runtime.has_tenants;
    for (int tenant = 0; tenant < SIM_MAX_TENANTS; tenant++)
        result->tenants[tenant] = runtime.tenants[tenant].measured;
    if (runtime.recorder)
        recorder_end(runtime.recorder);
    if (pass.dry_runs)
        dry_runs_end_one(pass.dry_runs, cause_operation(runtime.cause));
    if (runtime.sampler)
        review_pass(runtime.sampler, runtime.has_tenants ? runtime.lap_causes : NULL, runtime.cause);
    if (runtime.transport.engine)
        loads_lay_on_ports(runtime.loads, &runtime.transport.traffic, runtime.has_tenants);
    return traffic_check(&runtime.transport.traffic, why);
}
