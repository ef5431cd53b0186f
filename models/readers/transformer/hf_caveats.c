#include "models/readers/transformer/hf_caveats.h"

#include <string.h>

typedef struct {
    const char *const *keys;
    const char *text;
} telltale;

static const char STATE_SPACE[] = "state-space layers", LINEAR_ATTENTION[] = "linear-attention layers";

/* Where no list of the layers' types settles it. */
static const telltale other_mixers[] = {
    {KEYS("state_size", "ssm_state_size", "ssm_cfg", "mamba_d_state", "hybrid_override_pattern"),
     STATE_SPACE},
    {KEYS("linear_attn_config", "linear_conv_kernel_dim", "layer_group_size"), LINEAR_ATTENTION},
    {KEYS("lru_width", "block_types", "rescale_every", "chunkwise_kernel"), "recurrent layers"},
};

static const telltale other_parts[] = {
    {KEYS("is_encoder_decoder", "encoder_layers", "num_decoder_layers", "add_cross_attention"),
     "an encoder beside its decoder"},
    {KEYS("conv_L_cache"), "convolution layers"},
    {KEYS("hidden_size_per_layer_input"), "embeddings for each layer"},
    {KEYS("block_configs", "ffn_multipliers", "global_head_dim", "swa_head_dim", "num_layers_per_stack"),
     "layers of different shapes"},
    {KEYS("o_lora_rank", "compress_ratios", "share_q_dim"), "a compressed attention of its own"},
    {KEYS("zero_expert_num", "moe_latent_size", "parallel_attn_mlp_res"), "experts of an unusual kind"},
};

static const telltale left_out[] = {
    {KEYS("num_nextn_predict_layers"), "the extra prediction layer and the router's bias are left out"},
    {KEYS("num_mtp_modules", "num_mtp_layers", "mtp_num_hidden_layers"),
     "the extra prediction layers are left out"},
    {KEYS("cross_attention_layers"), "its cross-attention layers are taken for ordinary ones"},
    {KEYS("index_topk", "blocksparse_block_size"), "its sparse attention is timed as full attention"},
};

static const char *first_told(const hf_keys *from, const telltale *signs, int count)
{
    for (int i = 0; i < count; i++)
        if (hf_has(from, signs[i].keys))
            return signs[i].text;
    return NULL;
}

static const char *other_layers(const hf_keys *from)
{
    size_t i;
    const json_t *each, *types = json_object_get(from->decoder, "layer_types");
    json_array_foreach (json_object_get(from->decoder, "attn_type_list"), i, each)
        if (json_number_value(each) == 0)
            return LINEAR_ATTENTION;
    json_array_foreach (types, i, each) {
        const char *type = json_is_string(each) ? json_string_value(each) : "attention";
        if (strstr(type, "mamba"))
            return STATE_SPACE;
        if (strstr(type, "linear"))
            return LINEAR_ATTENTION;
        if (!strstr(type, "attention"))
            return "layers without attention";
    }
    return json_array_size(types) > 0 ? NULL : first_told(from, other_mixers, COUNT_OF(other_mixers));
}

static bool is_encoder(const hf_keys *from)
{
    const char *class = json_string_value(json_array_get(json_object_get(from->root, "architectures"), 0));
    const char *const *types =
        KEYS("electra", "mpnet", "esm", "vit", "clip", "siglip", "wav2vec2", "xlnet", "xlm");
    return (class && strstr(class, "MaskedLM")) ||
           (strstr(from->type, "bert") && !strstr(from->type, "decoder")) ||
           (hf_has(from, KEYS("type_vocab_size")) && !hf_flag(from, KEYS("is_decoder"), false)) ||
           names_find(types, json_text(from->root, "model_type")) >= 0;
}

status hf_check_kind(const hf_keys *from)
{
    const char *found = first_told(from, other_parts, COUNT_OF(other_parts));
    if (!found && from->traits & HF_UNKNOWN)
        found = json_is_true(json_object_get(from->root, "is_encoder_decoder")) ? other_parts[0].text
                : is_encoder(from)                                              ? "an encoder and no decoder"
                : strcmp(from->type, "jetmoe") == 0                             ? "experts in its attention"
                                                                                : other_layers(from);
    return found
               ? BAD_INPUT(
                     from->why,
                     "this model (%.40s) has %s, which is not supported; give the nearest shape under model instead",
                     from->type, found)
               : STATUS_OK;
}

/* ---- Notes ---- */

static void note_towers(const hf_keys *from, const char *path, warnings *noticed)
{
    const hf_keys outer = {.decoder = from->root};
    const bool sees = hf_has(&outer, KEYS("vision_config", "img_processor", "visual", "mm_vision_tower",
                                          "vision_backbone")),
               hears = hf_has(&outer, KEYS("audio_config", "audio_processor"));
    if (sees || hears || from->decoder != from->root)
        warnings_note(noticed, "%s: only the text decoder is counted; %s left out", path,
                      sees && hears ? "the vision and audio towers are"
                      : sees        ? "the vision tower is"
                      : hears       ? "the audio tower is"
                                    : "the model's other parts are");
}

/* A window that is no positive number is none, so it is no fault of the file. */
static void note_window(const hf_keys *from, const char *path, warnings *noticed)
{
    message ignored;
    hf_keys lenient = *from;
    lenient.why = &ignored;
    const int window =
        hf_size(&lenient, KEYS("sliding_window", "attention_chunk_size", "window_size"), 1 << 30, 0);
    const double longest = json_number_value(json_object_get(from->decoder, "max_position_embeddings"));
    if (lenient.code == STATUS_OK && window > 0 && (window < longest || longest == 0) &&
        hf_flag(from, KEYS("use_sliding_window"), true))
        warnings_note(
            noticed,
            "%s: its sliding window or chunk of %d tokens is timed as full attention, which overstates the compute of longer sequences",
            path, window);
}

static void note_unknown(const hf_keys *from, const char *path, warnings *noticed)
{
    warnings_note(
        noticed,
        "%s: the model_type '%.40s' is not known; it is assumed to have Llama's layers, with %s, and %s. Check its parameters against the published count",
        path, from->type, from->traits & HF_PLAIN_MLP ? "MLPs without a gate" : "gated MLPs",
        from->traits & HF_TIED ? "a head that is tied to the embedding" : "a head of its own");
    message unread = {""};
    const char *key;
    const json_t *value;
    json_object_foreach (from->decoder, key, value) {
        bool is_unread = (strstr(key, "expert") || strstr(key, "moe")) &&
                         (json_number_value(value) >= 1 || json_string_length(value) > 0);
        for (int i = 0; is_unread && i < from->asked.count; i++)
            is_unread = strcmp(from->asked.items[i], key) != 0;
        if (is_unread)
            message_append(&unread, "%s%.60s", *unread.text ? ", " : "", key);
    }
    if (*unread.text)
        warnings_note(noticed, "%s: these keys about experts are ignored, so the count may be wrong: %s",
                      path, unread.text);
}

void hf_note_caveats(hf_keys *from, const char *path, warnings *noticed)
{
    if (from->traits & HF_UNKNOWN)
        note_unknown(from, path, noticed);
    if (*from->defaulted.text)
        warnings_note(noticed, "%s: keys that it leaves out have the defaults of %.40s: %s", path, from->type,
                      from->defaulted.text);
    note_towers(from, path, noticed);
    for (int i = 0; i < COUNT_OF(left_out); i++)
        if (hf_has(from, left_out[i].keys))
            warnings_note(noticed, "%s: %s", path, left_out[i].text);
    if (from->family->norms == 1 || hf_flag(from, KEYS("parallel_attn", "use_parallel_residual"), false))
        warnings_note(
            noticed,
            "%s: attention and the MLP, which it runs side by side, are simulated in turn, each with its tensor traffic",
            path);
    note_window(from, path, noticed);
}
