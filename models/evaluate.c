#include "models/evaluate.h"

#include "common/random.h"
#include "models/settings/knobs.h"

#include <math.h>
#include <string.h>

enum { HASHING_PURPOSE = 0xEC3F };

/* ---- Setting up ---- */

static status lay_routes(const fabric *net, const job *work, int pairs, arena *memory, sim_setup *setup,
                         message *why)
{

    const size_t route_count = (size_t)work->demands.count * (size_t)pairs;
    sim_route *routes = route_count <= INT32_MAX ? ARENA_NEW(memory, sim_route, route_count) : NULL;
    sim_connection *connections = ARENA_NEW(memory, sim_connection, work->demands.count);
    if (!routes || !connections)
        return OUT_OF_MEMORY(why);

    random_stream headers = random_open(setup->seed, HASHING_PURPOSE);
    for (int r = 0; r < (int)route_count; r++) {
        int found[SIM_MAX_HOPS];
        const int hop_count =
            routing_find(net, &work->demands.items[r / pairs], random_bits(&headers), found);
        int *ports = ARENA_NEW(memory, int, hop_count);
        if (!ports)
            return OUT_OF_MEMORY(why);
        memcpy(ports, found, (size_t)hop_count * sizeof *ports);
        routes[r] = (sim_route){ports, hop_count, 1.0 / pairs};
        connections[r / pairs] = (sim_connection){r - r % pairs, pairs};
    }
    setup->route_count = (int)route_count;
    setup->routes = routes;
    setup->connections = connections;
    return STATUS_OK;
}

static status lay_marking(const fabric *net, const settings *values, arena *memory, sim_setup *setup,
                          message *why)
{
    dcqcn_marking by_class[FABRIC_MAX_PORT_CLASSES] = {{0}};
    dcqcn_marking *marking = ARENA_NEW(memory, dcqcn_marking, net->network.port_count);
    if (!marking)
        return OUT_OF_MEMORY(why);
    for (int c = 0; c < net->class_count; c++)
        by_class[c] = knobs_marking(values, net, net->classes[c]);
    for (int p = 0; p < net->network.port_count; p++)
        marking[p] = by_class[net->port_classes[p]];
    setup->marking = marking;
    return STATUS_OK;
}

/* ---- Measuring ---- */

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
    of[METRIC_OVERFLOW] = result->overflow_bytes / iterations;
    of[METRIC_FABRIC_BYTES] = result->payload_bytes / iterations;
    of[METRIC_SKIP_FACTOR] = setup->skip_factor;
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

/* A job skips so much that about this effort is left, which takes a second or a few. */
static const double SIMULATED_EFFORT_BYTES = 8.5e12;

enum { CAREFUL_DIVISOR = 4 };

int evaluate_skip_factor(const job *work, const settings *values)
{
    const double pairs = settings_for_job(values, SETTING_QUEUE_PAIRS, work->name);
    return (int)clamped(work->effort_bytes * pairs / SIMULATED_EFFORT_BYTES, 1, MAX_SKIP_FACTOR);
}

static int skip_factor_for(const job_run *told, const run_options *options)
{
    const bool is_all_on_packets =
        options->engine == &sim_packet_engine && !(options->packet_share > 0 && options->packet_share < 1);
    if (options->no_skip || options->skip_factor > 0 || is_all_on_packets)
        return options->no_skip ? 1 : (int)greater(options->skip_factor, 1);
    const int usual = evaluate_skip_factor(told->work, told->values);
    return options->is_careful ? (usual + CAREFUL_DIVISOR - 1) / CAREFUL_DIVISOR : usual;
}

static status evaluate_in(arena *memory, const scenario *model, const job_run *told,
                          const run_options *options, evaluation *outcome, message *why)
{
    sim_setup setup = {.network = &model->net.network,
                       .rules = knobs_rules(told->values, &model->net),
                       .window_bytes = told->work->window_bytes,
                       .workload = told->work->workload,
                       .workload_plan = told,
                       .engine = options->engine,
                       .seed = options->seed,
                       .no_skip = options->no_skip,
                       .no_avx2 = options->no_avx2,
                       .cancel = options->cancel};
    const int pairs = (int)settings_for_job(told->values, SETTING_QUEUE_PAIRS, told->work->name);
    TRY(lay_routes(&model->net, told->work, pairs, memory, &setup, why));
    setup.skip_factor = skip_factor_for(told, options);
    TRY(lay_marking(&model->net, told->values, memory, &setup, why));

    sim_result result;
    const double measured_bytes =
        told->work->run_bytes * told->work->iterations / (told->work->warm_up + told->work->iterations);
    const bool is_sampled =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    TRY(is_sampled ? sim_run_sampled(&setup, options->packet_share, measured_bytes, memory, &result, why)
                   : sim_run(&setup, memory, &result, why));
    measure(&setup, &result, told->work->iterations, outcome);
    return told->work->uses == FRAMEWORK_NONE ? STATUS_OK
                                              : split_iteration(&setup, *told, &outcome->measured, why);
}

status evaluate_job(const scenario *model, const job *work, const settings *values,
                    const run_options *options, evaluation *outcome, message *why)
{
    arena memory = {0};
    *outcome = (evaluation){0};
    const status code =
        evaluate_in(&memory, model, &(job_run){.work = work, .values = values}, options, outcome, why);
    arena_release(&memory);
    return code;
}
