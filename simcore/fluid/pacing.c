#include "simcore/fluid/pacing.h"

#include "common/units.h"

void fluid_review_pacing(fluid_state *state, int flow_number, sim_ps now_ps)
{
    fluid_flow *flow = &state->flows[flow_number];
    const traffic_pair *pair = &state->traffic->pairs[flow_number];
    if (!flow->is_sparse && pair->sender.rate < state->sparse_rate &&
        state->ports.all[pair->route->ports[0]].free_rate >= state->least_packet_rate) {
        flow->is_sparse = true;
        flow->paced_ps = now_ps;
    }
}

/* As traffic_run_sender. What a sparse flow is allowed is whole packets. */
double fluid_run_sender(fluid_state *state, int flow_number, sim_ps from_ps, sim_ps until_ps)
{
    sim_traffic *traffic = state->traffic;
    fluid_flow *flow = &state->flows[flow_number];
    traffic_pair *pair = &traffic->pairs[flow_number];
    double bytes = 0;
    while (flow->is_sparse && flow->paced_ps <= until_ps) {
        from_ps = sim_later(from_ps, flow->paced_ps);
        (void)traffic_run_sender(traffic, pair, from_ps, from_ps);
        flow->is_sparse = pair->sender.rate < state->sparse_rate;
        const double unsent_bytes = pair->posted_bytes - pair->sender.sent_bytes - bytes;
        const double packet_bytes =
            flow->is_sparse ? lesser(sim_packet_bytes(state->network), unsent_bytes) : 0;
        flow->paced_ps = dcqcn_gap_end_ps(&pair->sender, pair->rules, from_ps, packet_bytes);
        bytes += packet_bytes;
        if (packet_bytes <= 0)
            break;
    }
    const double fluid_bytes = traffic_run_sender(traffic, pair, from_ps, until_ps);
    if (flow->is_sparse)
        return bytes;
    fluid_review_pacing(state, flow_number, until_ps);
    return bytes + fluid_bytes;
}
