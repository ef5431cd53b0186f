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
                         .tolerance = work->uses == FRAMEWORK_NONE ? 0 : options->tolerance,
                         .window_effort = options->window_effort,
                         .plain_steps = options->plain_steps,
                         .no_avx2 = options->no_avx2,
                         .cancel = options->cancel};
    const route_request routes = {work->demands.items, work->demands.count,
                                  (int)settings_for_job(values, SETTING_QUEUE_PAIRS, work->name),
                                  (routing_policy)settings_general(values, SETTING_ROUTING)};
    TRY(paths_lay(net, &routes, memory, setup, why));
    TRY(lay_marking(net, values, memory, setup, why));

    const bool is_probed =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    return is_probed
               ? sim_run_probed(setup, options->packet_share * work->run_bytes, memory, &run->result, why)
               : sim_run(setup, memory, &run->result, why);
}
