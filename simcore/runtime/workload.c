#include "simcore/runtime/workload.h"

#include "common/units.h"
#include "simcore/runtime/state.h"

#include <math.h>
#include <string.h>

sim_ps sim_now_ps(const sim_runtime *runtime)
{
    return runtime->transport.now_ps;
}

void sim_set_alarm(sim_runtime *runtime, sim_ps at_ps, int64_t tag)
{
    transport_tell_workload(&runtime->transport, at_ps, tag, runtime->cause);
}

void sim_compute(sim_runtime *runtime, sim_work work, int64_t tag)
{
    if (runtime->recorder)
        recorder_note_compute(runtime->recorder, work);
    sim_set_alarm(runtime, sim_now_ps(runtime) + work.duration_ps, tag);
}

void sim_post(sim_runtime *runtime, sim_operation operation, int64_t tag)
{
    const sim_pattern *pattern = operation.pattern;
    if (runtime->recorder)
        tag = recorder_open_operation(runtime->recorder, &operation, tag);
    const bool is_on_fabric = pattern->transfer_count > 0 && pattern->step_count > 0;
    if (runtime->pass.dry_runs && is_on_fabric) {
        int cause = cause_operation(runtime->cause);
        const sim_ps end_ps =
            runtime->transport.now_ps + dry_runs_post(runtime->pass.dry_runs, &operation, &cause);
        transport_tell_workload(&runtime->transport, end_ps + operation.tail_ps, tag, cause_of(cause, 0));
        return;
    }
    if (!runtime->transport.engine || !is_on_fabric) {
        sim_set_alarm(runtime, sim_now_ps(runtime) + operation.least_ps + operation.tail_ps, tag);
        return;
    }
    runtime->outlasts_clock |=
        !loads_count(runtime->loads, &runtime->transport, &operation, sim_tenant(runtime));
    if (runtime->sampler && operation.repeats) {
        sampler_post(runtime->sampler, operation, tag, runtime->cause);
        return;
    }
    if (runtime->sampler && !operation.is_ambient)
        sampler_suspend(runtime->sampler); /* nothing is known of what this does to the others */
    (void)postings_add(&runtime->fabric,
                       (posting){.operation = operation,
                                 .step_count = sim_step_count(&operation),
                                 .tag = tag,
                                 .cause = runtime->cause,
                                 .earliest_end_ps = runtime->transport.now_ps + operation.least_ps});
}

void sim_begin_measuring(sim_runtime *runtime)
{
    sim_result *result = runtime->transport.traffic.result;
    if (runtime->sampler)
        sampler_begin_measuring(runtime->sampler);
    if (runtime->pass.dry_runs)
        dry_runs_begin_measuring(runtime->pass.dry_runs);
    if (runtime->transport.engine) {
        runtime_clear_counters(runtime);
        memset(result->sending_ps, 0, (size_t)runtime->setup.connection_count * sizeof *result->sending_ps);
        loads_clear(runtime->loads, &runtime->setup);
    }
    *result = (sim_result){
        .ports = result->ports, .sending_ps = result->sending_ps, .work_count = result->work_count};
    runtime->transport.measuring_from_ps = runtime->transport.now_ps;
    runtime->transport.is_measuring = true;
    if (runtime->pass.phases)
        runtime->transport.traffic.stop_bytes = runtime->transport.traffic.delivered_bytes;
    if (runtime->setup.timeline && runtime->transport.engine)
        runtime->recorder = recorder_begin(&runtime->transport);
    if (runtime->sampler)
        sampler_record(runtime->sampler, runtime->recorder);
}

void sim_limit_host(sim_runtime *runtime, int host, double speed_bps)
{
    if (runtime->transport.engine && !runtime->transport.traffic.memory->exhausted)
        host_limits_set(&runtime->limits, host, speed_bps, runtime->transport.traffic.memory);
}

void sim_finish(sim_runtime *runtime)
{
    runtime->is_finished = true;
}

/* ---- For tenants. Each event's cause says whose it is. ---- */

int sim_tenant(const sim_runtime *runtime)
{
    return cause_tenant(runtime->cause);
}

int sim_act_for(sim_runtime *runtime, int tenant)
{
    const int earlier = runtime->cause;
    runtime->cause = cause_of(0, tenant);
    runtime->has_tenants = true;
    return earlier;
}

void sim_resume_tenant(sim_runtime *runtime, int earlier)
{
    runtime->cause = earlier;
}

void sim_begin_laps(sim_runtime *runtime)
{
    tenant_account *own = &runtime->tenants[sim_tenant(runtime)];
    own->before = runtime->transport.tallies[sim_tenant(runtime)];
    own->from_ps = runtime->transport.now_ps;
    runtime->lap_causes[sim_tenant(runtime)] = (lap_causes){runtime->cause, runtime->cause};
    own->measured = (sim_tenant_result){0};
}

void sim_end_lap(sim_runtime *runtime)
{
    tenant_account *own = &runtime->tenants[sim_tenant(runtime)];
    const sim_tally *so_far = &runtime->transport.tallies[sim_tenant(runtime)];
    runtime->lap_causes[sim_tenant(runtime)].last_cause = runtime->cause;
    own->measured.lap_count++;
    own->measured.span_ps = (double)(runtime->transport.now_ps - own->from_ps);
    own->measured.traffic = (sim_tally){so_far->payload_bytes - own->before.payload_bytes,
                                        so_far->transfer_count - own->before.transfer_count,
                                        so_far->transfer_ps - own->before.transfer_ps};
}

double *sim_tenant_figures(sim_runtime *runtime, int tenant)
{
    return runtime->tenants[tenant].measured.figures;
}

/* ---- For ambient traffic ---- */

bool sim_has_fabric(const sim_runtime *runtime)
{
    return runtime->transport.engine != NULL;
}

bool sim_is_measuring(const sim_runtime *runtime)
{
    return runtime->transport.is_measuring;
}

bool sim_has_foreground(const sim_runtime *runtime)
{
    return runtime->fabric.foreground_count > 0;
}

void sim_await_foreground(sim_runtime *runtime, int64_t tag)
{
    postings_await_foreground(&runtime->fabric, sim_tenant(runtime), tag);
}

void sim_hold_on_fabric(sim_runtime *runtime, bool holds)
{
    if (runtime->sampler)
        (holds ? sampler_suspend : sampler_resume)(runtime->sampler);
}

double sim_unloaded_ps(const sim_runtime *runtime, const sim_operation *operation)
{
    double longest_ps = 0, all_bytes = 0, least_rate = INFINITY;
    FOR_EACH_ROUTE (&runtime->setup, operation->pattern, transfer, r) {
        const traffic_pair *pair = &runtime->transport.traffic.pairs[r];
        all_bytes += loads_wire_bytes(&runtime->setup, operation, transfer, r);
        longest_ps = greater(longest_ps, (double)traffic_round_trip_ps(pair));
        for (int hop = 0; hop < pair->route->hop_count; hop++)
            least_rate =
                lesser(least_rate, runtime->setup.network->ports[pair->route->ports[hop]].bytes_per_ps);
    }
    return longest_ps + all_bytes / least_rate;
}
