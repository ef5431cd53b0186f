/* Senders that are too slow to be a fluid. A packet leaves at the start of its gap, and no increase ends that
 * gap sooner. So senders that were cut together come back one by one, where fluids would collide again. */
#include "simcore/fluid/state.h"

#include "common/units.h"

void fluid_review_pacing(fluid_engine *engine, int flow_number, sim_ps now_ps)
{
    fluid_flow *flow = &engine->flows[flow_number];
    const traffic_pair *pair = &engine->traffic->pairs[flow_number];
    if (!flow->is_sparse && pair->sender.rate < engine->sparse_rate &&
        engine->ports[pair->route->ports[0]].free_rate >= engine->least_packet_rate) {
        flow->is_sparse = true;
        flow->paced_ps = now_ps;
    }
}

/* As traffic_run_sender. What a sparse flow is allowed is whole packets. */
double fluid_run_sender(fluid_engine *engine, int flow_number, sim_ps from_ps, sim_ps until_ps)
{
    sim_traffic *traffic = engine->traffic;
    fluid_flow *flow = &engine->flows[flow_number];
    traffic_pair *pair = &traffic->pairs[flow_number];
    double bytes = 0;
    while (flow->is_sparse && flow->paced_ps <= until_ps) {
        from_ps = sim_later(from_ps, flow->paced_ps);
        (void)traffic_run_sender(traffic, pair, from_ps, from_ps);
        flow->is_sparse = pair->sender.rate < engine->sparse_rate;
        const double unsent_bytes = pair->posted_bytes - pair->sender.sent_bytes - bytes;
        const double packet_bytes =
            flow->is_sparse ? lesser(sim_packet_bytes(engine->network), unsent_bytes) : 0;
        flow->paced_ps = dcqcn_gap_end_ps(&pair->sender, pair->rules, from_ps, packet_bytes);
        bytes += packet_bytes;
        if (packet_bytes <= 0)
            break;
    }
    const double fluid_bytes = traffic_run_sender(traffic, pair, from_ps, until_ps);
    if (flow->is_sparse)
        return bytes;
    fluid_review_pacing(engine, flow_number, until_ps);
    return bytes + fluid_bytes;
}
