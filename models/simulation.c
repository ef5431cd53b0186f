#include "models/simulation.h"

#include "models/fabric/paths.h"
#include "models/settings/knobs.h"

#include <math.h>

static dcqcn_marking in_whole_cells(dcqcn_marking marking, double cell_bytes)
{
    const double kmin_bytes = ceil(marking.kmin_bytes / cell_bytes) * cell_bytes;
    return (dcqcn_marking){kmin_bytes,
                           greater(ceil(marking.kmax_bytes / cell_bytes) * cell_bytes, kmin_bytes + 1),
                           marking.pmax};
}

static status lay_marking(const fabric *net, const settings *values, arena *memory, sim_setup *setup,
                          message *why)
{
    dcqcn_marking by_class[FABRIC_MAX_PORT_CLASSES] = {{0}};
    dcqcn_marking *marking = ARENA_NEW(memory, dcqcn_marking, net->network.port_count);
    if (!marking)
        return OUT_OF_MEMORY(why);
    for (int c = 0; c < net->class_count; c++)
        by_class[c] = in_whole_cells(knobs_marking(values, net, net->classes[c]), net->cell_bytes);
    for (int p = 0; p < net->network.port_count; p++)
        marking[p] = by_class[net->port_classes[p]];
    setup->marking = marking;
    return STATUS_OK;
}

static status lay_paths(const job_run *told, arena *memory, sim_setup *setup, message *why)
{
    const job *work = told->work;
    const connection_purpose *next = work->purposes.items;
    int *queue_pairs = ARENA_NEW(memory, int, work->demands.count);
    if (!queue_pairs)
        return OUT_OF_MEMORY(why);
    for (int c = 0, count = told->library.queue_pairs; c < work->demands.count; c++) {
        for (; next < LIST_END(&work->purposes) && next->first_connection == c; next++)
            count = nccl_queue_pairs(&told->library, next->shape, next->use);
        queue_pairs[c] = count;
    }
    const route_request routes = {work->demands.items, queue_pairs, work->demands.count,
                                  (routing_policy)settings_general(told->values, SETTING_ROUTING)};
    return paths_lay(told->library.net, &routes, memory, setup, why);
}

status simulation_run(const fabric *net, const job *work, const settings *values, const run_options *options,
                      arena *memory, simulation *run, message *why)
{
    run->told = job_run_of(net, work, values, options->seed);
    sim_setup *setup = &run->setup;
    *setup = (sim_setup){.network = &net->network,
                         .rules = knobs_rules(values, net),
                         .feedback = net->feedback,
                         .has_windows = work->window_bytes > 0 || job_uses_nccl(work),
                         .workload = work->workload,
                         .workload_plan = &run->told,
                         .engine = options->engine,
                         .seed = options->seed,
                         .tolerance = work->uses == FRAMEWORK_NONE ? 0 : options->tolerance,
                         .window_effort = options->window_effort,
                         .plain_steps = options->plain_steps,
                         .no_avx2 = options->no_avx2,
                         .cancel = options->cancel};
    TRY(lay_paths(&run->told, memory, setup, why));
    TRY(lay_marking(net, values, memory, setup, why));

    const bool is_probed =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    return is_probed
               ? sim_run_probed(setup, options->packet_share * work->run_bytes, memory, &run->result, why)
               : sim_run(setup, memory, &run->result, why);
}
