/* Private to the runtime's loop, and to the calls that a workload makes. */
#pragma once

#include "simcore/runtime/host_limits.h"
#include "simcore/sampling/review.h"
#include "simcore/sampling/sampler.h"

/* A tenant is measured over a whole number of its laps. */
typedef struct {
    sim_tally before; /* when they began */
    sim_ps from_ps;
    sim_tenant_result measured;
} tenant_account;

struct sim_runtime {
    sim_setup setup; /* the caller's, but for a network with host limits */
    sim_pass pass;
    sim_transport transport;
    postings fabric;
    pair_load *loads;
    sampler *sampler;   /* NULL if everything is simulated */
    recorder *recorder; /* NULL unless a timeline is being filled */
    host_limits limits;

    void *workload_state;
    int cause; /* of what the workload now hears */
    bool is_finished;
    bool outlasts_clock; /* by some transfer's size alone */

    bool has_tenants;
    tenant_account tenants[SIM_MAX_TENANTS];
    lap_causes lap_causes[SIM_MAX_TENANTS];
};

static inline void runtime_clear_counters(sim_runtime *runtime)
{
    for (int p = 0; p < runtime->setup.network->port_count; p++)
        runtime->transport.traffic.result->ports[p] = (sim_port_counters){0};
}
