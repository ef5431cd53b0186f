/* From the keys of a config.json to the parameters of each part of its decoder. */
#include "models/readers/transformer/hf_config.h"

#include "models/readers/transformer/hf_caveats.h"
#include "models/readers/transformer/hf_keys.h"

#include <string.h>

enum { MAX_WIDTH = 1 << 20, MAX_VOCABULARY = 1 << 24, MAX_EXPERTS = 1 << 16, MAX_SHARED_EXPERTS = 1024 };

#define EXPERT_COUNT_KEYS \
    KEYS("num_experts", "num_local_experts", "n_routed_experts", "num_routed_experts", "moe_num_experts")
#define MLP_WIDTH_KEYS                                                                         \
    KEYS("intermediate_size", "n_inner", "ffn_hidden_size", "ffn_dim", "ff_intermediate_size", \
         "inner_hidden_size", "mlp_hidden_size")

static bool recognises(const text_file *file)
{
    return json_file_recognises(file) && strstr(file->text, "\"model_type\"");
}

static double width_of(hf_keys *from, const char *key, int fallback)
{
    return hf_size(from, KEYS(key), MAX_WIDTH, fallback);
}

/* ---- The kind of model ---- */

static void find_decoder(hf_keys *from)
{
    const char *const *parts = KEYS("thinker_config", "text_config", "llm_config", "language_config");
    from->decoder = from->root;
    from->type = json_text(from->root, "model_type");
    for (; *parts; parts++) {
        json_t *part = json_object_get(from->decoder, *parts);
        from->decoder = json_object_size(part) > 0 ? part : from->decoder;
        from->type = *json_text(part, "model_type") ? json_text(part, "model_type") : from->type;
    }
    from->family = hf_family_of(from->type, from->decoder);
    from->traits = from->family->traits;
}

static void set_trait(hf_keys *from, hf_trait trait, bool is_set)
{
    from->traits = is_set ? from->traits | trait : from->traits & ~(unsigned)trait;
}

static void amend_trait(hf_keys *from, hf_trait trait, const char *const *keys)
{
    set_trait(from, trait, hf_flag(from, keys, from->traits & trait));
}

/* Gates go with SiLU and with the names that end in GLU. A file that transformers saved leaves out the tying
 * of the head where it is true. */
static void guess_traits(hf_keys *from)
{
    const char *activation = json_text(from->decoder, "hidden_act");
    activation = *activation ? activation : json_text(from->decoder, "activation_function");
    set_trait(from, HF_PLAIN_MLP, strstr(activation, "elu") && !strstr(activation, "glu"));
    set_trait(from, HF_TIED, json_object_get(from->root, "transformers_version"));
    set_trait(from, HF_LATENT, hf_has(from, KEYS("kv_lora_rank")));
    set_trait(from, HF_EXPERTS, hf_has(from, EXPERT_COUNT_KEYS) && hf_flag(from, KEYS("is_moe"), true));
}

static void settle_traits(hf_keys *from)
{
    if (from->traits & HF_UNKNOWN)
        guess_traits(from);
    amend_trait(from, HF_TIED, KEYS("tie_word_embeddings", "weight_tying"));
    amend_trait(from, HF_MULTI_QUERY, KEYS("multi_query", "multi_query_attention"));
    amend_trait(from, HF_QKV_BIAS, KEYS("add_qkv_bias", "use_qkv_bias"));
    amend_trait(from, HF_HEAD_BIAS, KEYS("lm_head_bias"));
    amend_trait(from, HF_LATENT, KEYS("use_mla"));
    if (!(from->traits & HF_STRICT))
        amend_trait(from, HF_BIASES, KEYS("bias", "use_bias", "add_bias_linear", "enable_bias"));
}

/* ---- Sizes ---- */

static bool is_grouped_falcon(const hf_keys *from)
{
    return from->traits & HF_FALCON && hf_has(from, KEYS("new_decoder_architecture", "n_head_kv"));
}

static int read_kv_heads(hf_keys *from, int heads)
{
    if (from->traits & HF_MULTI_QUERY && !is_grouped_falcon(from))
        return hf_size(from, KEYS("multi_query_group_num"), heads, 1);
    if (from->traits & HF_FALCON && !is_grouped_falcon(from))
        return heads;
    return hf_size(from,
                   KEYS("num_key_value_heads", "num_kv_heads", "n_head_kv", "n_kv_heads", "kv_n_heads",
                        "num_attention_groups", "num_query_groups"),
                   heads, heads);
}

/* An MLP without a gate is four times as wide as the model, unless the file says otherwise. */
static int read_mlp_width(hf_keys *from, int hidden)
{
    const int ratio =
        hf_has(from, MLP_WIDTH_KEYS)
            ? 0
            : hf_size(from, KEYS("mlp_ratio", "expansion_ratio", "intermediate_multiple_size"), 64, 0);
    const int usual = ratio > 0 ? ratio * hidden : from->traits & HF_PLAIN_MLP ? 4 * hidden : HF_REQUIRED;
    return hf_size(from, MLP_WIDTH_KEYS, MAX_WIDTH, usual) / (from->traits & HF_FUSED_WIDTH ? 2 : 1);
}

/* Without the MLPs. */
static transformer_shape read_shape(hf_keys *from)
{
    transformer_shape shape = {0};
    shape.layers = hf_size(from, KEYS("num_hidden_layers", "n_layer", "num_layers", "n_layers"),
                           TRANSFORMER_MAX_LAYERS, HF_REQUIRED);
    shape.hidden = hf_size(from, KEYS("hidden_size", "n_embd", "d_model", "n_embed"), MAX_WIDTH, HF_REQUIRED);
    shape.heads =
        hf_size(from, KEYS("num_attention_heads", "n_head", "n_heads", "num_heads", "attention_heads"),
                shape.hidden, HF_REQUIRED);
    const char *padded = from->traits & HF_FUSED_WIDTH ? "embedding_size" : "padded_vocab_size";
    shape.vocabulary =
        hf_size(from, KEYS(hf_has(from, KEYS(padded)) ? padded : "vocab_size"), MAX_VOCABULARY, HF_REQUIRED);
    shape.kv_heads = read_kv_heads(from, shape.heads);
    shape.head_dim = hf_size(from, KEYS("head_dim", "kv_channels", "attention_head_dim"), MAX_WIDTH,
                             shape.hidden / shape.heads);
    return shape;
}

/* ---- Attention ---- */

/* Queries, keys and values pass through narrow layers with a norm each. */
static void count_latent_attention(hf_keys *from, transformer *model)
{
    const double hidden = model->hidden, heads = model->heads, query_rank = width_of(from, "q_lora_rank", 0);
    const double rank = width_of(from, "kv_lora_rank", HF_REQUIRED);
    const double plain = width_of(from, "qk_nope_head_dim", HF_REQUIRED);
    const double rotary = width_of(from, "qk_rope_head_dim", HF_REQUIRED);
    const double value = hf_size(from, KEYS("v_head_dim"), MAX_WIDTH,
                                 from->traits & HF_UNKNOWN ? model->hidden / model->heads : HF_REQUIRED);
    const double queries = query_rank > 0 ? (hidden + 1 + heads * (plain + rotary)) * query_rank
                                          : hidden * heads * (plain + rotary);
    const double index_heads = width_of(from, "index_n_heads", 0),
                 index_dim = width_of(from, "index_head_dim", 0);
    const double indexer = index_heads * (query_rank * index_dim + hidden) + (hidden + 2) * index_dim;
    model->attention = queries + hidden * (rank + rotary) + rank + rank * heads * (plain + value) +
                       heads * value * hidden + indexer + hidden;
    model->score_width = heads * (plain + rotary + value) / 2;
    model->key_value_width = 2 * model->score_width;
}

static void count_attention(hf_keys *from, const transformer_shape *shape, transformer *model)
{
    if (from->traits & HF_LATENT) {
        count_latent_attention(from, model);
        return;
    }
    const bool has_biases = from->traits & HF_BIASES || hf_flag(from, KEYS("attention_bias"), false);
    if (has_biases || from->traits & HF_QKV_BIAS)
        model->attention += model->score_width + model->key_value_width + (has_biases ? shape->hidden : 0);
    model->attention += from->traits & HF_HEAD_NORMS ? 2 * shape->head_dim : 0;
    model->attention += from->traits & HF_WIDE_NORMS ? model->score_width + model->key_value_width / 2 : 0;
}

/* ---- MLPs and experts ---- */

static double mlp_parameters(const hf_keys *from, double hidden, double width)
{
    const double inputs = from->traits & HF_PLAIN_MLP ? 1 : 2;
    return (inputs + 1) * hidden * width +
           (from->traits & HF_BIASES && width > 0 ? inputs * width + hidden : 0);
}

/* For a list of layers' numbers. */
static void mark_listed(const json_t *numbers, int layers, bool *is_listed)
{
    size_t i;
    const json_t *each;
    json_array_foreach (numbers, i, each)
        if (json_is_number(each) && json_number_value(each) >= 0 && json_number_value(each) < layers)
            is_listed[(int)json_number_value(each)] = true;
}

/* DeepSeek's step counts from the first layer, and the others' end on a layer with experts. */
static void find_dense_layers(hf_keys *from, transformer *model)
{
    const json_t *flags = json_object_get(from->decoder, "moe_layer_freq"),
                 *types = json_object_get(from->decoder, "mlp_layer_types"),
                 *numbers = json_object_get(from->decoder, "moe_layers");
    const int layers = model->layers;
    const int first =
        hf_size(from, KEYS("first_k_dense_replace", "num_dense_layers", "moe_layer_start_index"), layers, 0);
    const int last = json_number_value(json_object_get(from->decoder, "moe_layer_end_index")) > 0
                         ? hf_size(from, KEYS("moe_layer_end_index"), TRANSFORMER_MAX_LAYERS, layers)
                         : layers;
    const int step =
        hf_size(from, KEYS("decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"),
                TRANSFORMER_MAX_LAYERS, 1);
    const int period =
        json_is_array(flags) ? 1 : hf_size(from, KEYS("moe_layer_freq"), TRANSFORMER_MAX_LAYERS, 1);
    bool is_plain[TRANSFORMER_MAX_LAYERS] = {0}, is_chosen[TRANSFORMER_MAX_LAYERS] = {0};
    mark_listed(json_object_get(from->decoder, "mlp_only_layers"), layers, is_plain);
    mark_listed(numbers, layers, is_chosen);
    for (int layer = 0; layer < layers; layer++) {
        const json_t *flag = json_array_get(flags, (size_t)layer);
        const char *type = json_string_value(json_array_get(types, (size_t)layer));
        const bool has_experts = type                     ? strcmp(type, "dense") != 0
                                 : json_is_array(numbers) ? is_chosen[layer]
                                 : flag                   ? json_number_value(flag) != 0 || json_is_true(flag)
                                        : layer >= first && layer <= last && (layer + 1) % step == 0 &&
                                              layer % period == 0 && !is_plain[layer];
        if (!has_experts)
            transformer_make_dense(model, layer);
    }
}

/* Where no key gives an expert's width, it is the MLP's. */
static void count_experts(hf_keys *from, transformer *model)
{
    const double hidden = model->hidden;
    model->experts = hf_size(from, EXPERT_COUNT_KEYS, MAX_EXPERTS, HF_REQUIRED);
    model->experts_per_token = hf_size(from,
                                       KEYS("num_experts_per_tok", "experts_per_token",
                                            "num_experts_per_token", "moe_top_k", "moe_topk", "moe_k"),
                                       model->experts, HF_REQUIRED);
    const bool needs_width = from->traits & (HF_LATENT | HF_SHARED_GATE | HF_HEAD_NORMS);
    const char *const *width_keys =
        KEYS("moe_intermediate_size", "expert_intermediate_size", "moe_ffn_hidden_size");
    const int own_width = hf_size(from, width_keys, MAX_WIDTH, needs_width ? HF_REQUIRED : 0);
    const double width = own_width > 0 ? own_width : read_mlp_width(from, model->hidden);
    const double shared_width = hf_size(from,
                                        KEYS("shared_expert_intermediate_size", "shared_intermediate_size",
                                             "moe_shared_expert_intermediate_size"),
                                        MAX_WIDTH, 0);
    const int shared_count = hf_size(
        from, KEYS("n_shared_experts", "num_shared_experts", "moe_num_shared_experts", "num_shared_expert"),
        MAX_SHARED_EXPERTS, from->traits & HF_SHARED_EXPERT ? 1 : 0);
    model->expert = mlp_parameters(from, hidden, width);
    model->mlp = mlp_parameters(from, hidden, shared_width > 0 ? shared_width : shared_count * width) +
                 hidden * (model->experts + (from->traits & HF_SHARED_GATE ? 1 : 0));
    find_dense_layers(from, model);
    const int dense_width =
        hf_size(from, KEYS("intermediate_size_mlp", "dense_intermediate_size"), MAX_WIDTH, 0);
    if (model->dense_layers > 0)
        model->dense_mlp =
            mlp_parameters(from, hidden, dense_width > 0 ? dense_width : read_mlp_width(from, model->hidden));
}

/* ---- Norms and ends ---- */

/* Where attention and the MLP run side by side, they may share one. */
static int count_norms(hf_keys *from)
{
    if (!(from->traits & HF_FALCON) || !hf_flag(from, KEYS("parallel_attn"), true))
        return from->family->norms;
    return is_grouped_falcon(from) ? hf_size(from, KEYS("num_ln_in_parallel_attn"), 2, 2) : 1;
}

/* Attention has come with one plain norm, and the MLPs with none. */
static void add_norms(hf_keys *from, transformer *model)
{
    const double norm = model->hidden * (from->traits & HF_NORM_BIAS ? 2.0 : 1.0);
    const int count = count_norms(from), of_mlp = count / 2;
    model->attention += (count - of_mlp) * norm - model->hidden;
    model->mlp += of_mlp * norm;
    model->dense_mlp += of_mlp * norm;
    model->last_norm = count > 0 ? norm : 0;
}

/* OPT may embed in fewer dimensions, with a projection at each end. */
static void count_ends(hf_keys *from, const transformer_shape *shape, transformer *model)
{
    const double hidden = shape->hidden, width = width_of(from, "word_embed_proj_dim", shape->hidden);
    model->embedding = model->head = width * shape->vocabulary;
    model->embedding += width != hidden ? 2 * width * hidden : 0;
    if (from->traits & HF_POSITIONS)
        model->embedding += hidden * hf_size(from, KEYS("n_positions", "max_position_embeddings"),
                                             MAX_VOCABULARY, HF_REQUIRED);
    model->last_norm += from->traits & HF_HEAD_BIAS ? shape->vocabulary : 0;
    model->is_tied = from->traits & HF_TIED;
}

static status read_model(hf_keys *from, const char *path, reading *found, transformer *model)
{
    find_decoder(from);
    TRY(hf_check_kind(from));
    settle_traits(from);
    const transformer_shape shape = read_shape(from);
    *model = transformer_of(&shape);
    count_attention(from, &shape, model);
    if (from->traits & HF_EXPERTS)
        count_experts(from, model);
    else
        model->mlp = mlp_parameters(from, shape.hidden, read_mlp_width(from, shape.hidden));
    add_norms(from, model);
    count_ends(from, &shape, model);
    if (from->code == STATUS_BAD_INPUT && from->traits & HF_UNKNOWN)
        message_append(from->why,
                       "; the model_type '%.40s' is not known, so you may have to give the shape under model",
                       from->type);
    TRY(from->code);
    hf_note_caveats(from, path, &found->noticed);
    reading_text(found, "model_type", "%s", json_text(from->root, "model_type"));
    if (from->decoder != from->root)
        reading_text(found, "decoder_type", "%s", from->type);
    return STATUS_OK;
}

status hf_config_read(const text_file *file, reading *found, transformer *model, message *why)
{
    hf_keys from = {.memory = found->noticed.memory, .why = why};
    status code = json_file_parse(file, file->text, strlen(file->text), &from.root, why);
    if (code == STATUS_BAD_INPUT &&
        strstr(file->text, "\"time_step_limit\"")) /* Python writes it as Infinity */
        message_append(why, "; it is of a model with state-space layers, which is not supported");
    TRY(code);
    code = read_model(&from, file->path, found, model);
    json_decref(from.root);
    TRY(in_file(code, file->path, why));
    reading_number(found, "layers", UNIT_COUNT, model->layers);
    reading_number(found, "hidden", UNIT_COUNT, model->hidden);
    reading_number(found, "heads", UNIT_COUNT, model->heads);
    if (model->experts > 0) {
        reading_number(found, "experts", UNIT_COUNT, model->experts);
        reading_number(found, "experts_per_token", UNIT_COUNT, model->experts_per_token);
        reading_number(found, "expert_layers", UNIT_COUNT, model->layers - model->dense_layers);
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
