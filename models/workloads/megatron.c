#include "models/workloads/megatron.h"

#include "common/random.h"
#include "models/workloads/pipeline.h"

enum { SKEW_PURPOSE = 0x5CE3 };

/* The clock ends after 53 days, and the fluid engine counts a queue pair's bytes exactly up to 2^44. */
static const double MAX_RUN_COMPUTE_S = 1e6, MAX_RUN_BYTES_PER_GPU = 1e13;

typedef struct {
    const megatron_plan *plan;
    job_site site;
    pipeline *built;
    double *loads;        /* [expert] each expert rank's share of the tokens */
    double heaviest_load; /* over the mean */
} compiler;

static status check_multiple(int count, const char *things, double divisor, const char *of, message *why)
{
    return fmod(count, divisor) == 0
               ? STATUS_OK
               : BAD_INPUT(why, "%s is %d; expected a multiple of %s, %.0f", things, count, of, divisor);
}

static status check_plan(const megatron_plan *plan, const fabric *net, const job *work, message *why)
{
    const transformer *shape = &plan->shape;
    const double gpus = (double)plan->tensor * plan->pipeline * plan->data;
    if (gpus != net->host_count)
        return BAD_INPUT(why, "tensor %d x pipeline %d x data %d is %.0f GPUs, and the fabric has %d",
                         plan->tensor, plan->pipeline, plan->data, gpus, net->host_count);
    if (gpus > MEGATRON_MAX_GPUS)
        return BAD_INPUT(why, "the job has %.0f GPUs; the limit is %d", gpus, MEGATRON_MAX_GPUS);
    if (plan->pipeline > shape->layers)
        return BAD_INPUT(why, "%d layers cannot fill %d pipeline stages", shape->layers, plan->pipeline);
    if (plan->expert > 1 && shape->experts == 0)
        return BAD_INPUT(why, "parallel.expert is %d, but the model has no experts", plan->expert);
    TRY(check_multiple(shape->heads, "model.heads", plan->tensor, "parallel.tensor", why));
    TRY(check_multiple(plan->data, "parallel.data", plan->expert, "parallel.expert", why));
    TRY(check_multiple(shape->experts, "model.experts", plan->expert, "parallel.expert", why));
    TRY(check_multiple(plan->global_batch, "global_batch", (double)plan->data * plan->micro_batch,
                       "parallel.data x micro_batch", why));
    const double block_passes = 4.0 * shape->layers * plan->global_batch / plan->data / plan->micro_batch *
                                (work->warm_up + work->iterations);
    if (block_passes > MEGATRON_MAX_BLOCK_PASSES)
        return BAD_INPUT(why,
                         "layers, micro-batches and iterations make %.0f steps of compute; the limit is %d",
                         block_passes, MEGATRON_MAX_BLOCK_PASSES);
    return STATUS_OK;
}

/* One draw for each expert, which holds in every layer and group. */
static void draw_loads(compiler *with)
{
    const megatron_plan *plan = with->plan;
    random_stream random = random_open(plan->placed.seed, SKEW_PURPOSE);
    double total = 0;
    for (int e = 0; e < plan->shape.experts; e++) {
        const double load = exp(plan->expert_skew * random_normal(&random));
        with->loads[e / (plan->shape.experts / plan->expert)] += load;
        total += load;
    }
    for (int rank = 0; total > 0 && rank < plan->expert; rank++) {
        with->loads[rank] /= total;
        with->heaviest_load = greater(with->heaviest_load, with->loads[rank] * plan->expert);
    }
}

/* Sizes are the whole model's, and FLOPs are one token's. */
static bool add_block(const compiler *with, pipeline_stage *stage, double dense, double of_experts,
                      double flops, bool is_in_layer)
{
    const megatron_plan *plan = with->plan;
    const double own[PARAMETER_KINDS] = {dense / plan->tensor, of_experts / plan->tensor / plan->expert};
    model_block block = {.forward_s =
                             flops * plan->sequence * plan->micro_batch / plan->tensor / plan->gpu_flops,
                         .has_experts = of_experts > 0 && plan->expert > 1,
                         .is_reduced = is_in_layer && plan->tensor > 1};
    for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++) {
        block.parameters_before[kind] = stage->parameters[kind];
        block.parameters_through[kind] = stage->parameters[kind] += own[kind];
    }
    return LIST_PUSH(with->site.memory, &stage->blocks, block);
}

static bool add_layer(const compiler *with, int number, pipeline_stage *stage)
{
    const transformer *shape = &with->plan->shape;
    const bool is_dense = number < shape->dense_layers;
    const double mlp = is_dense ? shape->dense_mlp : shape->mlp, expert = is_dense ? 0 : shape->expert;
    return add_block(with, stage, shape->attention, 0,
                     2 * shape->attention + transformer_score_flops(shape, with->plan->sequence), true) &&
           add_block(with, stage, mlp, expert * shape->experts,
                     2 * mlp + 2 * expert * shape->experts_per_token * with->heaviest_load, true);
}

/* Layers are spread as evenly as they go. The last stages, of which one has the head, get the fewer. A head
 * that is tied to the embedding needs a copy of its own only on another stage. */
static bool add_blocks(const compiler *with, int number, pipeline_stage *stage)
{
    const transformer *shape = &with->plan->shape;
    const int stages = with->plan->pipeline, each = shape->layers / stages, more = shape->layers % stages;
    const int first = number * each + (number < more ? number : more);
    bool is_added = number > 0 || add_block(with, stage, shape->embedding, 0, 0, false);
    for (int layer = first; is_added && layer < first + each + (number < more); layer++)
        is_added = add_layer(with, layer, stage);
    const double head = shape->is_tied && stages == 1 ? 0 : shape->head;
    return is_added && (number + 1 < stages ||
                        add_block(with, stage, head + shape->last_norm, 0, 2 * shape->head, false));
}

static status connect_stage(const compiler *with, int number, pipeline_stage *stage, message *why)
{
    const megatron_plan *plan = with->plan;
    const job_site *site = &with->site;
    const int count = plan->tensor * plan->data, first = number * count;
    TRY(collective_build(site, ALL_REDUCE, (rank_groups){first, count, 1, plan->tensor}, &stage->tensor_ring,
                         why));
    TRY(collective_build(site, ALL_GATHER, (rank_groups){first, count, plan->tensor, plan->data},
                         &stage->data_rings[DENSE], why));
    if (plan->shape.experts > 0) {
        const rank_groups same_experts = {first, count, plan->tensor * plan->expert,
                                          plan->data / plan->expert};
        TRY(collective_build(site, ALL_GATHER, same_experts, &stage->data_rings[EXPERT], why));
        TRY(collective_all_to_all(site, (rank_groups){first, count, plan->tensor, plan->expert}, with->loads,
                                  &stage->dispatch, &stage->combine, why));
    }
    stage->data_rings[DENSE].pattern.name = "bucket"; /* scattered or gathered, on the same ring */
    stage->data_rings[EXPERT].pattern.name = "expert bucket";
    if (number + 1 < plan->pipeline)
        TRY(collective_shift(site, first, count, count, &stage->to_next, why));
    return number > 0 ? collective_shift(site, first, count, -count, &stage->to_previous, why) : STATUS_OK;
}

static double iteration_bytes(const pipeline *built, const pipeline_stage *stage)
{
    double each_micro_batch =
        built->sent_bytes * (stage->to_next.fabric_bytes_per_byte + stage->to_previous.fabric_bytes_per_byte);
    for (const model_block *block = stage->blocks.items; block < LIST_END(&stage->blocks); block++)
        each_micro_batch +=
            2 * block->is_reduced * built->activation_bytes * stage->tensor_ring.fabric_bytes_per_byte +
            4 * block->has_experts * built->routed_bytes * stage->dispatch.fabric_bytes_per_byte;
    double parameters = 0;
    for (parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
        parameters += stage->parameters[kind] * stage->data_rings[kind].fabric_bytes_per_byte;
    if (built->is_fully_sharded)
        return built->micro_batches * (each_micro_batch + parameters * (GRADIENT_BYTES + 2 * WEIGHT_BYTES));
    return built->micro_batches * each_micro_batch + parameters * (GRADIENT_BYTES + WEIGHT_BYTES);
}

static status measure_job(const pipeline *built, double gpus, job *work, message *why)
{
    const int iterations = work->warm_up + work->iterations;
    double compute_s = 0;
    for (const pipeline_stage *stage = built->stages; stage < built->stages + built->stage_count; stage++) {
        work->run_bytes += iterations * iteration_bytes(built, stage);
        work->gradient_bytes =
            greater(work->gradient_bytes,
                    GRADIENT_BYTES * greater(stage->parameters[DENSE], stage->parameters[EXPERT]));
        for (int b = 0; b < stage->blocks.count; b++)
            compute_s += 3 * stage->blocks.items[b].forward_s * built->micro_batches * iterations;
    }
    const double gpu_bytes = greater(
        work->run_bytes / gpus, greater(work->gradient_bytes, built->routed_bytes + built->activation_bytes));
    if (compute_s > MAX_RUN_COMPUTE_S || gpu_bytes > MAX_RUN_BYTES_PER_GPU)
        return BAD_INPUT(
            why, "a run would compute for %.3g s and move %s for each GPU; the limits are %g s and %s",
            compute_s, units_rounded(gpu_bytes, UNIT_BYTES).text, MAX_RUN_COMPUTE_S,
            units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    return STATUS_OK;
}

status megatron_compile(const megatron_plan *plan, const fabric *net, arena *memory, job *work, message *why)
{
    TRY(check_plan(plan, net, work, why));
    compiler with = {.plan = plan,
                     .built = ARENA_NEW(memory, pipeline, 1),
                     .loads = ARENA_NEW(memory, double, plan->expert)};
    pipeline_stage *stages = ARENA_NEW(memory, pipeline_stage, plan->pipeline);
    if (!with.built || !with.loads || !stages)
        return OUT_OF_MEMORY(why);
    TRY(job_site_open(net, plan->placed, net->host_count, memory, work, &with.site, why));
    draw_loads(&with);

    const double activation_bytes =
        (double)ACTIVATION_BYTES * plan->micro_batch * plan->sequence * plan->shape.hidden;
    *with.built = (pipeline){.stages = stages,
                             .stage_count = plan->pipeline,
                             .micro_batches = plan->global_batch / plan->data / plan->micro_batch,
                             .is_fully_sharded = plan->is_fully_sharded,
                             .activation_bytes = activation_bytes,
                             .sent_bytes = activation_bytes / plan->tensor,
                             .routed_bytes = activation_bytes / plan->tensor * plan->shape.experts_per_token};
    const double all_to_all_connections = (double)net->host_count * (plan->expert - 1);
    if (all_to_all_connections > MAX_CONNECTIONS)
        return BAD_INPUT(why, "expert groups of %d make %.0f connections; the limit is %d", plan->expert,
                         all_to_all_connections, MAX_CONNECTIONS);
    for (int s = 0; s < plan->pipeline; s++) {
        if (!add_blocks(&with, s, &stages[s]))
            return OUT_OF_MEMORY(why);
        TRY(connect_stage(&with, s, &stages[s], why));
    }
    work->uses = FRAMEWORK_MEGATRON;
    work->workload = &pipeline_workload;
    work->description = with.built;
    return measure_job(with.built, net->host_count, work, why);
}
