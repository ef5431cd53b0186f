#include "models/collectives/operations.h"

#include "models/nccl/algorithms.h"
#include "models/nccl/channels.h"

#include <math.h>

/* Under NVLS a chunk crosses NVLink to be reduced and to be broadcast. Its other copies are local. */
enum { NVLS_STAGES = 2 };

static const double MOST_STEPS = 1e5;

/* With one rank in a server there is no NVLink, and the channels that limit it are the NIC's. */
static nccl_plan as_told(nccl_plan plan, nccl_shape shape, const job_run *told)
{
    if (told->instant_host)
        plan.base_s = plan.nvlink_hop_s = plan.network_hop_s = 0;
    if (shape.local_ranks > 1 ? told->instant_nvlink : told->instant_fabric)
        plan.bytes_per_s = INFINITY;
    return plan;
}

static double nvlink_s(double bytes, const job_run *told)
{
    return told->instant_nvlink ? 0 : 8 * bytes / told->library.net->nvlink_bps;
}

static sim_operation send_operation(const collective *chosen, double bytes, const job_run *told)
{
    const nccl_plan plan = as_told(nccl_plan_send(&told->library), chosen->shape, told);
    const double hop_s = chosen->patterns->transfer_count > 0 ? plan.network_hop_s : plan.nvlink_hop_s;
    return (sim_operation){.pattern = chosen->patterns,
                           .bytes = bytes,
                           .window_bytes =
                               chosen->sharing_ranks *
                               nccl_send_window_bytes(&told->library, chosen->shape, chosen->kind),
                           .least_ps = sim_from_seconds(nvlink_s(bytes * chosen->nvlink_share, told)),
                           .tail_ps = sim_from_seconds(plan.base_s + hop_s)};
}

/* Chunks grow beyond NCCL's only where their number would be absurd. */
static double count_rounds(const nccl_plan *plan, double bytes, int steps_each)
{
    return lesser(ceil(bytes / plan->round_bytes), ceil(MOST_STEPS / steps_each));
}

/* Of the steps that are under way together, one crosses the fabric and the others a GPU each. */
static void pace_ring(const collective *ring, const nccl_plan *plan, double bytes, sim_operation *operation)
{
    const sim_pattern *pattern = operation->pattern;
    const double copy_s = bytes / plan->bytes_per_s / pattern->step_count;
    const double gap_s = copy_s + (pattern->lead > 0 ? plan->nvlink_hop_s : 0);
    const double crossings = (1.0 + pattern->lead) * ring->shape.servers / ring->shape.ranks;
    operation->step_gap_ps = sim_from_seconds(gap_s);
    operation->relay_ps = sim_from_seconds(pattern->lead * gap_s);
    operation->step_delay_ps = sim_from_seconds(crossings * plan->network_hop_s);
}

/* Once rounds follow each other, one chunk's latency passes while the next is copied, and is paid once. */
static void pace_looping_ring(const collective *ring, const nccl_plan *plan, double bytes,
                              sim_operation *operation)
{
    const double rounds = count_rounds(plan, bytes, ring->looping_ring.step_count);
    const sim_ps copy_ps = sim_from_seconds(bytes / plan->bytes_per_s);
    operation->pattern = &ring->looping_ring;
    operation->bytes /= rounds;
    operation->extra_rounds = (int)rounds - 1;
    operation->step_gap_ps = copy_ps / sim_step_count(operation);
    operation->tail_ps += operation->least_ps - copy_ps;
    operation->least_ps = copy_ps;
}

/* A tree streams a round of chunks at a time. The last must also pass every stage inside its servers, each of
 * which stores a chunk before it forwards it, unless flags mark what has arrived. */
static void pace_tree(const collective *tree, const nccl_plan *plan, double bytes, const job_run *told,
                      sim_operation *operation)
{
    const double rounds = count_rounds(plan, bytes, 1), gap_s = bytes / rounds / plan->bytes_per_s;
    const nccl_hops hops = nccl_hops_of(plan->algorithm, tree->kind, tree->shape);
    const double inside_s =
        plan->algorithm == NCCL_NVLS_TREE
            ? NVLS_STAGES * nvlink_s(bytes / rounds, told)
            : gap_s * (plan->protocol == NCCL_SIMPLE ? hops.nvlink / 2.0 : hops.nvlink > 0);
    operation->bytes /= rounds;
    operation->extra_rounds = (int)rounds - 1;
    operation->step_gap_ps = sim_from_seconds(gap_s);
    operation->step_delay_ps = sim_from_seconds(plan->network_hop_s);
    operation->least_ps = sim_from_seconds((rounds - 1) * gap_s + hops.network * plan->network_hop_s);
    operation->tail_ps += sim_from_seconds(hops.nvlink * plan->nvlink_hop_s + inside_s);
}

static sim_operation chosen_operation(const collective *chosen, double bytes, const job_run *told)
{
    const nccl_plan plan =
        as_told(nccl_choose(&told->library, chosen->kind, chosen->shape, bytes), chosen->shape, told);
    const nccl_hops hops = nccl_hops_of(plan.algorithm, chosen->kind, chosen->shape);
    sim_operation operation = {.pattern = &chosen->patterns[plan.algorithm],
                               .bytes = bytes,
                               .flag_share = plan.wire_factor - 1,
                               .window_bytes = plan.window_bytes,
                               .least_ps = sim_from_seconds(hops.nvlink * plan.nvlink_hop_s +
                                                            hops.network * plan.network_hop_s +
                                                            bytes / plan.bytes_per_s),
                               .tail_ps = sim_from_seconds(plan.base_s)};
    if (chosen->shape.servers > 1 && plan.algorithm == NCCL_RING && bytes > plan.round_bytes)
        pace_looping_ring(chosen, &plan, bytes, &operation);
    else if (chosen->shape.servers > 1 && plan.algorithm == NCCL_RING)
        pace_ring(chosen, &plan, bytes, &operation);
    else if (chosen->shape.servers > 1)
        pace_tree(chosen, &plan, bytes, told, &operation);
    return operation;
}

/* A channel's queue pairs share its window. */
sim_operation collective_operation(const collective *chosen, double bytes, const job_run *told)
{
    if (!collective_has_peers(chosen))
        return (sim_operation){.pattern = chosen->patterns};
    sim_operation operation =
        (collective_is_sends(chosen->kind) ? send_operation : chosen_operation)(chosen, bytes, told);
    operation.window_bytes = told->work->window_bytes > 0
                                 ? told->work->window_bytes
                                 : greater(operation.window_bytes / told->library.queue_pairs,
                                           sim_packet_bytes(&told->library.net->network));
    operation.repeats = true;
    return operation;
}
