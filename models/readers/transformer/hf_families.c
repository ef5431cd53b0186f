#include "models/readers/transformer/hf_families.h"

#include "models/parsing/names.h"

#include <string.h>

#define DEFAULTS(...) .defaults = ((const hf_default[]){__VA_ARGS__, {NULL, 0}})

// clang-format off
#define SIZES(layers, hidden, heads, mlp, vocabulary) \
    {"num_hidden_layers", layers}, {"hidden_size", hidden}, {"num_attention_heads", heads}, \
    {"intermediate_size", mlp}, {"vocab_size", vocabulary}
#define KV_HEADS(count) {"num_key_value_heads", count}
#define HEAD_DIM(size) {"head_dim", size}
#define EXPERTS(count, per_token) {"num_experts", count}, {"num_experts_per_tok", per_token}

enum { GPT_LIKE = HF_PLAIN_MLP | HF_BIASES | HF_NORM_BIAS };

static const hf_family families[] = {
    {KEYS("llama"), 2, HF_STRICT, DEFAULTS(SIZES(32, 4096, 32, 11008, 32000))},
    {KEYS("mllama"), 2, 0, DEFAULTS(SIZES(40, 4096, 32, 14336, 128256), KV_HEADS(8))},
    {KEYS("llama4"), 2, HF_EXPERTS | HF_SHARED_EXPERT,
     DEFAULTS(SIZES(48, 5120, 40, 8192, 202048), KV_HEADS(8), HEAD_DIM(128), EXPERTS(16, 1),
              {"intermediate_size_mlp", 16384}, {"attention_chunk_size", 8192})},
    {KEYS("mistral"), 2, HF_STRICT, DEFAULTS(SIZES(32, 4096, 32, 14336, 32000), KV_HEADS(8))},
    {KEYS("ministral", "ministral3"), 2, 0, DEFAULTS(KV_HEADS(8))},
    {KEYS("mixtral"), 2, HF_STRICT | HF_EXPERTS,
     DEFAULTS(SIZES(32, 4096, 32, 14336, 32000), KV_HEADS(8), EXPERTS(8, 2))},

    {KEYS("qwen"), 2, .traits = HF_QKV_BIAS | HF_FUSED_WIDTH},
    {KEYS("qwen2", "qwen2_vl", "qwen2_5_vl", "qwen2_5_omni"), 2, HF_STRICT | HF_QKV_BIAS,
     DEFAULTS(SIZES(32, 4096, 32, 22016, 151936))},
    {KEYS("qwen2_moe"), 2, .traits = HF_QKV_BIAS | HF_EXPERTS | HF_SHARED_GATE},
    {KEYS("qwen3", "qwen3_vl"), 2, HF_STRICT | HF_HEAD_NORMS,
     DEFAULTS(SIZES(32, 4096, 32, 22016, 151936), HEAD_DIM(128))},
    {KEYS("qwen3_moe", "qwen3_vl_moe", "qwen3_omni_moe"), 2, .traits = HF_HEAD_NORMS | HF_EXPERTS},

    {KEYS("deepseek"), 2, .traits = HF_EXPERTS},
    {KEYS("deepseek_v2", "deepseek_v3", "deepseek_v32", "kimi_k2", "glm4_moe_lite", "glm_moe_dsa"), 2,
     .traits = HF_LATENT | HF_EXPERTS},

    {KEYS("gemma"), 2, HF_TIED, DEFAULTS(SIZES(28, 3072, 16, 24576, 256000), KV_HEADS(16), HEAD_DIM(256))},
    {KEYS("gemma2"), 4, HF_TIED,
     DEFAULTS(SIZES(26, 2304, 8, 9216, 256000), KV_HEADS(4), HEAD_DIM(256), {"sliding_window", 4096})},
    {KEYS("gemma3"), 4, HF_TIED | HF_HEAD_NORMS,
     DEFAULTS(SIZES(26, 2304, 8, 9216, 262208), KV_HEADS(4), HEAD_DIM(256), {"sliding_window", 4096})},

    {KEYS("phi"), 1, GPT_LIKE | HF_HEAD_BIAS, DEFAULTS(SIZES(24, 2048, 32, 8192, 51200))},
    {KEYS("phi-msft", "mixformer-sequential"), 1, .traits = GPT_LIKE | HF_HEAD_BIAS},
    {KEYS("phi3", "phi3_v", "phi4mm", "phi4_multimodal"), 2, 0, DEFAULTS(SIZES(32, 3072, 32, 8192, 32064))},
    {KEYS("phi3small"), 2, .traits = HF_TIED | HF_BIASES | HF_NORM_BIAS},
    {KEYS("phimoe"), 2, HF_EXPERTS | HF_NORM_BIAS,
     DEFAULTS(SIZES(32, 4096, 32, 6400, 32064), KV_HEADS(8), EXPERTS(16, 2))},

    {KEYS("falcon"), 2, HF_FALCON | HF_TIED | HF_PLAIN_MLP | HF_NORM_BIAS | HF_MULTI_QUERY,
     DEFAULTS({"vocab_size", 65024})},
    {KEYS("RefinedWeb", "RefinedWebModel"), 2, .traits = HF_FALCON | HF_TIED | HF_PLAIN_MLP | HF_NORM_BIAS},

    {KEYS("olmo", "hf_olmo"), 0, HF_TIED | HF_FUSED_WIDTH, DEFAULTS({"mlp_ratio", 4}), .only_with = "d_model"},
    {KEYS("olmo"), 0, 0, DEFAULTS(SIZES(32, 4096, 32, 11008, 50304))},
    {KEYS("olmo2", "olmo3"), 2, HF_WIDE_NORMS, DEFAULTS(SIZES(32, 4096, 32, 11008, 50304))},
    {KEYS("olmoe"), 2, HF_WIDE_NORMS | HF_EXPERTS, DEFAULTS(SIZES(16, 2048, 16, 2048, 50304), EXPERTS(64, 8))},
    {KEYS("molmo", "moshi"), 2, .traits = HF_FUSED_WIDTH},

    {KEYS("chatglm"), 2, GPT_LIKE | HF_TIED, .only_with = "inner_hidden_size"},
    {KEYS("chatglm"), 2, 0, DEFAULTS(HEAD_DIM(128), {"vocab_size", 65024})},
    {KEYS("glm"), 2, HF_QKV_BIAS, DEFAULTS(SIZES(40, 4096, 32, 13696, 151552), KV_HEADS(2), HEAD_DIM(128))},
    {KEYS("glm4", "glm4v"), 4, HF_QKV_BIAS,
     DEFAULTS(SIZES(40, 4096, 32, 13696, 151552), KV_HEADS(2), HEAD_DIM(128))},
    {KEYS("glm4_moe", "glm4v_moe"), 2, HF_EXPERTS,
     DEFAULTS(SIZES(46, 4096, 96, 10944, 151552), KV_HEADS(8), EXPERTS(128, 8), {"moe_intermediate_size", 1408},
              {"n_shared_experts", 1}, {"first_k_dense_replace", 1})},

    {KEYS("gpt2", "gpt-sw3", "gpt_neo", "opt", "biogpt"), 2, .traits = GPT_LIKE | HF_TIED | HF_POSITIONS},
    {KEYS("gpt_bigcode"), 2, .traits = GPT_LIKE | HF_TIED | HF_POSITIONS | HF_MULTI_QUERY},
    {KEYS("gpt_neox"), 2, GPT_LIKE, DEFAULTS(SIZES(44, 6144, 64, 24576, 50432))},
    {KEYS("gptj", "codegen"), 1, .traits = GPT_LIKE | HF_HEAD_BIAS},
    {KEYS("gpt_oss"), 2, HF_BIASES | HF_EXPERTS,
     DEFAULTS(SIZES(36, 2880, 64, 2880, 201088), KV_HEADS(8), HEAD_DIM(64), EXPERTS(128, 4),
              {"sliding_window", 128})},
    {KEYS("bloom", "starcoder2", "xglm", "gpt_neox_japanese"), 2, .traits = GPT_LIKE | HF_TIED},
    {KEYS("mpt"), 2, .traits = HF_TIED | HF_PLAIN_MLP},
    {KEYS("dbrx", "granitemoe", "granitemoeshared"), 2, .traits = HF_EXPERTS},
    {KEYS("cohere", "cohere2"), 1, HF_TIED, DEFAULTS(SIZES(40, 8192, 64, 22528, 256000))},
    {KEYS("modernbert-decoder"), 2, .traits = HF_TIED},
    {KEYS("granite", "bitnet"), 2, .traits = 0},
};
// clang-format on

const hf_family *hf_family_of(const char *type, const json_t *decoder)
{
    static const hf_family unknown = {.norms = 2, .traits = HF_UNKNOWN};
    char name[64]; /* a decoder's own type often is its model's with _text or _text_model after it */
    text_format(name, sizeof name, "%s", type);
    char *suffix = strstr(name, "_text");
    if (suffix)
        *suffix = '\0';
    for (const hf_family *each = families; each < families + COUNT_OF(families); each++)
        if (names_find(each->types, name) >= 0 &&
            (!each->only_with || json_object_get(decoder, each->only_with)))
            return each;
    return &unknown;
}
