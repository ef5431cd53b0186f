#include "models/workloads/data_parallel/run.h"

#include "common/random.h"
#include "common/units.h"

/* The fluid engine counts a queue pair's bytes exactly up to 2^44, and one may carry a gradient twice. */
static const double MAX_RUN_GRADIENT_BYTES = 5e12;

enum { HEALTH_PURPOSE = 0x5107 };

worker_health training_health(const training_plan *plan, uint64_t seed, int worker, int iteration)
{
    worker_health health = {1, 0};
    for (int i = 0; i < plan->slowdowns.count; i++) {
        const slowdown *each = &plan->slowdowns.items[i];
        if (each->worker != worker)
            continue;
        random_stream random =
            random_open(hash_pair(seed, HEALTH_PURPOSE), hash_pair((uint64_t)i, (uint64_t)iteration));
        if (random_unit(&random) >= each->chance)
            continue;
        health.compute_factor *= each->compute_factor;
        if (each->link_bps > 0 && (health.link_bps == 0 || each->link_bps < health.link_bps))
            health.link_bps = each->link_bps;
    }
    return health;
}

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
