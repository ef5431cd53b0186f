#include "models/evaluation/measure.h"

#include "models/workloads/together/checkpoint.h"

#include <math.h>

/* The time that a node's links to the tier above need for their bytes, each way, if evenly loaded. Hashing
 * decides which of those links a byte takes, and nothing more. */
static double balanced_time_ps(const sim_network *network, const sim_result *result)
{
    double longest_ps = 0;
    for (const sim_node *node = network->nodes; node < network->nodes + network->node_count; node++) {
        double rate = 0, up_bytes = 0, down_bytes = 0;
        for (int exit = node->first_exit; exit < node->first_exit + node->exit_count; exit++) {
            const int port = network->exits[exit];
            if (network->nodes[network->ports[port].peer].tier < node->tier)
                continue;
            rate += network->ports[port].bytes_per_ps;
            up_bytes += result->ports[port].wire_bytes;
            down_bytes += result->ports[sim_reverse(port)].wire_bytes;
        }
        if (rate > 0)
            longest_ps = greater(longest_ps, greater(up_bytes, down_bytes) / rate);
    }
    return longest_ps;
}

static bool is_hotter(const hot_link *a, const hot_link *b)
{
    return a->mean_queue_bytes != b->mean_queue_bytes ? a->mean_queue_bytes > b->mean_queue_bytes
                                                      : a->utilisation > b->utilisation;
}

static void rank_link(evaluation *outcome, hot_link link)
{
    int place = outcome->hot_link_count;
    outcome->hot_link_count += place < HOT_LINK_COUNT;
    for (; place > 0 && is_hotter(&link, &outcome->hot_links[place - 1]); place--)
        if (place < HOT_LINK_COUNT)
            outcome->hot_links[place] = outcome->hot_links[place - 1];
    if (place < HOT_LINK_COUNT)
        outcome->hot_links[place] = link;
}

/* Over the ports of these tenants, for so many iterations in the span. Returns the time of the busiest link.
 */
static double measure_ports(const sim_setup *setup, const sim_result *result, unsigned tenants,
                            double iterations, double *of, evaluation *ranking)
{
    const double ps_per_unit = (double)PS_PER_US * iterations, span_ps = greater((double)result->span_ps, 1);
    double busiest_us = 0;
    for (int p = 0; p < setup->network->port_count; p++) {
        const sim_port_counters *port = &result->ports[p];
        const double rate = setup->network->ports[p].bytes_per_ps;
        if (port->wire_bytes == 0 || !(port->tenants & tenants))
            continue;
        of[METRIC_PAUSE_TIME] += port->paused_ps / ps_per_unit;
        of[METRIC_OVERFLOW] += port->overflow_bytes / iterations;
        of[METRIC_PEAK_QUEUE] = greater(of[METRIC_PEAK_QUEUE], port->peak_queue_bytes);
        of[METRIC_MEAN_QUEUE] = greater(of[METRIC_MEAN_QUEUE], port->queue_byte_ps / span_ps);
        of[METRIC_PEAK_QUEUE_DELAY] =
            greater(of[METRIC_PEAK_QUEUE_DELAY], port->peak_queue_bytes / rate / PS_PER_US);
        of[METRIC_PEAK_OVER_KMIN] = greater(
            of[METRIC_PEAK_OVER_KMIN], port->peak_queue_bytes / greater(setup->marking[p].kmin_bytes, 1));
        busiest_us = greater(busiest_us, port->wire_bytes / rate / ps_per_unit);
        if (ranking)
            rank_link(ranking, (hot_link){p, port->wire_bytes / rate / span_ps, port->queue_byte_ps / span_ps,
                                          port->peak_queue_bytes, port->paused_ps / ps_per_unit});
    }
    of[METRIC_SKIP_FACTOR] = result->simulated_share > 0 ? 1 / result->simulated_share : 1;
    of[METRIC_PAUSE_ERROR] = result->pause_error_ps / ps_per_unit;
    of[METRIC_PACKET_SHARE] = result->packet_share;
    of[METRIC_COMPUTE_TIME] = of[METRIC_EXPOSED_OVERHEAD_TIME] = of[METRIC_SHORT_FLOW_TAIL] = NAN;
    of[METRIC_EXPOSED_NVLINK_TIME] = of[METRIC_EXPOSED_FABRIC_TIME] = NAN;
    return busiest_us;
}

static void measure(const sim_setup *setup, const sim_result *result, double iterations, evaluation *outcome)
{
    const double ps_per_unit = (double)PS_PER_US * iterations, span_ps = greater((double)result->span_ps, 1);
    double *of = outcome->measured.of;
    const double busiest_us = measure_ports(setup, result, ~0U, iterations, of, outcome);
    of[METRIC_ITERATION_TIME] = (double)result->span_ps / ps_per_unit;
    of[METRIC_BANDWIDTH_BOUND] = balanced_time_ps(setup->network, result) / ps_per_unit;
    of[METRIC_COLLISION_TIME] = round(greater(busiest_us - of[METRIC_BANDWIDTH_BOUND], 0) * 1e3) / 1e3;
    of[METRIC_MEAN_FCT] = result->transfer_ps / greater(result->transfer_count, 1) / PS_PER_US;
    of[METRIC_FABRIC_BYTES] = result->payload_bytes / iterations;
    of[METRIC_TIME_ERROR] = result->span_error_ps / span_ps;
    of[METRIC_ENGINE_GAP] = result->engine_gap_ps / span_ps;
    outcome->work_count = result->work_count;
    outcome->span_ps = result->span_ps;
}

static status ideal_time_us(sim_setup setup, job_run told, double *time_us, message *why)
{
    sim_result result = {0};
    arena memory = {0};
    setup.workload_plan = &told;
    setup.engine = NULL;
    const status code = sim_run(&setup, &memory, &result, why);
    arena_release(&memory);
    *time_us = (double)result.span_ps / PS_PER_US / told.work->iterations;
    return code;
}

/* Each part of an iteration is what it shrinks by when that part costs nothing: the fabric, NVLink,
 * the host. */
static status split_iteration(const sim_setup *setup, job_run told, metrics *measured, message *why)
{
    double no_fabric_us, no_links_us, *of = measured->of;
    told.instant_fabric = true;
    TRY(ideal_time_us(*setup, told, &no_fabric_us, why));
    told.instant_nvlink = true;
    TRY(ideal_time_us(*setup, told, &no_links_us, why));
    told.instant_host = true;
    TRY(ideal_time_us(*setup, told, &of[METRIC_COMPUTE_TIME], why));
    of[METRIC_EXPOSED_OVERHEAD_TIME] = no_links_us - of[METRIC_COMPUTE_TIME];
    of[METRIC_EXPOSED_NVLINK_TIME] = no_fabric_us - no_links_us;
    of[METRIC_EXPOSED_FABRIC_TIME] = of[METRIC_ITERATION_TIME] - no_fabric_us;
    of[METRIC_BANDWIDTH_BOUND] = greater(of[METRIC_BANDWIDTH_BOUND], of[METRIC_COMPUTE_TIME]);
    return STATUS_OK;
}

/* ---- Jobs together ---- */

static void take_background(const double *figures, member_outcome *outcome)
{
    double *of = outcome->measured.of;
    of[METRIC_MEAN_FCT] = of[METRIC_ITERATION_TIME];
    of[METRIC_FABRIC_BYTES] = figures[FIGURE_MEAN_BYTES];
    of[METRIC_TIME_ERROR] = figures[FIGURE_MEAN_ERROR_PS] / figures[FIGURE_MEAN_PS];
    of[METRIC_SHORT_FLOW_TAIL] = figures[FIGURE_SHORT_TAIL];
    of[METRIC_ENGINE_GAP] = 0;
    for (int k = 0; k < SIZE_CLASSES; k++)
        outcome->by_size[k] = (size_class_outcome){figures[FIGURE_COUNTS + k], figures[FIGURE_MEDIANS + k],
                                                   figures[FIGURE_TAILS + k]};
}

/* Its queues and pauses are those of the ports that it uses, whoever causes them. The time of background
 * traffic is a flow's, and that of a checkpoint its writing. */
static status measure_member(const simulation *run, int number, member_outcome *outcome, message *why)
{
    const job_run told = together_tell(&run->told, number);
    const sim_tenant_result *own = &run->result.tenants[number];
    const framework kind = told.work->uses;
    const double span_ps = greater(own->span_ps, 1), lap_ps = kind == FRAMEWORK_BACKGROUND
                                                                  ? own->figures[FIGURE_MEAN_PS]
                                                                  : span_ps / own->lap_count;
    const double time_ps = kind == FRAMEWORK_CHECKPOINT
                               ? own->figures[FIGURE_WRITE_PS] + own->engine_gap_ps / own->lap_count
                               : lap_ps;
    double *of = outcome->measured.of;
    (void)measure_ports(&run->setup, &run->result, 1U << number,
                        kind == FRAMEWORK_NONE ? 1 : (double)run->result.span_ps / lap_ps, of, NULL);
    of[METRIC_ITERATION_TIME] = time_ps / PS_PER_US;
    of[METRIC_MEAN_FCT] = own->traffic.transfer_ps / greater(own->traffic.transfer_count, 1) / PS_PER_US;
    of[METRIC_FABRIC_BYTES] = own->traffic.payload_bytes / own->lap_count;
    of[METRIC_TIME_ERROR] = own->span_error_ps / own->lap_count / time_ps;
    of[METRIC_ENGINE_GAP] = own->engine_gap_ps / own->lap_count / time_ps;
    if (kind == FRAMEWORK_BACKGROUND)
        take_background(own->figures, outcome);
    sim_setup alone = run->setup;
    alone.workload = told.work->workload;
    if (job_repeats(told.work) && kind != FRAMEWORK_CHECKPOINT)
        TRY(split_iteration(&alone, told, &outcome->measured, why));
    of[METRIC_BANDWIDTH_BOUND] = of[METRIC_COLLISION_TIME] = NAN;
    return STATUS_OK;
}

/* The whole's iteration is the weighted mean of the training jobs'. Without those it is a checkpoint's period
 * or the flow lists' span, and else a background flow's time. */
static double iterations_together(const simulation *run, const evaluation *outcome)
{
    const together *jobs = together_of(run->told.work);
    double times_us[2] = {0}, weights[2] = {0};
    bool has_others = false;
    for (int m = 0; m < jobs->count; m++) {
        const job *member = &jobs->members[m];
        const bool is_background = member->uses == FRAMEWORK_BACKGROUND,
                   is_other = member->uses == FRAMEWORK_NONE || member->uses == FRAMEWORK_CHECKPOINT;
        has_others |= is_other && together_has(&run->told, m);
        if (!is_other && together_has(&run->told, m)) {
            times_us[is_background] +=
                member->weight * outcome->members[m].measured.of[METRIC_ITERATION_TIME];
            weights[is_background] += member->weight;
        }
    }
    const int used = weights[0] == 0;
    return used && has_others ? 1
                              : (double)run->result.span_ps / PS_PER_US / (times_us[used] / weights[used]);
}

static status measure_together(const simulation *run, evaluation *outcome, message *why)
{
    outcome->member_count = together_of(run->told.work)->count;
    for (int m = 0; m < outcome->member_count; m++)
        if (together_has(&run->told, m))
            TRY(measure_member(run, m, &outcome->members[m], why));
    measure(&run->setup, &run->result, iterations_together(run, outcome), outcome);
    double *tail = &outcome->measured.of[METRIC_SHORT_FLOW_TAIL];
    for (int m = 0; m < outcome->member_count; m++)
        if (together_has(&run->told, m))
            *tail = fmax(*tail, outcome->members[m].measured.of[METRIC_SHORT_FLOW_TAIL]);
    return STATUS_OK;
}

status simulation_measure(const simulation *run, evaluation *outcome, message *why)
{
    if (together_of(run->told.work))
        return measure_together(run, outcome, why);
    measure(&run->setup, &run->result, run->told.work->iterations, outcome);
    return run->told.work->uses == FRAMEWORK_NONE
               ? STATUS_OK
               : split_iteration(&run->setup, run->told, &outcome->measured, why);
}
