/* From a plan to its groups of ranks, and to the job's totals. */
#include "models/workloads/megatron/megatron.h"

#include "common/random.h"
#include "models/collectives/sends.h"
#include "models/workloads/megatron/chunks.h"
#include "models/workloads/megatron/pipeline.h"
#include "models/workloads/megatron/pipeline_run.h"
#include "models/workloads/megatron/schedules.h"

enum { SKEW_PURPOSE = 0x5CE3 };

/* The clock ends after 53 days, and the fluid engine counts a queue pair's bytes exactly up to 2^44. */
static const double MAX_RUN_COMPUTE_S = 1e6, MAX_RUN_BYTES_PER_GPU = 1e13;

/* Megatron's bucket, in parameters: at least so many, and so many for each data-parallel rank. */
static const double LEAST_BUCKET = 40e6, BUCKET_PER_RANK = 1e6;

/* ---- Checks ---- */

static status check_multiple(double count, const char *things, double divisor, const char *of, message *why)
{
    return fmod(count, divisor) == 0
               ? STATUS_OK
               : BAD_INPUT(why, "%s is %.0f; expected a multiple of %s, %.0f", things, count, of, divisor);
}

static status check_ranks(const megatron_plan *plan, const fabric *net, message *why)
{
    const double gpus = (double)plan->tensor * plan->context * plan->pipeline * plan->data;
    message context = {""};
    if (plan->context > 1)
        message_set(&context, " x context %d", plan->context);
    if (gpus != fabric_gpu_count(net))
        return BAD_INPUT(why, "tensor %d%s x pipeline %d x data %d is %.0f GPUs, and the fabric has %d",
                         plan->tensor, context.text, plan->pipeline, plan->data, gpus, fabric_gpu_count(net));
    if (gpus > MEGATRON_MAX_GPUS)
        return BAD_INPUT(why, "the job has %.0f GPUs; the limit is %d", gpus, MEGATRON_MAX_GPUS);
    TRY(check_multiple(plan->shape.heads, "model.heads", plan->tensor, "parallel.tensor", why));
    TRY(check_multiple(plan->sequence, "sequence", plan->context, "parallel.context", why));
    return check_multiple(plan->context * plan->data, "parallel.data x context", plan->shard,
                          "parallel.shard", why);
}

static status check_experts(const megatron_plan *plan, message *why)
{
    const transformer *shape = &plan->shape;
    if (shape->experts == 0)
        return plan->expert > 1
                   ? BAD_INPUT(why, "parallel.expert is %d, but the model has no experts", plan->expert)
                   : STATUS_OK;
    if (plan->expert_tensor == plan->tensor && plan->context == 1)
        TRY(check_multiple(plan->data, "parallel.data", plan->expert, "parallel.expert", why));
    TRY(check_multiple(megatron_stage_ranks(plan), "the number of GPUs in a stage",
                       (double)plan->expert * plan->expert_tensor, "parallel.expert x expert_tensor", why));
    TRY(check_multiple(shape->experts, "model.experts", plan->expert, "parallel.expert", why));
    if ((double)shape->layers * shape->experts / plan->expert > MEGATRON_MAX_EXPERTS_HELD)
        return BAD_INPUT(why, "the layers give each expert rank more than %d experts",
                         MEGATRON_MAX_EXPERTS_HELD);
    return STATUS_OK;
}

static status check_schedule(const megatron_plan *plan, const job *work, message *why)
{
    const int layers = plan->shape.layers;
    const double parts = (double)plan->pipeline * plan->interleave;
    if (parts > layers && parts != layers + 2)
        return BAD_INPUT(why, "%d layers cannot fill %.0f pipeline stages%s", layers, parts,
                         plan->interleave > 1 ? ", counting each chunk" : "");
    TRY(check_multiple(plan->global_batch, "global_batch", (double)plan->data * plan->micro_batch,
                       "parallel.data x micro_batch", why));
    const int micro_batches = megatron_micro_batches(plan);
    if (plan->interleave > 1 && (plan->pipeline == 1 || plan->schedule != SCHEDULE_1F1B))
        return BAD_INPUT(
            why, "parallel.interleave needs a pipeline of at least 2 stages, under the 1f1b schedule");
    if (plan->interleave > 1)
        TRY(check_multiple(micro_batches, "with interleaving, the number of micro-batches", plan->pipeline,
                           "parallel.pipeline", why));
    if (plan->schedule == SCHEDULE_DUALPIPE &&
        (plan->pipeline % 2 || micro_batches % 2 || micro_batches < 2 * plan->pipeline))
        return BAD_INPUT(
            why,
            "there are %d stages and %d micro-batches; dualpipe needs even numbers, and two micro-batches for each stage",
            plan->pipeline, micro_batches);
    const double block_passes = 4.0 * layers * micro_batches * (work->warm_up + work->iterations);
    if (block_passes > MEGATRON_MAX_BLOCK_PASSES)
        return BAD_INPUT(why,
                         "layers, micro-batches and iterations make %.0f steps of compute; the limit is %d",
                         block_passes, MEGATRON_MAX_BLOCK_PASSES);
    return STATUS_OK;
}

/* ---- Groups ---- */

/* One draw for each expert, which holds in every layer and group. */
static void draw_loads(pipeline *model, double *loads)
{
    const megatron_plan *plan = &model->plan;
    random_stream random = random_open(plan->placed.seed, SKEW_PURPOSE);
    double total = 0;
    for (int e = 0; e < plan->shape.experts; e++) {
        const double load = exp(plan->expert_skew * random_normal(&random));
        loads[e / (plan->shape.experts / plan->expert)] += load;
        total += load;
    }
    for (int rank = 0; total > 0 && rank < plan->expert; rank++) {
        loads[rank] /= total;
        model->heaviest_load = greater(model->heaviest_load, loads[rank] * plan->expert);
    }
}

/* Ranks are always counted stage by stage. With data outermost, each whole pipeline has GPUs in a row. */
static status put_data_outermost(const megatron_plan *plan, job_site *site, message *why)
{
    const int inner = plan->tensor * plan->context, stage_ranks = megatron_stage_ranks(plan);
    int *gpus = ARENA_NEW(site->memory, int, stage_ranks * plan->pipeline);
    if (!gpus)
        return OUT_OF_MEMORY(why);
    for (int rank = 0; rank < stage_ranks * plan->pipeline; rank++)
        gpus[rank] =
            (rank % stage_ranks / inner * plan->pipeline + rank / stage_ranks) * inner + rank % inner;
    site->gpus = gpus;
    return STATUS_OK;
}

/* `holders` have the same parameters. So many copies are spread over them, as far as that goes evenly. */
static status connect_holders(const job_site *site, rank_groups holders, int copies, parameter_kind kind,
                              pipeline_stage *stage, message *why)
{
    int shard = (int)greater((double)holders.size / copies, 1);
    while (holders.size % shard != 0)
        shard--;
    TRY(collective_build(site, ALL_GATHER, (rank_groups){holders.first, holders.count, holders.stride, shard},
                         &stage->shards[kind], why));
    TRY(collective_build(
        site, ALL_REDUCE,
        (rank_groups){holders.first, holders.count, holders.stride * shard, holders.size / shard},
        &stage->replicas[kind], why));
    collective_rename(&stage->shards[kind], kind == DENSE ? "bucket" : "expert bucket");
    return STATUS_OK;
}

static status connect_experts(const megatron_plan *plan, const job_site *site, int first, const double *loads,
                              pipeline_stage *stage, message *why)
{
    const int count = megatron_stage_ranks(plan), width = plan->expert_tensor * plan->expert;
    const int copies =
        plan->sharding == SHARDING_NONE ? count / width : plan->context * plan->data / plan->shard;
    TRY(connect_holders(site, (rank_groups){first, count, width, count / width}, copies, EXPERT, stage, why));
    if (plan->dispatcher == DISPATCHER_ALL_GATHER)
        return collective_build(site, ALL_GATHER, (rank_groups){first, count, 1, width}, &stage->dispatch,
                                why);
    const token_routing routing = {loads,
                                   plan->dispatcher == DISPATCHER_DEEPEP ? plan->shape.experts_per_token : 0,
                                   plan->expert_servers};
    TRY(collective_build(site, ALL_GATHER, (rank_groups){first, count, 1, plan->expert_tensor},
                         &stage->expert_tensor, why));
    return collective_all_to_all(site, (rank_groups){first, count, plan->expert_tensor, plan->expert},
                                 routing, &stage->dispatch, &stage->combine, why);
}

/* Interleaved chunks pass from the last stage to the first again. */
static status connect_stage(const megatron_plan *plan, const job_site *site, int number, const double *loads,
                            pipeline_stage *stage, message *why)
{
    const int count = megatron_stage_ranks(plan), first = number * count,
              holders = plan->context * plan->data;
    const int last = plan->pipeline - 1;
    TRY(collective_build(site, plan->is_sequence_parallel ? ALL_GATHER : ALL_REDUCE,
                         (rank_groups){first, count, 1, plan->tensor}, &stage->tensor, why));
    TRY(collective_build(site, plan->exchange == CONTEXT_ALL_TO_ALL ? ALL_TO_ALL : ALL_GATHER,
                         (rank_groups){first, count, plan->tensor, plan->context}, &stage->context, why));
    TRY(connect_holders(site, (rank_groups){first, count, plan->tensor, holders}, holders / plan->shard,
                        DENSE, stage, why));
    if (plan->shape.experts > 0)
        TRY(connect_experts(plan, site, first, loads, stage, why));
    if (number < last || plan->interleave > 1)
        TRY(collective_shift(site, first, count, number < last ? count : -last * count, plan->pipeline,
                             &stage->to_next, why));
    if (number > 0 || plan->interleave > 1)
        TRY(collective_shift(site, first, count, number > 0 ? -count : last * count, plan->pipeline,
                             &stage->to_previous, why));
    return STATUS_OK;
}

/* ---- Totals ---- */

typedef struct {
    double compute_s, fabric_bytes; /* of an iteration */
    double largest_bytes;           /* of any buffer */
} totals;

static void add_passes(const pipeline *model, const model_chunk *chunk, totals *sum)
{
    for (const chunk_pass *pass = chunk->passes; pass < chunk->passes + DIRECTIONS; pass++) {
        sum->fabric_bytes +=
            pass->send ? chunk->micro_batches * pipeline_sent_bytes(model) * pass->send->fabric_bytes_per_byte
                       : 0;
        for (const action *each = pass->actions.items; each < LIST_END(&pass->actions); each++) {
            sum->compute_s += chunk->micro_batches * each->seconds;
            sum->fabric_bytes +=
                each->traffic ? chunk->micro_batches * each->bytes * each->traffic->fabric_bytes_per_byte : 0;
            sum->largest_bytes = greater(sum->largest_bytes, each->bytes);
        }
    }
}

/* Returns the bytes of its gradients. */
static double add_gradients(const pipeline *model, const model_chunk *chunk, totals *sum)
{
    const pipeline_stage *stage = &model->stages[chunk->stage];
    const double scatters = pipeline_reshards(model) ? chunk->micro_batches : 1,
                 gathers = pipeline_reshards(model) ? 2 * scatters : 1;
    double gradient_bytes = 0;
    for (const weight_tensor *each = chunk->tensors.items; each < LIST_END(&chunk->tensors); each++) {
        const collective *shards = &stage->shards[each->kind];
        const double bytes = each->parameters * model->plan.gradient_bytes;
        gradient_bytes += bytes;
        sum->fabric_bytes +=
            (gathers * each->parameters * WEIGHT_BYTES + scatters * bytes) * shards->fabric_bytes_per_byte +
            scatters * bytes / shards->shape.ranks * stage->replicas[each->kind].fabric_bytes_per_byte;
    }
    return gradient_bytes;
}

static status measure_job(const pipeline *model, double gpus, job *work, message *why)
{
    const int iterations = work->warm_up + work->iterations;
    totals sum = {.largest_bytes = pipeline_sent_bytes(model)};
    for (const model_chunk *chunk = model->chunks; chunk < model->chunks + model->chunk_count; chunk++) {
        add_passes(model, chunk, &sum);
        work->gradient_bytes = greater(work->gradient_bytes, add_gradients(model, chunk, &sum));
    }
    work->run_bytes = iterations * sum.fabric_bytes;
    const double gpu_bytes =
        greater(work->run_bytes / gpus, greater(work->gradient_bytes, sum.largest_bytes));
    if (iterations * sum.compute_s > MAX_RUN_COMPUTE_S || gpu_bytes > MAX_RUN_BYTES_PER_GPU)
        return BAD_INPUT(
            why, "a run would compute for %.3g s and move %s for each GPU; the limits are %g s and %s",
            iterations * sum.compute_s, units_rounded(gpu_bytes, UNIT_BYTES).text, MAX_RUN_COMPUTE_S,
            units_rounded(MAX_RUN_BYTES_PER_GPU, UNIT_BYTES).text);
    return STATUS_OK;
}

static void describe_job(const pipeline *model, job *work)
{
    const megatron_plan *plan = &model->plan;
    work->uses = FRAMEWORK_MEGATRON;
    work->workload = &pipeline_workload;
    work->description = model;
    work->bytes_per_gradient = plan->gradient_bytes;
    work->given[SETTING_BUCKET].value =
        greater(LEAST_BUCKET, BUCKET_PER_RANK * plan->data) * plan->gradient_bytes;
    work->given[SETTING_BUCKET].origin = "Megatron's default";
    work->why_no_buckets =
        plan->sharding == SHARDING_FULL      ? "FSDP reduces a layer at a time, and has no bucket to set"
        : !plan->overlaps[OVERLAP_GRADIENTS] ? "without overlap of gradients, Megatron has one bucket"
                                             : NULL;
}

status megatron_compile(const megatron_plan *plan, const fabric *net, arena *memory, job *work, message *why)
{
    TRY(check_ranks(plan, net, why));
    TRY(check_experts(plan, why));
    TRY(check_schedule(plan, work, why));
    const int chunk_count = plan->pipeline * (plan->schedule == SCHEDULE_DUALPIPE ? 2 : plan->interleave);
    pipeline *model = ARENA_NEW(memory, pipeline, 1);
    double *loads = ARENA_NEW(memory, double, plan->expert);
    pipeline_stage *stages = ARENA_NEW(memory, pipeline_stage, plan->pipeline);
    model_chunk *chunks = ARENA_NEW(memory, model_chunk, chunk_count);
    if (!model || !loads || !stages || !chunks)
        return OUT_OF_MEMORY(why);
    *model = (pipeline){.plan = *plan, .stages = stages, .chunks = chunks, .chunk_count = chunk_count};
    draw_loads(model, loads);

    job_site site;
    TRY(job_site_open(net, plan->placed, fabric_gpu_count(net), memory, work, &site, why));
    if (plan->is_data_outermost)
        TRY(put_data_outermost(plan, &site, why));
    for (int s = 0; s < plan->pipeline; s++)
        TRY(connect_stage(plan, &site, s, loads, &stages[s], why));
    chunks_build(model, memory);
    schedules_build(model, memory);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    describe_job(model, work);
    return measure_job(model, fabric_gpu_count(net), work, why);
}
