#include "models/workloads/sweep/sweep.h"

#include "models/collectives/operations.h"

typedef struct {
    const job_run *told;
    sim_runtime *runtime;
    int iteration;
} sweep_run;

enum { LAUNCHED, ENDED };

static void launch(const sweep_run *run)
{
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + job_overhead_ps(run->told), LAUNCHED);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    sweep_run *run = ARENA_NEW(memory, sweep_run, 1);
    if (run) {
        *run = (sweep_run){.told = plan, .runtime = runtime};
        launch(run);
    }
    return run;
}

static void hear(void *state, int64_t tag)
{
    sweep_run *run = state;
    const job *work = run->told->work;
    if (tag == LAUNCHED)
        sim_post(run->runtime, collective_operation(work->description, work->sweep.bytes, run->told), ENDED);
    else if (job_end_iteration(run->told, run->runtime, ++run->iteration))
        launch(run);
}

status sweep_compile(collective_kind kind, sweep_ranks who, placement placed, const fabric *net,
                     arena *memory, job *work, message *why)
{
    static const sim_workload workload = {begin, hear, NULL};
    const rank_groups all = {0, who.ranks, 1, who.ranks / who.groups};

    collective *built = ARENA_NEW(memory, collective, 1);
    job_site site;
    if (!built)
        return OUT_OF_MEMORY(why);
    TRY(job_site_open(net, placed, who.ranks, memory, work, &site, why));
    site.gpus = who.gpus;
    TRY(collective_build(&site, kind, all, built, why));
    work->uses = FRAMEWORK_COLLECTIVE;
    work->workload = &workload;
    work->description = built;
    work->sweep.name = collective_names[kind];
    work->sweep.ranks = all.size;
    work->sweep.bus_factor = collective_bus_factor(kind, all.size);
    return STATUS_OK;
}

void sweep_set_size(job *work, double bytes)
{
    const collective *built = work->description;
    work->sweep.bytes = bytes;
    work->run_bytes = bytes * built->fabric_bytes_per_byte * (work->warm_up + work->iterations);
}
