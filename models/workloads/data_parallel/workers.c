/* Each worker's passes. It starts with a backward pass, and waits only for the pieces of the layer ahead. */
#include "models/workloads/data_parallel/run.h"

static void begin_round(const training_run *run, int number, int round)
{
    worker_state *own = &run->workers[number];
    own->round = round;
    own->compute_scale = run->model->plan.compute_scale * role_of(run, number)->batch_factor *
                         training_health(&run->model->plan, run->told->seed, number, round).compute_factor;
}

/* Links change as an iteration begins, so a slow spell takes in one round's pushes and pulls. */
static void limit_links(const training_run *run)
{
    const training_plan *plan = &run->model->plan;
    const fabric *net = run->model->sync.net;
    for (const slowdown *each = plan->slowdowns.items; each < LIST_END(&plan->slowdowns); each++)
        for (int rail = 0;
             each->link_bps > 0 && each->worker < run->worker_count && rail < net->nics_per_server; rail++)
            sim_limit_host(run->runtime, fabric_nic(net, run->model->sync.workers[each->worker], rail),
                           training_health(plan, run->told->seed, each->worker, run->iteration).link_bps);
}

static void compute_if_ready(const training_run *run, int number)
{
    worker_state *own = &run->workers[number];
    if (own->is_computing || (own->is_forward && own->delivered[own->layer] < run->needed[own->layer]))
        return;
    const layer *current = &run->model->plan.layers.items[own->layer];
    const double seconds = (own->is_forward ? current->forward_s : current->backward_s) * own->compute_scale;
    own->delivered[own->layer] -= own->is_forward ? run->needed[own->layer] : 0;
    own->is_computing = true;
    sim_compute(run->runtime,
                (sim_work){own->is_forward ? "forward" : "backward", number, sim_from_seconds(seconds)},
                news_tag((news){LAYER_COMPUTED, number, 0}));
}

void workers_deliver(training_run *run, int number, int layer_number)
{
    run->workers[number].delivered[layer_number]++;
    compute_if_ready(run, number);
}

static void end_backward_layer(training_run *run, int number)
{
    worker_state *own = &run->workers[number];
    if (own->offered_count < run->tensors.count && run->tensors.items[own->offered_count].layer == own->layer)
        pieces_offer(run, number, own->offered_count++);
    own->is_forward = own->layer == 0;
    own->layer -= !own->is_forward;
    if (!own->is_forward)
        return;
    int next = own->round + 1;
    while (!takes_part(run, number, next))
        next++;
    begin_round(run, number, next);
}

static void end_forward_layer(training_run *run, int number)
{
    worker_state *own = &run->workers[number];
    own->is_forward = own->layer + 1 < run->model->plan.layers.count;
    own->layer += own->is_forward;
    if (own->is_forward)
        return;
    own->offered_round = own->round;
    own->offered_count = 0;
    if (own->round > run->iteration && job_end_iteration(run->told, run->runtime, ++run->iteration))
        limit_links(run);
}

static void hear(void *state, int64_t tag)
{
    training_run *run = state;
    const news heard = news_of(tag);
    if (heard.what == LAYER_COMPUTED) {
        run->workers[heard.worker].is_computing = false;
        (run->workers[heard.worker].is_forward ? end_forward_layer : end_backward_layer)(run, heard.worker);
        pieces_start(run);
        compute_if_ready(run, heard.worker);
    } else {
        pieces_hear(run, heard);
        pieces_start(run);
    }
}

static bool make_workers(training_run *run)
{
    const training *model = run->model;
    const bool are_alike =
        model->sync.kind == SYNC_RING && model->plan.slowdowns.count == 0 && !model->sync.roles;
    run->worker_count = are_alike ? 1 : model->plan.sync.worker_count;
    run->workers = ARENA_NEW(run->memory, worker_state, run->worker_count);
    for (int w = 0; w < run->worker_count && !run->memory->exhausted; w++) {
        run->workers[w] = (worker_state){.layer = model->plan.layers.count - 1,
                                         .delivered = ARENA_NEW(run->memory, int, model->plan.layers.count)};
        begin_round(run, w, 0);
    }
    if (run->order == ORDER_STAGGERED && !run->memory->exhausted)
        turns_deal(run);
    return !run->memory->exhausted;
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job_run *told = plan;
    const training *model = told->work->description;
    training_run *run = ARENA_NEW(memory, training_run, 1);
    if (!run)
        return NULL;
    *run = (training_run){
        .model = model,
        .told = told,
        .runtime = runtime,
        .memory = memory,
        .order = model->sync.kind == SYNC_RING
                     ? ORDER_ALL_AT_ONCE
                     : (server_order)settings_for_job(told->values, SETTING_ORDER, told->work->name),
        .inbound = ARENA_NEW(memory, service, model->sync.parameter_server_count),
        .outbound = ARENA_NEW(memory, service, model->sync.parameter_server_count)};
    if (!LIST_PUSH(memory, &run->pieces, (piece){0}) || !tensors_cut(run) || !make_workers(run))
        return NULL;
    limit_links(run);
    for (int w = 0; w < run->worker_count; w++)
        compute_if_ready(run, w);
    return run;
}

const sim_workload training_workload = {begin, hear, NULL};
