#include "models/formats/hf_config.h"

#include "models/readers/json_file.h"
#include "models/readers/names.h"

#include <string.h>

enum {
    MAX_WIDTH = 1 << 20,
    MAX_VOCABULARY = 1 << 24,
    MAX_MODEL_LAYERS = 10000,
    MAX_EXPERTS = 1 << 16,
    REQUIRED = -1
};

typedef enum {
    LLAMA,
    MISTRAL,
    MIXTRAL,
    QWEN2,
    QWEN2_MOE,
    QWEN3,
    QWEN3_MOE,
    DEEPSEEK_V2,
    DEEPSEEK_V3,
    GPT2
} family;
static const char *const families[] = {"llama",       "mistral", "mixtral",   "qwen2",
                                       "qwen2_moe",   "qwen3",   "qwen3_moe", "deepseek_v2",
                                       "deepseek_v3", "gpt2",    NULL};

/* It keeps its first refusal, so that a run of reads needs one check. */
typedef struct {
    const json_t *root;
    status code;
    message *why;
} config;

static bool recognises(const text_file *file)
{
    return json_file_recognises(file) && strstr(file->text, "\"model_type\"");
}

/* The first of the keys that is there. A required one is at least 1. */
static int size_of(config *from, const char *const *keys, int high, int fallback)
{
    double value = REQUIRED;
    for (const char *const *key = keys; *key && value == REQUIRED && from->code == STATUS_OK; key++)
        from->code = json_quantity(from->root, *key, UNIT_COUNT, fallback != 0, high, &value, from->why);
    if (from->code == STATUS_OK && value == REQUIRED && fallback == REQUIRED)
        from->code = BAD_INPUT(from->why, "expected the key '%s'", keys[0]);
    return from->code != STATUS_OK ? 1 : value == REQUIRED ? fallback : (int)value;
}

static double width_of(config *from, const char *key, int fallback)
{
    return size_of(from, KEYS(key), MAX_WIDTH, fallback);
}

static bool is_set(const config *from, const char *key)
{
    return json_is_true(json_object_get(from->root, key));
}

static transformer_shape read_shape(config *from, family kind)
{
    transformer_shape shape = {0};
    shape.layers = size_of(from, KEYS("num_hidden_layers", "n_layer"), MAX_MODEL_LAYERS, REQUIRED);
    shape.hidden = size_of(from, KEYS("hidden_size", "n_embd"), MAX_WIDTH, REQUIRED);
    shape.heads = size_of(from, KEYS("num_attention_heads", "n_head"), shape.hidden, REQUIRED);
    shape.vocabulary = size_of(from, KEYS("vocab_size"), MAX_VOCABULARY, REQUIRED);
    shape.kv_heads = size_of(from, KEYS("num_key_value_heads"), shape.heads, shape.heads);
    shape.head_dim = size_of(from, KEYS("head_dim"), MAX_WIDTH, shape.hidden / shape.heads);
    shape.mlp = size_of(from, KEYS("intermediate_size", "n_inner"), MAX_WIDTH,
                        kind == GPT2 ? 4 * shape.hidden : REQUIRED);
    if (kind != MIXTRAL && kind != QWEN2_MOE && kind != QWEN3_MOE && kind != DEEPSEEK_V2 &&
        kind != DEEPSEEK_V3)
        return shape;
    shape.experts =
        size_of(from, KEYS("num_experts", "num_local_experts", "n_routed_experts", "num_routed_experts"),
                MAX_EXPERTS, REQUIRED);
    shape.experts_per_token = size_of(from, KEYS("num_experts_per_tok"), shape.experts, REQUIRED);
    shape.expert_mlp =
        size_of(from, KEYS("moe_intermediate_size"), MAX_WIDTH, kind == MIXTRAL ? shape.mlp : REQUIRED);
    shape.mlp = size_of(from, KEYS("shared_expert_intermediate_size"), MAX_WIDTH, 0);
    shape.mlp += shape.expert_mlp * size_of(from, KEYS("n_shared_experts", "num_shared_experts"), 1024, 0);
    return shape;
}

/* Queries, keys and values pass through narrow layers with a norm each. */
static void amend_deepseek(config *from, transformer *model)
{
    const double hidden = model->hidden, heads = model->heads, query_rank = width_of(from, "q_lora_rank", 0);
    const double rank = width_of(from, "kv_lora_rank", REQUIRED);
    const double plain = width_of(from, "qk_nope_head_dim", REQUIRED);
    const double rotary = width_of(from, "qk_rope_head_dim", REQUIRED);
    const double value = width_of(from, "v_head_dim", REQUIRED);
    const double queries = query_rank > 0 ? (hidden + 1 + heads * (plain + rotary)) * query_rank
                                          : hidden * heads * (plain + rotary);
    model->attention = queries + hidden * (rank + rotary) + rank + rank * heads * (plain + value) +
                       heads * value * hidden + hidden;
    model->score_width = heads * (plain + rotary + value) / 2;
    model->key_value_width = 2 * model->score_width;
    model->dense_layers = size_of(from, KEYS("first_k_dense_replace"), model->layers, 0);
    model->dense_mlp = hidden * (3 * width_of(from, "intermediate_size", REQUIRED) + 1);
}

/* Biases everywhere, an MLP without a gate, and learnt positions. */
static void amend_gpt2(config *from, const transformer_shape *shape, transformer *model)
{
    const double hidden = model->hidden;
    model->attention += 5 * hidden;
    model->mlp = (2 * hidden + 1) * shape->mlp + 3 * hidden;
    model->embedding += hidden * size_of(from, KEYS("n_positions"), MAX_VOCABULARY, REQUIRED);
    model->last_norm += hidden;
    model->is_tied = !json_is_false(json_object_get(from->root, "tie_word_embeddings"));
}

static status read_model(config *from, reading *found, transformer *model)
{
    int index = names_find(families, json_text(from->root, "model_type"));
    if (index < 0)
        return BAD_INPUT(
            from->why,
            "the model_type '%.40s' is not supported, only Llama, Mistral, Mixtral, Qwen, DeepSeek and GPT-2; give the shape under model instead",
            json_text(from->root, "model_type"));
    const family kind = (family)index;
    const transformer_shape shape = read_shape(from, kind);
    *model = transformer_of(&shape);
    model->is_tied = is_set(from, "tie_word_embeddings");
    if (kind == QWEN2 || kind == QWEN2_MOE || is_set(from, "attention_bias"))
        model->attention += shape.head_dim * (shape.heads + 2.0 * shape.kv_heads) +
                            (is_set(from, "attention_bias") ? shape.hidden : 0);
    model->attention +=
        kind == QWEN3 || kind == QWEN3_MOE ? 2 * shape.head_dim : 0; /* norms of queries and keys */
    model->mlp += kind == QWEN2_MOE ? shape.hidden : 0;              /* the shared expert's gate */
    if (kind == DEEPSEEK_V2 || kind == DEEPSEEK_V3)
        amend_deepseek(from, model);
    if (kind == GPT2)
        amend_gpt2(from, &shape, model);
    const bool skips_layers =
        size_of(from, KEYS("decoder_sparse_step", "moe_layer_freq"), MAX_MODEL_LAYERS, 1) > 1 ||
        json_array_size(json_object_get(from->root, "mlp_only_layers")) > 0;
    if (from->code == STATUS_OK && skips_layers)
        return BAD_INPUT(from->why, "experts in only some of the later layers are not supported");
    reading_text(found, "model_type", "%s", families[kind]);
    return from->code;
}

status hf_config_read(const text_file *file, reading *found, transformer *model, message *why)
{
    json_t *root;
    TRY(json_file_parse(file, file->text, strlen(file->text), &root, why));
    const status code = read_model(&(config){root, STATUS_OK, why}, found, model);
    if (json_number_value(json_object_get(root, "num_nextn_predict_layers")) > 0)
        warnings_note(&found->noticed, "%s: the extra prediction layer and the router's bias are left out",
                      file->path);
    json_decref(root);
    TRY(in_file(code, file->path, why));
    reading_number(found, "layers", UNIT_COUNT, model->layers);
    reading_number(found, "hidden", UNIT_COUNT, model->hidden);
    reading_number(found, "heads", UNIT_COUNT, model->heads);
    if (model->experts > 0) {
        reading_number(found, "experts", UNIT_COUNT, model->experts);
        reading_number(found, "experts_per_token", UNIT_COUNT, model->experts_per_token);
    }
    reading_number(found, "parameters", UNIT_COUNT, transformer_parameters(model));
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    transformer model;
    return hf_config_read(file, found, &model, why);
}

const file_format hf_config_format = {"hf-config", "a Hugging Face model configuration", ROLE_MODEL,
                                      recognises, describe};
