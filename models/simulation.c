#include "models/simulation.h"

#include "models/fabric/paths.h"

static status lay_paths(const job_run *told, const device_settings *held, arena *memory, sim_setup *setup,
                        message *why)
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
    const route_request routes = {work->demands.items, queue_pairs, work->demands.count, held};
    return paths_lay(told->library.net, &routes, memory, setup, why);
}

status simulation_run(const fabric *net, const job *work, const device_settings *held,
                      const run_options *options, arena *memory, simulation *run, message *why)
{
    run->told = job_run_of(net, work, held->values, options->seed);
    sim_setup *setup = &run->setup;
    *setup = (sim_setup){.network = &net->network,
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
    TRY(lay_paths(&run->told, held, memory, setup, why));
    TRY(devices_configure(net, held, memory, setup, why));

    const bool is_probed =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    return is_probed
               ? sim_run_probed(setup, options->packet_share * work->run_bytes, memory, &run->result, why)
               : sim_run(setup, memory, &run->result, why);
}
