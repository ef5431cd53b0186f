#include "models/workloads/data_parallel/workers.h"

typedef struct {
    int round, layer;
    bool is_forward, is_computing;
    int offered_round, offered_count; /* tensors, in the order of the backward pass */
    int *delivered;                   /* [layers] pieces that its forward pass has not used yet */
    double compute_scale;             /* in this round */
} worker_state;

struct worker_passes {
    const training_run *run;
    const gradient_cut *cut;
    worker_state *workers;
    int iteration;
};

static void begin_round(const worker_passes *passes, int number, int round)
{
    const training_run *run = passes->run;
    worker_state *own = &passes->workers[number];
    own->round = round;
    own->compute_scale = run->model->plan.compute_scale * role_of(run, number)->batch_factor *
                         training_health(&run->model->plan, run->told->seed, number, round).compute_factor;
}

/* Links change as an iteration begins, so a slow spell takes in one round's pushes and pulls. */
static void limit_links(const worker_passes *passes)
{
    const training_run *run = passes->run;
    const training_plan *plan = &run->model->plan;
    const fabric *net = run->model->sync.net;
    for (const slowdown *each = plan->slowdowns.items; each < LIST_END(&plan->slowdowns); each++)
        for (int rail = 0;
             each->link_bps > 0 && each->worker < run->worker_count && rail < net->nics_per_server; rail++)
            sim_limit_host(run->runtime, fabric_nic(net, run->model->sync.workers[each->worker], rail),
                           training_health(plan, run->told->seed, each->worker, passes->iteration).link_bps);
}

void workers_compute_if_ready(worker_passes *passes, int number)
{
    const training_run *run = passes->run;
    worker_state *own = &passes->workers[number];
    if (own->is_computing ||
        (own->is_forward && own->delivered[own->layer] < passes->cut->needed[own->layer]))
        return;
    const layer *current = &run->model->plan.layers.items[own->layer];
    const double seconds = (own->is_forward ? current->forward_s : current->backward_s) * own->compute_scale;
    own->delivered[own->layer] -= own->is_forward ? passes->cut->needed[own->layer] : 0;
    own->is_computing = true;
    sim_compute(run->runtime,
                (sim_work){own->is_forward ? "forward" : "backward", number, sim_from_seconds(seconds)},
                news_tag((news){LAYER_COMPUTED, number, 0}));
}

void workers_deliver(worker_passes *passes, int number, int layer_number)
{
    passes->workers[number].delivered[layer_number]++;
    workers_compute_if_ready(passes, number);
}

static tensor_offer end_backward_layer(worker_passes *passes, int number)
{
    const training_run *run = passes->run;
    worker_state *own = &passes->workers[number];
    tensor_offer offer = {number, -1, own->round};
    if (own->offered_count < passes->cut->tensors.count &&
        passes->cut->tensors.items[own->offered_count].layer == own->layer)
        offer.tensor = own->offered_count++;
    own->is_forward = own->layer == 0;
    own->layer -= !own->is_forward;
    if (!own->is_forward)
        return offer;
    int next = own->round + 1;
    while (!takes_part(run, number, next))
        next++;
    begin_round(passes, number, next);
    return offer;
}

static void end_forward_layer(worker_passes *passes, int number)
{
    const training_run *run = passes->run;
    worker_state *own = &passes->workers[number];
    own->is_forward = own->layer + 1 < run->model->plan.layers.count;
    own->layer += own->is_forward;
    if (own->is_forward)
        return;
    own->offered_round = own->round;
    own->offered_count = 0;
    if (own->round > passes->iteration && job_end_iteration(run->told, run->runtime, ++passes->iteration))
        limit_links(passes);
}

tensor_offer workers_end_layer(worker_passes *passes, int number)
{
    passes->workers[number].is_computing = false;
    if (!passes->workers[number].is_forward)
        return end_backward_layer(passes, number);
    end_forward_layer(passes, number);
    return (tensor_offer){.worker = number, .tensor = -1};
}

bool workers_have_offered(const worker_passes *passes, tensor_offer offer)
{
    const worker_state *own = &passes->workers[offer.worker];
    return own->offered_round == offer.round && own->offered_count > offer.tensor;
}

worker_passes *workers_start(const training_run *run, const gradient_cut *cut)
{
    const int layer_count = run->model->plan.layers.count;
    worker_passes *passes = ARENA_NEW(run->memory, worker_passes, 1);
    if (!passes)
        return NULL;
    *passes = (worker_passes){run, cut, .workers = ARENA_NEW(run->memory, worker_state, run->worker_count)};
    for (int w = 0; w < run->worker_count && !run->memory->exhausted; w++) {
        passes->workers[w] =
            (worker_state){.layer = layer_count - 1, .delivered = ARENA_NEW(run->memory, int, layer_count)};
        begin_round(passes, w, 0);
    }
    if (run->memory->exhausted)
        return NULL;
    limit_links(passes);
    for (int w = 0; w < run->worker_count; w++)
        workers_compute_if_ready(passes, w);
    return passes;
}
