/* From a run's counters to its metrics. */
#include "models/simulation.h"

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

static void measure(const sim_setup *setup, const sim_result *result, int iterations, evaluation *outcome)
{
    const double ps_per_unit = (double)PS_PER_US * iterations, span_ps = greater((double)result->span_ps, 1);
    double *of = outcome->measured.of, busiest_us = 0;
    for (int p = 0; p < setup->network->port_count; p++) {
        const sim_port_counters *port = &result->ports[p];
        const double rate = setup->network->ports[p].bytes_per_ps;
        if (port->wire_bytes == 0)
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
        rank_link(outcome, (hot_link){p, port->wire_bytes / rate / span_ps, port->queue_byte_ps / span_ps,
                                      port->peak_queue_bytes, port->paused_ps / ps_per_unit});
    }
    of[METRIC_ITERATION_TIME] = (double)result->span_ps / ps_per_unit;
    of[METRIC_BANDWIDTH_BOUND] = balanced_time_ps(setup->network, result) / ps_per_unit;
    of[METRIC_COLLISION_TIME] = round(greater(busiest_us - of[METRIC_BANDWIDTH_BOUND], 0) * 1e3) / 1e3;
    of[METRIC_MEAN_FCT] = result->transfer_ps / greater(result->transfer_count, 1) / PS_PER_US;
    of[METRIC_FABRIC_BYTES] = result->payload_bytes / iterations;
    of[METRIC_SKIP_FACTOR] = result->simulated_share > 0 ? 1 / result->simulated_share : 1;
    of[METRIC_TIME_ERROR] = result->span_error_ps / span_ps;
    of[METRIC_PAUSE_ERROR] = result->pause_error_ps / ps_per_unit;
    of[METRIC_ENGINE_GAP] = result->engine_gap_ps / span_ps;
    of[METRIC_PACKET_SHARE] = result->packet_share;
    of[METRIC_COMPUTE_TIME] = of[METRIC_EXPOSED_OVERHEAD_TIME] = NAN;
    of[METRIC_EXPOSED_NVLINK_TIME] = of[METRIC_EXPOSED_FABRIC_TIME] = NAN;
    outcome->work_count = result->work_count;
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

status simulation_measure(const simulation *run, evaluation *outcome, message *why)
{
    measure(&run->setup, &run->result, run->told.work->iterations, outcome);
    return run->told.work->uses == FRAMEWORK_NONE
               ? STATUS_OK
               : split_iteration(&run->setup, run->told, &outcome->measured, why);
}
