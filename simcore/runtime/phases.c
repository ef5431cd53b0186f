/* The list of a pass's phases, from which those for the packet engine are chosen. */
#include "simcore/runtime/state.h"

#include "common/units.h"

static double congestion_so_far(const sim_runtime *runtime)
{
    const sim_network *network = runtime->setup.network;
    double congestion = 0;
    for (int p = 0; p < network->port_count; p++) {
        const sim_port_counters *counters = &runtime->traffic.result->ports[p];
        congestion += counters->queue_byte_ps + counters->paused_ps * network->ports[p].headroom_bytes;
    }
    return congestion;
}

void phases_turn(sim_runtime *runtime)
{
    sim_phases *phases = runtime->pass.phases;
    runtime->phase++;
    runtime->traffic.stop_bytes = runtime->traffic.delivered_bytes + phases->phase_bytes;
    if (phases->probe_count > 0)
        return;
    const sim_phase before = runtime->totals;
    runtime->totals = (sim_phase){runtime->now_ps, runtime->traffic.delivered_bytes, runtime_busy_ps(runtime),
                                  .congestion = congestion_so_far(runtime)};
    if (phases->listed.count > 0)
        LIST_END(&phases->listed)
    [-1] = (sim_phase){before.from_ps, runtime->totals.delivered_bytes - before.delivered_bytes,
                       runtime->totals.busy_ps - before.busy_ps,
                       .congestion = runtime->totals.congestion - before.congestion};
    if (!runtime->is_finished)
        (void)LIST_PUSH(phases->memory, &phases->listed, (sim_phase){.from_ps = runtime->now_ps});
}

void phases_weigh(sim_runtime *runtime, sim_ps from_ps, sim_ps until_ps, double weight)
{
    sim_phase *listed = runtime->pass.phases->listed.items;
    const int count = runtime->pass.phases->listed.count;
    int first = 0;
    for (int end = count; end - first > 1;) {
        const int middle = (first + end) / 2;
        *(listed[middle].from_ps <= from_ps ? &first : &end) = middle;
    }
    for (int k = first; k < count && listed[k].from_ps < until_ps; k++) {
        const sim_ps end_ps = k + 1 < count ? sim_earlier(listed[k + 1].from_ps, until_ps) : until_ps;
        listed[k].decisive_ps += weight * (double)(end_ps - sim_later(listed[k].from_ps, from_ps));
    }
}
