#include "models/workloads/recorded/graph.h"

#include "models/collectives/operations.h"
#include "models/workloads/recorded/script.h"

#include <string.h>

typedef struct {
    const task_graph *graph;
    const job_run *told;
    sim_runtime *runtime;
    int *waits_left; /* [count] */
    int tasks_left, iteration;
} graph_run;

/* A tag is twice the task's number, plus one of these. */
enum { TASK_IS_LAUNCHED, TASK_HAS_ENDED };

static void start_task(const graph_run *run, int number)
{
    const graph_task *task = &run->graph->tasks[number];
    const int64_t tag = 2 * (int64_t)number + (task->runs ? TASK_IS_LAUNCHED : TASK_HAS_ENDED);
    if (task->compute_s > 0)
        sim_compute(run->runtime, (sim_work){"compute", task->worker, sim_from_seconds(task->compute_s)},
                    tag);
    else
        sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + (task->runs ? job_overhead_ps(run->told) : 0),
                      tag);
}

static void start_iteration(graph_run *run)
{
    const task_graph *graph = run->graph;
    memcpy(run->waits_left, graph->order.wait_counts, (size_t)graph->count * sizeof *run->waits_left);
    run->tasks_left = graph->count;
    for (int number = 0; number < graph->count; number++)
        if (run->waits_left[number] == 0)
            start_task(run, number);
}

static void hear(void *state, int64_t tag)
{
    graph_run *run = state;
    const ordering *order = &run->graph->order;
    const int number = (int)(tag / 2);
    if (tag % 2 == TASK_IS_LAUNCHED) {
        const graph_task *task = &run->graph->tasks[number];
        sim_post(run->runtime, collective_operation(task->runs, greater(task->bytes, 1), run->told),
                 tag + TASK_HAS_ENDED);
        return;
    }
    for (int f = order->first_follower[number]; f < order->first_follower[number + 1]; f++)
        if (--run->waits_left[order->followers[f]] == 0)
            start_task(run, order->followers[f]);
    if (--run->tasks_left == 0 && job_end_iteration(run->told, run->runtime, ++run->iteration))
        start_iteration(run);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const task_graph *graph = ((const job_run *)plan)->work->description;
    graph_run *run = ARENA_NEW(memory, graph_run, 1);
    int *waits_left = ARENA_NEW(memory, int, graph->count);
    if (!run || !waits_left)
        return NULL;
    *run = (graph_run){graph, plan, runtime, .waits_left = waits_left};
    start_iteration(run);
    return run;
}

status graph_compile(const task_graph *graph, int gpus, const fabric *net, job *work, message *why)
{
    static const sim_workload workload = {begin, hear, NULL};
    const int iterations = work->warm_up + work->iterations;
    double compute_s = 0;
    for (const graph_task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        compute_s += iterations * task->compute_s;
        work->run_bytes += task->runs ? iterations * task->bytes * task->runs->fabric_bytes_per_byte : 0;
    }
    work->uses = FRAMEWORK_SCRIPT;
    work->workload = &workload;
    work->description = graph;
    return script_check_size(work, compute_s, work->run_bytes / gpus, gpus, net, why);
}
