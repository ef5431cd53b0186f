/* Several workloads on one clock. Each event's cause says whose it is, and each tenant has a measured period
 * of its own: a whole number of its laps. */
#include "simcore/runtime/state.h"

#include "common/units.h"
#include "simcore/sampling/sampler.h"

#include <math.h>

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
    own->before = own->so_far;
    own->from_ps = runtime->now_ps;
    own->first_cause = own->last_cause = runtime->cause;
    own->measured = (sim_tenant_result){0};
}

void sim_end_lap(sim_runtime *runtime)
{
    tenant_account *own = &runtime->tenants[sim_tenant(runtime)];
    own->last_cause = runtime->cause;
    own->measured.lap_count++;
    own->measured.span_ps = (double)(runtime->now_ps - own->from_ps);
    own->measured.traffic = (sim_tally){own->so_far.payload_bytes - own->before.payload_bytes,
                                        own->so_far.transfer_count - own->before.transfer_count,
                                        own->so_far.transfer_ps - own->before.transfer_ps};
}

double *sim_tenant_figures(sim_runtime *runtime, int tenant)
{
    return runtime->tenants[tenant].measured.figures;
}

/* ---- For ambient traffic ---- */

bool sim_has_fabric(const sim_runtime *runtime)
{
    return runtime->engine != NULL;
}

bool sim_is_measuring(const sim_runtime *runtime)
{
    return runtime->is_measuring;
}

bool sim_has_foreground(const sim_runtime *runtime)
{
    return runtime->foreground_count > 0;
}

void sim_await_foreground(sim_runtime *runtime, int64_t tag)
{
    tenant_account *own = &runtime->tenants[sim_tenant(runtime)];
    own->awaited_tag = tag;
    runtime->awaiting |= 1U << (unsigned)sim_tenant(runtime);
}

void tenants_note_foreground(sim_runtime *runtime, int change)
{
    runtime->foreground_count += change;
    for (; change > 0 && runtime->awaiting; runtime->awaiting &= runtime->awaiting - 1) {
        const int tenant = __builtin_ctz(runtime->awaiting);
        runtime_set_alarm(runtime, runtime->now_ps, runtime->tenants[tenant].awaited_tag,
                          cause_of(0, tenant));
    }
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
        const traffic_pair *pair = &runtime->traffic.pairs[r];
        all_bytes += postings_wire_bytes(runtime, operation, transfer, r);
        longest_ps = greater(longest_ps, (double)traffic_round_trip_ps(pair));
        for (int hop = 0; hop < pair->route->hop_count; hop++)
            least_rate =
                lesser(least_rate, runtime->setup.network->ports[pair->route->ports[hop]].bytes_per_ps);
    }
    return longest_ps + all_bytes / least_rate;
}
