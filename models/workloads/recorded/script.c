#include "models/workloads/recorded/script.h"

#include "models/collectives/operations.h"
#include "simcore/agenda.h"

static const double MAX_RUN_COMPUTE_S = 1e6, MAX_RUN_BYTES_PER_GPU = 5e12;
enum { MAX_PATTERNS = 64 };

typedef struct {
    const script *listed;
    const collective **collectives; /* [steps] NULL for none */
} compiled_script;

typedef struct {
    const compiled_script *model;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    int iteration, step;
    bool is_busy;
    sim_agenda background; /* steps that wait for their turn */
    bool background_is_busy;
    int posted_count, ended_count;
} script_run;

/* A tag is a step times HAPPENINGS, plus one of these. */
typedef enum { COMPUTED, LAUNCHED, ENDED, USABLE, HAPPENINGS } happening;

static void wait_for(const script_run *run, sim_ps duration_ps, int step, happening what)
{
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + duration_ps, (int64_t)step * HAPPENINGS + what);
}

static void go_on(script_run *run)
{
    const script *listed = run->model->listed;
    if (!run->background_is_busy && run->background.heap.count > 0) {
        run->background_is_busy = true;
        wait_for(run, job_overhead_ps(run->told), (int)sim_agenda_take(&run->background).subject, LAUNCHED);
    }
    if (!run->is_busy && run->step == listed->steps.count) {
        if (run->ended_count < run->posted_count ||
            !job_end_iteration(run->told, run->runtime, ++run->iteration))
            return;
        run->step = run->posted_count = run->ended_count = 0;
    }
    if (!run->is_busy && run->ended_count >= listed->steps.items[run->step].awaited_count) {
        run->is_busy = true;
        sim_compute(run->runtime,
                    (sim_work){"compute", 0, sim_from_seconds(listed->steps.items[run->step].compute_s)},
                    (int64_t)run->step * HAPPENINGS + COMPUTED);
    }
}

static void end_step(script_run *run)
{
    run->is_busy = false;
    run->step++;
}

static void hear(void *state, int64_t tag)
{
    script_run *run = state;
    const int number = (int)(tag / HAPPENINGS);
    const script_step *step = &run->model->listed->steps.items[number];
    const collective *chosen = run->model->collectives[number];
    switch ((happening)(tag % HAPPENINGS)) {
    case COMPUTED:
        run->posted_count += step->is_in_background;
        if (step->is_in_background)
            sim_agenda_add(&run->background, run->memory, 0, 0, number);
        if (chosen && !step->is_in_background)
            wait_for(run, job_overhead_ps(run->told), number, LAUNCHED);
        else
            end_step(run);
        break;
    case LAUNCHED: {
        sim_operation operation = collective_operation(chosen, step->bytes, run->told);
        operation.urgency = step->is_in_background ? SIM_URGENCIES - 1 : 0;
        sim_post(run->runtime, operation, (int64_t)number * HAPPENINGS + ENDED);
        break;
    }
    case ENDED:
        run->background_is_busy &= !step->is_in_background;
        wait_for(run, sim_from_seconds(step->after_s), number, USABLE);
        break;
    default:
        run->ended_count += step->is_in_background;
        if (!step->is_in_background)
            end_step(run);
    }
    go_on(run);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    script_run *run = ARENA_NEW(memory, script_run, 1);
    if (run) {
        *run = (script_run){.model = ((const job_run *)plan)->work->description,
                            .told = plan,
                            .runtime = runtime,
                            .memory = memory};
        go_on(run);
    }
    return run;
}

/* ---- Compiling ---- */

typedef struct {
    job_site site;
    int gpus, count;
    script_step keys[MAX_PATTERNS];
    collective *built; /* [MAX_PATTERNS] */
} pattern_store;

static collective_kind traffic_of(collective_kind kind)
{
    return kind == REDUCE_SCATTER ? ALL_GATHER : kind;
}

static status collective_for(pattern_store *store, const script_step *step, const collective **found,
                             message *why)
{
    int index = 0;
    while (index < store->count &&
           (traffic_of(store->keys[index].kind) != traffic_of(step->kind) ||
            store->keys[index].stride != step->stride || store->keys[index].size != step->size))
        index++;
    *found = &store->built[index];
    if (index < store->count)
        return STATUS_OK;
    if (index == MAX_PATTERNS)
        return BAD_INPUT(why, "the workload has more than %d pairs of collective and group", MAX_PATTERNS);
    if (store->gpus % ((int64_t)step->stride * step->size) != 0)
        return BAD_INPUT(why,
                         "groups of %d ranks, %d apart, do not fit %d GPUs; set gpus to a multiple of %lld",
                         step->size, step->stride, store->gpus, (long long)step->stride * step->size);
    store->keys[store->count++] = *step;
    return collective_build(&store->site, step->kind, (rank_groups){0, store->gpus, step->stride, step->size},
                            &store->built[index], why);
}

status script_check_size(const job *work, double compute_s, double gpu_bytes, int gpus, const fabric *net,
                         message *why)
{
    if (compute_s > MAX_RUN_COMPUTE_S || gpu_bytes > MAX_RUN_BYTES_PER_GPU)
        return BAD_INPUT(
            why, "a run would compute for %.3g s and move %s for each GPU; the limits are %g s and %s",
            compute_s, units_rounded(gpu_bytes, UNIT_BYTES).text, MAX_RUN_COMPUTE_S,
            units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    if (work->run_bytes == 0)
        return BAD_INPUT(
            why,
            "on %d GPUs, %d to a server, none of its collectives leaves a server, so it never uses the fabric",
            gpus, net->gpus_per_server);
    return STATUS_OK;
}

status script_compile(const script *listed, placement placed, const fabric *net, arena *memory, job *work,
                      message *why)
{
    static const sim_workload workload = {begin, hear, NULL};
    const int iterations = work->warm_up + work->iterations;
    compiled_script *model = ARENA_NEW(memory, compiled_script, 1);
    const collective **collectives = ARENA_NEW(memory, const collective *, listed->steps.count);
    pattern_store store = {.gpus = listed->gpus, .built = ARENA_NEW(memory, collective, MAX_PATTERNS)};
    if (!model || !collectives || !store.built)
        return OUT_OF_MEMORY(why);
    TRY(job_site_open(net, placed, listed->gpus, memory, work, &store.site, why));
    double compute_s = 0, gpu_bytes = 0;
    for (int s = 0; s < listed->steps.count; s++) {
        const script_step *step = &listed->steps.items[s];
        compute_s += iterations * (step->compute_s + step->after_s);
        if (step->bytes == 0)
            continue;
        TRY(collective_for(&store, step, &collectives[s], why));
        const double bytes = iterations * step->bytes * collectives[s]->fabric_bytes_per_byte;
        work->run_bytes += bytes;
        gpu_bytes += iterations * step->bytes;
    }
    TRY(script_check_size(work, compute_s, gpu_bytes, listed->gpus, net, why));
    *model = (compiled_script){listed, collectives};
    work->uses = FRAMEWORK_SCRIPT;
    work->workload = &workload;
    work->description = model;
    return STATUS_OK;
}
