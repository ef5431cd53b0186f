#include "models/formats/hf_config.h"
#include "models/scenario/sections.h"
#include "models/workloads/megatron.h"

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
                                 "experts", "experts_per_token", "expert_mlp"),
                            why));
    TRY(document_require(node, KEYS("layers", "hidden", "heads", "vocabulary"), why));
    TRY(document_count(node, "layers", 1, 10000, &shape->layers, why));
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

static status read_model(const document_node *section, file_set *files, scenario *model, transformer *parts,
                         message *why)
{
    const document_node *node = document_find(section, "model");
    text_file file = {.path = "its shape"};
    if (node->kind == NODE_TEXT && *node->text) {
        const file_format *format;
        reading found = {.noticed.memory = &model->memory};
        TRY(section_open_file(node, files, ROLE_BIT(ROLE_MODEL), &hf_config_format, &file, &format, why));
        TRY(hf_config_read(&file, &found, parts, why));
        TRY(section_close_file(node, &file, &found, model, why));
    } else {
        transformer_shape shape = {0};
        TRY(read_shape(node, &shape, why));
        *parts = transformer_of(&shape);
    }
    document_note(section, "parameters", units_exact(transformer_parameters(parts), UNIT_COUNT).text,
                  file.path);
    return STATUS_OK;
}

/* Data parallelism takes the GPUs that are left, unless it is given. */
static status read_parallelism(const document_node *node, int gpus, megatron_plan *plan, message *why)
{
    TRY(document_check_keys(node, KEYS("tensor", "pipeline", "data", "expert"), why));
    TRY(document_count(node, "tensor", 1, MAX_COUNT, &plan->tensor, why));
    TRY(document_count(node, "pipeline", 1, MAX_COUNT, &plan->pipeline, why));
    TRY(document_count(node, "expert", 1, MAX_COUNT, &plan->expert, why));
    plan->data = (int)greater((double)gpus / plan->tensor / plan->pipeline, 1);
    return document_count(node, "data", 1, MAX_COUNT, &plan->data, why);
}

status section_megatron(const document_node *section, file_set *files, scenario *model, job *work,
                        message *why)
{
    megatron_plan plan = {.tensor = 1, .pipeline = 1, .expert = 1, .micro_batch = 1};
    int is_megatron = 0, is_fully_sharded = 0;
    TRY(document_choice(section, "framework", KEYS("megatron"), &is_megatron, why));
    TRY(document_require(section, KEYS("sequence", "global_batch", "gpu_tflops"), why));
    TRY(read_model(section, files, model, &plan.shape, why));
    TRY(read_parallelism(document_section(section, "parallel"), model->net.host_count, &plan, why));
    TRY(document_count(section, "sequence", 1, MAX_COUNT, &plan.sequence, why));
    TRY(document_count(section, "micro_batch", 1, MAX_COUNT, &plan.micro_batch, why));
    TRY(document_count(section, "global_batch", 1, MAX_COUNT, &plan.global_batch, why));
    TRY(document_quantity(section, "gpu_tflops", UNIT_NUMBER, 0.1, 1e6, &plan.gpu_flops, why));
    TRY(document_quantity(section, "expert_skew", UNIT_NUMBER, 0, 5, &plan.expert_skew, why));
    TRY(document_choice(section, "sharding", KEYS("optimizer", "full"), &is_fully_sharded, why));
    TRY(section_placement(section, &plan.placed, why));
    plan.gpu_flops *= 1e12;
    plan.is_fully_sharded = is_fully_sharded;
    return document_blame(megatron_compile(&plan, &model->net, &model->memory, work, why), section, why);
}
