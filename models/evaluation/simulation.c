#include "models/evaluation/simulation.h"

#include "models/nccl/channels.h"
#include "models/routing/paths.h"
#include "models/workloads/together/together.h"
#include "simcore/runs/probes.h"

/* With fewer queue pairs, no step is worth sharing among threads. */
enum { LEAST_SHARED_ROUTES = 512 };

/* Flow lists hash as one list would. */
static void count_queue_pairs(const job_run *told, int *queue_pairs, uint64_t *owners)
{
    const job *work = told->work;
    const connection_purpose *next = work->purposes.items;
    for (int c = work->first_connection, count = told->library.queue_pairs; c < work->demands.count; c++) {
        for (; next < LIST_END(&work->purposes) && next->first_connection == c; next++)
            count = nccl_queue_pairs(&told->library, next->shape, next->use);
        queue_pairs[c] = count;
        if (owners && work->uses != FRAMEWORK_NONE)
            owners[c] = job_name_hash(work);
    }
}

static status lay_paths(const job_run *told, const device_settings *held, arena *memory, sim_setup *setup,
                        message *why)
{
    const job *work = told->work;
    const together *jobs = together_of(work);
    int *queue_pairs = ARENA_NEW(memory, int, work->demands.count);
    uint64_t *owners = jobs ? ARENA_NEW(memory, uint64_t, work->demands.count) : NULL;
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int m = 0; m < (jobs ? jobs->count : 1); m++) {
        const job_run own = jobs ? together_tell(told, m) : *told;
        count_queue_pairs(&own, queue_pairs, owners);
    }
    const route_request routes = {work->demands.items, queue_pairs, work->demands.count, owners, held};
    return paths_lay(told->library.net, &routes, memory, setup, why);
}

/* The kinds of the job, or of those of its members that are there, as bits. */
static unsigned kinds_in(const job_run *told)
{
    const together *jobs = together_of(told->work);
    unsigned kinds = jobs ? 0 : 1U << told->work->uses;
    for (int m = 0; jobs && m < jobs->count; m++)
        kinds |= together_has(told, m) ? 1U << jobs->members[m].uses : 0;
    return kinds;
}

status simulation_run(const fabric *net, const job *work, const device_settings *held,
                      const run_options *options, arena *memory, simulation *run, message *why)
{
    run->told = job_run_of(net, work, held->values, options->seed);
    run->told.absent = options->absent;
    run->told.tolerance = options->tolerance;
    const unsigned kinds = kinds_in(&run->told), background = 1U << FRAMEWORK_BACKGROUND;
    sim_setup *setup = &run->setup;
    *setup = (sim_setup){.network = &net->network,
                         .feedback = net->feedback,
                         .has_windows = job_has_windows(work),
                         .workload = work->workload,
                         .workload_plan = &run->told,
                         .engine = options->engine,
                         .seed = options->seed,
                         .tolerance = kinds & ~(1U << FRAMEWORK_NONE | background) ? options->tolerance : 0,
                         .window_effort = options->window_effort,
                         .plain_steps = options->plain_steps,
                         .no_avx2 = options->no_avx2,
                         .cancel = options->cancel,
                         .listener = options->listener};
    TRY(lay_paths(&run->told, held, memory, setup, why));
    TRY(devices_configure(net, held, memory, setup, why));

    const bool is_probed =
        options->engine == &sim_packet_engine && options->packet_share > 0 && options->packet_share < 1;
    run->told.packet_share = is_probed && kinds == background ? options->packet_share : 1;
    setup->team = team_start(setup->route_count >= LEAST_SHARED_ROUTES ? options->thread_count : 1);
    const status code =
        is_probed && kinds != background
            ? sim_run_probed(setup, options->packet_share * work->run_bytes, memory, &run->result, why)
            : sim_run(setup, memory, &run->result, why);
    team_stop(setup->team);
    setup->team = NULL;
    return code;
}
