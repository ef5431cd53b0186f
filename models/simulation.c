#include "models/simulation.h"

#include "models/fabric/paths.h"
#include "models/settings/knobs.h"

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

status simulation_run(const fabric *net, const job *work, const settings *values, const run_options *options,
                      arena *memory, simulation *run, message *why)
{
    run->told = (job_run){.work = work, .values = values, .seed = options->seed};
    sim_setup *setup = &run->setup;
    *setup = (sim_setup){.network = &net->network,
                         .rules = knobs_rules(values, net),
                         .window_bytes = work->window_bytes,
                         .workload = work->workload,
                         .workload_plan = &run->told,
                         .engine = options->engine,
                         .seed = options->seed,
                         .skip_factor = skip_factor_for(&run->told, options),
                         .no_skip = options->no_skip,
                         .no_avx2 = options->no_avx2,
                         .cancel = options->cancel};
    const route_request routes = {work->demands.items, work->demands.count,
                                  (int)settings_for_job(values, SETTING_QUEUE_PAIRS, work->name),
                                  (routing_policy)settings_general(values, SETTING_ROUTING)};
    TRY(paths_lay(net, &routes, memory, setup, why));
    TRY(lay_marking(net, values, memory, setup, why));

    const double measured_bytes = work->run_bytes * work->iterations / (work->warm_up + work->iterations);
    const bool is_sampled =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    return is_sampled
               ? sim_run_sampled(setup, options->packet_share, measured_bytes, memory, &run->result, why)
               : sim_run(setup, memory, &run->result, why);
}
