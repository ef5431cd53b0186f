#include "models/scenario/workload/megatron_section.h"

#include "models/readers/transformer/hf_config.h"
#include "models/scenario/workload/job_keys.h"
#include "models/workloads/megatron/megatron.h"

enum { MAX_WIDTH = 1 << 20, MAX_COUNT = 1 << 24 };

static status read_experts(const document_node *node, transformer_shape *shape, message *why)
{
    if (!document_find(node, "experts")) {
        TRY(document_require(node, KEYS("mlp"), why));
        return document_forbid(node, KEYS("experts_per_token", "expert_mlp"), "this needs experts as well",
                               why);
    }
    TRY(document_require(node, KEYS("experts_per_token", "expert_mlp"), why));
    TRY(document_count(node, "experts", 1, 1 << 16, &shape->experts, why));
    TRY(document_count(node, "experts_per_token", 1, shape->experts, &shape->experts_per_token, why));
    return document_count(node, "expert_mlp", 1, MAX_WIDTH, &shape->expert_mlp, why);
}

static status read_shape(const document_node *node, transformer_shape *shape, message *why)
{
    if (node->kind != NODE_MAP)
        return BAD_NODE(
            node, why,
            "expected a config.json, or the model's shape, as in {layers: 32, hidden: 4096, mlp: 14336, heads: 32, vocabulary: 128256}");
    TRY(document_check_keys(node,
                            KEYS("layers", "hidden", "mlp", "heads", "kv_heads", "head_dim", "vocabulary",
                                 "experts", "experts_per_token", "expert_mlp", "tied"),
                            why));
    TRY(document_require(node, KEYS("layers", "hidden", "heads", "vocabulary"), why));
    TRY(document_count(node, "layers", 1, TRANSFORMER_MAX_LAYERS, &shape->layers, why));
    TRY(document_count(node, "hidden", 1, MAX_WIDTH, &shape->hidden, why));
    TRY(document_count(node, "heads", 1, shape->hidden, &shape->heads, why));
    TRY(document_count(node, "vocabulary", 1, MAX_COUNT, &shape->vocabulary, why));
    TRY(document_count(node, "mlp", 0, MAX_WIDTH, &shape->mlp, why));
    shape->kv_heads = shape->heads;
    shape->head_dim = shape->hidden / shape->heads;
    TRY(document_count(node, "kv_heads", 1, shape->heads, &shape->kv_heads, why));
    TRY(document_count(node, "head_dim", 1, MAX_WIDTH, &shape->head_dim, why));
    return read_experts(node, shape, why);
}

static status read_model(const document_node *section, const loader *load, transformer *parts, message *why)
{
    const document_node *node = document_find(section, "model");
    text_file file = {.path = "its shape"};
    if (node->kind == NODE_TEXT && *node->text) {
        const file_format *format;
        reading found = {.noticed.memory = load->memory};
        TRY(section_open_file(node, load, ROLE_BIT(ROLE_MODEL), &hf_config_format, &file, &format, why));
        TRY(hf_config_read(&file, &found, parts, why));
        TRY(section_close_file(node, &file, &found, load, why));
    } else {
        transformer_shape shape = {0};
        TRY(read_shape(node, &shape, why));
        int is_tied = 0;
        TRY(document_choice(node, "tied", FLAG_WORDS, &is_tied, why));
        *parts = transformer_of(&shape);
        parts->is_tied = is_tied % 2;
    }
    document_note(section, "parameters", units_exact(transformer_parameters(parts), UNIT_COUNT).text,
                  file.path);
    return STATUS_OK;
}

/* Data parallelism takes the GPUs that are left, unless it is given. */
static status read_parallelism(const document_node *node, int gpus, megatron_plan *plan, message *why)
{
    int is_data_outermost = 0;
    plan->tensor = plan->context = plan->pipeline = plan->expert = plan->interleave = 1;
    TRY(document_check_keys(node,
                            KEYS("tensor", "context", "pipeline", "data", "expert", "expert_tensor",
                                 "interleave", "shard", "outermost"),
                            why));
    TRY(document_count(node, "tensor", 1, MAX_COUNT, &plan->tensor, why));
    TRY(document_count(node, "context", 1, MAX_COUNT, &plan->context, why));
    TRY(document_count(node, "pipeline", 1, MAX_COUNT, &plan->pipeline, why));
    TRY(document_count(node, "interleave", 1, MAX_COUNT, &plan->interleave, why));
    TRY(document_count(node, "expert", 1, MAX_COUNT, &plan->expert, why));
    plan->expert_tensor = plan->tensor;
    TRY(document_count(node, "expert_tensor", 1, MAX_COUNT, &plan->expert_tensor, why));
    plan->data = (int)greater((double)gpus / plan->tensor / plan->context / plan->pipeline, 1);
    TRY(document_count(node, "data", 1, MAX_COUNT, &plan->data, why));
    plan->shard =
        plan->sharding == SHARDING_NONE ? 1 : (int)lesser((double)plan->context * plan->data, MAX_COUNT);
    if (plan->sharding == SHARDING_NONE)
        TRY(document_forbid(node, KEYS("shard"), "nothing is sharded under sharding: none", why));
    TRY(document_count(node, "shard", 1, MAX_COUNT, &plan->shard, why));
    TRY(document_choice(node, "outermost", KEYS("pipeline", "data"), &is_data_outermost, why));
    plan->is_data_outermost = is_data_outermost;
    return STATUS_OK;
}

static status read_overlap(const document_node *section, megatron_plan *plan, message *why)
{
    const document_node *given = document_find(section, "overlap");
    const document_items words = document_as_list(given);
    const char *const *names = KEYS("gradients", "weights", "tensor", "experts", "none");
    message listed = {""};
    plan->overlaps[OVERLAP_GRADIENTS] = plan->overlaps[OVERLAP_WEIGHTS] =
        !given || plan->sharding == SHARDING_FULL;
    for (const document_node *word = words.items; word < LIST_END(&words); word++) {
        int kind;
        TRY(document_blame(names_choose(names, word->text, "kind of traffic", &kind, why), word, why));
        if (kind < OVERLAP_KINDS)
            plan->overlaps[kind] = true;
    }
    for (int kind = 0; kind < OVERLAP_KINDS; kind++)
        if (plan->overlaps[kind])
            listing_add(&listed, names[kind]);
    document_note(section, "overlap", listing_text(&listed).text, given ? given->path : NULL);
    return STATUS_OK;
}

static status read_techniques(const document_node *section, megatron_plan *plan, message *why)
{
    int sharding = SHARDING_OPTIMIZER, schedule = 0, recompute = 0, exchange = 0, is_sequence_parallel = 1,
        is_half = 0;
    TRY(document_choice(section, "sharding", KEYS("none", "optimizer", "full"), &sharding, why));
    TRY(document_choice(section, "schedule", KEYS("1f1b", "dualpipe"), &schedule, why));
    TRY(document_choice(section, "recompute", KEYS("none", "selective", "full"), &recompute, why));
    TRY(document_choice(section, "context_exchange", KEYS("ring", "all-gather", "all-to-all"), &exchange,
                        why));
    TRY(document_choice(section, "sequence_parallel", FLAG_WORDS, &is_sequence_parallel, why));
    TRY(document_choice(section, "gradients", KEYS("fp32", "bf16", "fp16"), &is_half, why));
    plan->sharding = (sharding_kind)sharding;
    plan->schedule = (schedule_kind)schedule;
    plan->recompute = (recompute_kind)recompute;
    plan->exchange = (context_exchange)exchange;
    plan->is_sequence_parallel = is_sequence_parallel % 2;
    plan->gradient_bytes = is_half ? 2 : 4;
    return read_overlap(section, plan, why);
}

static status read_dispatch(const document_node *section, megatron_plan *plan, message *why)
{
    int dispatcher = DISPATCHER_ALL_TO_ALL, is_fp8 = 0;
    TRY(document_quantity(section, "expert_skew", UNIT_NUMBER, 0, 5, &plan->expert_skew, why));
    TRY(document_choice(section, "dispatcher", KEYS("all-to-all", "all-gather", "deepep"), &dispatcher, why));
    TRY(document_choice(section, "dispatch", KEYS("bf16", "fp8"), &is_fp8, why));
    TRY(document_count(section, "expert_servers", 0, MAX_COUNT, &plan->expert_servers, why));
    plan->dispatcher = (dispatcher_kind)dispatcher;
    plan->dispatch_bytes = is_fp8 ? 1 : 2;
    return STATUS_OK;
}

status section_megatron(const document_node *section, const loader *load, job *work, message *why)
{
    megatron_plan plan = {.micro_batch = 1};
    int is_megatron = 0;
    TRY(document_choice(section, "framework", KEYS("megatron"), &is_megatron, why));
    TRY(document_require(section, KEYS("sequence", "global_batch", "gpu_tflops"), why));
    TRY(read_model(section, load, &plan.shape, why));
    TRY(read_techniques(section, &plan, why));
    TRY(read_dispatch(section, &plan, why));
    TRY(read_parallelism(document_section(section, "parallel"), fabric_gpu_count(work->servers), &plan, why));
    TRY(document_count(section, "sequence", 1, MAX_COUNT, &plan.sequence, why));
    TRY(document_count(section, "micro_batch", 1, MAX_COUNT, &plan.micro_batch, why));
    TRY(document_count(section, "global_batch", 1, MAX_COUNT, &plan.global_batch, why));
    TRY(document_quantity(section, "gpu_tflops", UNIT_NUMBER, 0.1, 1e6, &plan.gpu_flops, why));
    TRY(section_placement(section, &plan.placed, why));
    plan.gpu_flops *= 1e12;
    return document_blame(megatron_compile(&plan, work->servers, load->memory, work, why), section, why);
}
