#include "models/workloads/together/checkpoint.h"

#include <math.h>

/* Each NIC writes so much at a time, so that a long checkpoint can be sampled. */
static const double WRITE_BYTES = 16e6, MOST_WRITES = 1e5;

typedef struct {
    sim_operation write;
    sim_ps period_ps;
} checkpoint;

typedef struct {
    const checkpoint *model;
    const job_run *told;
    sim_runtime *runtime;
    int iteration;
    sim_ps from_ps;    /* of the latest */
    double writing_ps; /* of the measured ones */
    int measured_count;
} checkpoint_run;

enum { IS_DUE, IS_WRITTEN };

/* An iteration runs from the start of one to that of the next, which waits for it if it is late. */
static void hear(void *state, int64_t tag)
{
    checkpoint_run *run = state;
    const sim_ps now_ps = sim_now_ps(run->runtime);
    if (tag == IS_WRITTEN) {
        run->writing_ps += sim_is_measuring(run->runtime) ? (double)(now_ps - run->from_ps) : 0;
        run->measured_count += sim_is_measuring(run->runtime);
        sim_set_alarm(run->runtime, sim_later(now_ps, run->from_ps + run->model->period_ps), IS_DUE);
    } else if (job_end_iteration(run->told, run->runtime, run->iteration++)) {
        run->from_ps = now_ps;
        sim_post(run->runtime, run->model->write, IS_WRITTEN);
    }
}

static void report(void *state, double *figures)
{
    const checkpoint_run *run = state;
    figures[FIGURE_WRITE_PS] = run->writing_ps / run->measured_count;
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    checkpoint_run *run = ARENA_NEW(memory, checkpoint_run, 1);
    if (run) {
        *run = (checkpoint_run){((const job_run *)plan)->work->description, plan, .runtime = runtime};
        sim_set_alarm(runtime, sim_now_ps(runtime), IS_DUE);
    }
    return run;
}

status checkpoint_compile(const fabric *writers, double bytes, double period_s, arena *memory, job *work,
                          message *why)
{
    static const sim_workload workload = {begin, hear, report};
    const fabric *storage = work->servers;
    const job_site site = {.net = storage, .memory = memory, .work = work};
    const double rounds = lesser(ceil(bytes / writers->host_count / WRITE_BYTES), MOST_WRITES);
    checkpoint *model = ARENA_NEW(memory, checkpoint, 1);
    sim_pattern *pattern = ARENA_NEW(memory, sim_pattern, 1);
    transfer_list transfers = {0};
    if (!model || !pattern)
        return OUT_OF_MEMORY(why);
    for (int h = 0; h < writers->host_count; h++)
        TRY(job_site_connect(&site, writers->hosts[h], storage->hosts[h % storage->host_count],
                             (sim_transfer){.feeds = SIM_NO_TRANSFER, .share = 1.0 / writers->host_count},
                             &transfers, why));
    *pattern = (sim_pattern){.transfers = transfers.items,
                             .transfer_count = transfers.count,
                             .step_count = 1,
                             .name = "checkpoint"};
    *model = (checkpoint){{.pattern = pattern,
                           .bytes = bytes / rounds,
                           .extra_rounds = (int)rounds - 1,
                           .window_bytes = work->window_bytes,
                           .repeats = true},
                          sim_from_seconds(period_s)};
    work->uses = FRAMEWORK_CHECKPOINT;
    work->workload = &workload;
    work->description = model;
    work->iterations = 1;
    work->run_bytes = bytes;
    return STATUS_OK;
}
