#include "models/workloads/flow_list/flow_list.h"

#include <string.h>

typedef struct {
    const listed_flow *flows; /* [count] */
    sim_pattern *patterns;    /* [count] */
    int count;
    ordering order;
} flow_list;

typedef struct {
    const flow_list *list;
    const job_run *told;
    sim_runtime *runtime;
    int *waits_left; /* [count] */
    int flows_left;
} flow_list_run;

/* A tag is twice the flow's number, plus one of these. */
enum { FLOW_IS_DUE, FLOW_HAS_ENDED };

static void release_flow(const flow_list_run *run, int flow)
{
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + run->list->flows[flow].delay_ps,
                  2 * (int64_t)flow + FLOW_IS_DUE);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job *work = ((const job_run *)plan)->work;
    const flow_list *list = work->description;
    flow_list_run *run = ARENA_NEW(memory, flow_list_run, 1);
    int *waits_left = ARENA_NEW(memory, int, list->count);
    if (!run || !waits_left)
        return NULL;
    memcpy(waits_left, list->order.wait_counts, (size_t)list->count * sizeof *waits_left);
    *run = (flow_list_run){list, plan, runtime, waits_left, list->count};
    (void)job_end_iteration(plan, runtime, 0);
    for (int flow = 0; flow < list->count; flow++)
        if (waits_left[flow] == 0)
            release_flow(run, flow);
    return run;
}

static void hear(void *state, int64_t tag)
{
    flow_list_run *run = state;
    const flow_list *list = run->list;
    const int flow = (int)(tag / 2);
    if (tag % 2 == FLOW_IS_DUE) {
        const sim_operation transfer = {.pattern = &list->patterns[flow],
                                        .bytes = list->flows[flow].bytes,
                                        .window_bytes = run->told->work->window_bytes,
                                        .urgency = list->flows[flow].urgency};
        sim_post(run->runtime, transfer, 2 * (int64_t)flow + FLOW_HAS_ENDED);
        return;
    }
    for (int f = list->order.first_follower[flow]; f < list->order.first_follower[flow + 1]; f++)
        if (--run->waits_left[list->order.followers[f]] == 0)
            release_flow(run, list->order.followers[f]);
    if (--run->flows_left == 0)
        (void)job_end_iteration(run->told, run->runtime, 1);
}

status flow_list_compile(const listed_flow *flows, int count, const ordering *order, arena *memory, job *work,
                         message *why)
{
    static const sim_workload workload = {begin, hear, NULL};
    flow_list *list = ARENA_NEW(memory, flow_list, 1);
    sim_pattern *patterns = ARENA_NEW(memory, sim_pattern, count);
    sim_transfer *transfers = ARENA_NEW(memory, sim_transfer, count);
    if (!list || !patterns || !transfers)
        return OUT_OF_MEMORY(why);
    for (int flow = 0; flow < count; flow++) {
        transfers[flow] =
            (sim_transfer){.connection = work->first_connection + flow, .feeds = SIM_NO_TRANSFER, .share = 1};
        patterns[flow] = (sim_pattern){
            .transfers = &transfers[flow], .transfer_count = 1, .step_count = 1, .name = "flow"};
        work->run_bytes += flows[flow].bytes;
    }
    *list = (flow_list){flows, patterns, count, *order};
    work->workload = &workload;
    work->description = list;
    work->iterations = 1;
    return STATUS_OK;
}
