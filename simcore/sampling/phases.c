#include "simcore/sampling/phases.h"

#include "common/units.h"

static double congestion_so_far(const sim_traffic *traffic)
{
    const sim_network *network = traffic->setup->network;
    double congestion = 0;
    for (int p = 0; p < network->port_count; p++) {
        const sim_port_counters *counters = &traffic->result->ports[p];
        congestion += counters->queue_byte_ps + counters->paused_ps * network->ports[p].headroom_bytes;
    }
    return congestion;
}

void phases_turn(sim_phases *phases, const sim_traffic *traffic, sim_ps now_ps, double busy_ps, bool is_over)
{
    const sim_phase before = phases->totals, totals = {now_ps, traffic->delivered_bytes, busy_ps,
                                                       .congestion = congestion_so_far(traffic)};
    phases->totals = totals;
    if (phases->listed.count > 0)
        phases->listed.items[phases->listed.count - 1] =
            (sim_phase){before.from_ps, totals.delivered_bytes - before.delivered_bytes,
                        totals.busy_ps - before.busy_ps, .congestion = totals.congestion - before.congestion};
    if (!is_over)
        (void)LIST_PUSH(phases->memory, &phases->listed, (sim_phase){.from_ps = now_ps});
}

void phases_weigh(sim_phases *phases, sim_ps from_ps, sim_ps until_ps, double weight)
{
    sim_phase *listed = phases->listed.items;
    const int count = phases->listed.count;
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
