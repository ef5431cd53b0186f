#include "models/workloads/data_parallel/training.h"

#include "common/units.h"
#include "models/workloads/data_parallel/pieces.h"

/* The fluid engine counts a queue pair's bytes exactly up to 2^44, and one may carry a gradient twice. */
static const double MAX_RUN_GRADIENT_BYTES = 5e12;

typedef struct {
    training_run run;
    gradient_cut cut;
    worker_passes *passes;
    piece_flow *flow;
} training_state;

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job_run *told = plan;
    const training *model = told->work->description;
    const bool is_ring = model->sync.kind == SYNC_RING;
    const bool are_alike = is_ring && model->plan.slowdowns.count == 0 && !model->sync.roles;
    training_state *own = ARENA_NEW(memory, training_state, 1);
    if (!own)
        return NULL;
    own->run = (training_run){
        .model = model,
        .told = told,
        .runtime = runtime,
        .memory = memory,
        .order = is_ring ? ORDER_ALL_AT_ONCE
                         : (server_order)settings_for_job(told->values, SETTING_ORDER, told->work->name),
        .worker_count = are_alike ? 1 : model->plan.sync.worker_count};
    if (!tensors_cut(&own->run, &own->cut))
        return NULL;
    own->passes = workers_start(&own->run, &own->cut);
    own->flow = own->passes ? pieces_open(&own->run, &own->cut, own->passes) : NULL;
    return own->flow ? own : NULL;
}

static void hear(void *state, int64_t tag)
{
    const training_state *own = state;
    const news heard = news_of(tag);
    if (heard.what != LAYER_COMPUTED) {
        pieces_hear(own->flow, heard);
        pieces_start(own->flow);
        return;
    }
    const tensor_offer offer = workers_end_layer(own->passes, heard.worker);
    if (offer.tensor >= 0)
        pieces_offer(own->flow, offer);
    pieces_start(own->flow);
    workers_compute_if_ready(own->passes, heard.worker);
}

static const sim_workload training_workload = {begin, hear, NULL};

status training_compile(const training_plan *plan, const fabric *net, arena *memory, job *work, message *why)
{
    double compute_s = 0;
    work->gradient_bytes = 0;
    for (const layer *each = plan->layers.items; each < LIST_END(&plan->layers); each++) {
        work->gradient_bytes += each->gradient_bytes;
        work->largest_tensor_bytes = greater(work->largest_tensor_bytes, each->gradient_bytes);
        compute_s += (each->forward_s + each->backward_s) * plan->compute_scale;
    }
    const double run_gradient_bytes = work->gradient_bytes * (work->warm_up + work->iterations);
    if (work->gradient_bytes == 0)
        return BAD_INPUT(why, "no layer has parameters, so there is nothing to send");
    if (plan->layers.count > MAX_LAYERS)
        return BAD_INPUT(why, "the model has %d layers; the limit is %d", plan->layers.count, MAX_LAYERS);
    if (run_gradient_bytes > MAX_RUN_GRADIENT_BYTES)
        return BAD_INPUT(why, "the gradients of all iterations come to %s; the limit is %s",
                         units_rounded(run_gradient_bytes, UNIT_BYTES).text,
                         units_rounded(MAX_RUN_GRADIENT_BYTES, UNIT_BYTES).text);

    training *model = ARENA_NEW(memory, training, 1);
    if (!model)
        return OUT_OF_MEMORY(why);
    *model = (training){.plan = *plan, .compute_s = compute_s};
    TRY(synchronisation_build(&plan->sync, net, memory, work, &model->sync, why));
    work->bytes_per_gradient = BYTES_PER_PARAMETER;
    work->workload = &training_workload;
    work->description = model;
    work->has_parameter_servers = plan->sync.kind == SYNC_PARAMETER_SERVER;
    work->run_bytes = run_gradient_bytes * model->sync.fabric_bytes_per_byte;
    return work->run_bytes > 0 || compute_s > 0
               ? STATUS_OK
               : BAD_INPUT(why, "the job neither computes nor uses the fabric");
}
