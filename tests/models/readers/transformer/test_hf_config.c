/* Models' configurations, against the parameter counts that their makers publish. */
#include "models/readers/transformer/hf_config.h"
#include "tests/support/scratch.h"

static reading found;
static transformer model;

/* With single quotes for double ones. */
static const char *as_json(const char *text)
{
    char *json = formatted("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return json;
}

static status read_config(const char *text)
{
    found = (reading){.noticed.memory = &test_memory};
    return hf_config_read(&(text_file){.path = "config.json", as_json(text)}, &found, &model, &said);
}

/* Of the text decoder, with a tied head counted once. Each has the keys that bear on its size. */
static const struct {
    const char *name;
    double parameters;
    const char *config;
} published[] = {
    {"Gemma 2B", 2.51e9,
     "{'model_type': 'gemma', 'num_hidden_layers': 18, 'hidden_size': 2048, 'num_attention_heads': 8, "
     "'intermediate_size': 16384, 'vocab_size': 256000, 'num_key_value_heads': 1}"},
    {"Gemma 2 27B", 27.2e9,
     "{'model_type': 'gemma2', 'num_hidden_layers': 46, 'hidden_size': 4608, 'num_attention_heads': 32, "
     "'intermediate_size': 36864, 'vocab_size': 256000, 'num_key_value_heads': 16, 'head_dim': 128}"},
    {"Gemma 3 4B", 3.88e9,
     "{'model_type': 'gemma3', 'vision_config': {'hidden_size': 1152}, 'text_config': {'model_type': "
     "'gemma3_text', 'hidden_size': 2560, 'intermediate_size': 10240, 'num_hidden_layers': 34, "
     "'sliding_window': 1024}}"},
    {"Phi-2", 2.78e9,
     "{'model_type': 'phi', 'num_hidden_layers': 32, 'hidden_size': 2560, 'num_attention_heads': 32, "
     "'intermediate_size': 10240, 'vocab_size': 51200, 'num_key_value_heads': null}"},
    {"Phi-3-small", 7.39e9,
     "{'model_type': 'phi3small', 'num_hidden_layers': 32, 'hidden_size': 4096, 'num_attention_heads': 32,"
     " 'vocab_size': 100352, 'num_key_value_heads': 8, 'ff_intermediate_size': 14336}"},
    {"Phi-4", 14.7e9,
     "{'model_type': 'phi3', 'num_hidden_layers': 40, 'hidden_size': 5120, 'num_attention_heads': 40, "
     "'intermediate_size': 17920, 'vocab_size': 100352, 'num_key_value_heads': 10}"},
    {"Phi-3.5-MoE", 41.9e9,
     "{'model_type': 'phimoe', 'num_hidden_layers': 32, 'hidden_size': 4096, 'num_attention_heads': 32, "
     "'intermediate_size': 6400, 'vocab_size': 32064, 'num_key_value_heads': 8, 'num_local_experts': 16, "
     "'num_experts_per_tok': 2, 'attention_bias': true, 'lm_head_bias': true}"},
    {"Falcon-7B", 6.92e9,
     "{'model_type': 'falcon', 'num_hidden_layers': 32, 'hidden_size': 4544, 'num_attention_heads': 71, "
     "'vocab_size': 65024, 'num_kv_heads': 71, 'bias': false}"},
    {"Falcon-40B, as first released", 41.3e9,
     "{'model_type': 'RefinedWeb', 'n_layer': 60, 'hidden_size': 8192, 'n_head': 128, 'n_head_kv': 8, "
     "'vocab_size': 65024}"},
    {"Falcon-180B", 180e9,
     "{'model_type': 'falcon', 'num_hidden_layers': 80, 'hidden_size': 14848, 'num_attention_heads': 232, "
     "'vocab_size': 65024, 'num_kv_heads': 8, 'multi_query': true, 'new_decoder_architecture': true}"},
    {"Pythia 6.9B", 6.857302016e9,
     "{'model_type': 'gpt_neox', 'num_hidden_layers': 32, 'hidden_size': 4096, 'num_attention_heads': 32, "
     "'intermediate_size': 16384, 'vocab_size': 50432}"},
    {"OLMo 7B", 6.89e9,
     "{'model_type': 'olmo', 'num_hidden_layers': 32, 'hidden_size': 4096, 'num_attention_heads': 32, "
     "'intermediate_size': 11008, 'vocab_size': 50304}"},
    {"OLMo 1B, as first released", 1.18e9,
     "{'model_type': 'hf_olmo', 'n_layers': 16, 'd_model': 2048, 'n_heads': 16, 'mlp_ratio': 8, "
     "'mlp_hidden_size': null, 'vocab_size': 50280, 'embedding_size': 50304, 'weight_tying': true}"},
    {"OLMo 2 13B", 13.7e9,
     "{'model_type': 'olmo2', 'num_hidden_layers': 40, 'hidden_size': 5120, 'num_attention_heads': 40, "
     "'intermediate_size': 13824, 'vocab_size': 100352}"},
    {"OLMoE", 6.92e9,
     "{'model_type': 'olmoe', 'num_hidden_layers': 16, 'hidden_size': 2048, 'num_attention_heads': 16, "
     "'intermediate_size': 1024, 'vocab_size': 50304, 'num_experts': 64, 'num_experts_per_tok': 8}"},
    {"ChatGLM-6B", 6.2e9,
     "{'model_type': 'chatglm', 'num_layers': 28, 'hidden_size': 4096, 'num_attention_heads': 32, "
     "'inner_hidden_size': 16384, 'vocab_size': 130528}"},
    {"ChatGLM3-6B", 6.24e9,
     "{'model_type': 'chatglm', 'num_layers': 28, 'hidden_size': 4096, 'num_attention_heads': 32, "
     "'ffn_hidden_size': 13696, 'kv_channels': 128, 'multi_query_attention': true, "
     "'multi_query_group_num': 2, 'padded_vocab_size': 65024, 'add_qkv_bias': true}"},
    {"GLM-4-32B", 32.6e9,
     "{'model_type': 'glm4', 'num_hidden_layers': 61, 'hidden_size': 6144, 'num_attention_heads': 48, "
     "'intermediate_size': 23040, 'vocab_size': 151552, 'num_key_value_heads': 2}"},
    {"GLM-4.5", 355e9,
     "{'model_type': 'glm4_moe', 'num_hidden_layers': 92, 'hidden_size': 5120, 'num_attention_heads': 96, "
     "'intermediate_size': 12288, 'vocab_size': 151552, 'num_key_value_heads': 8, 'head_dim': 128, "
     "'n_routed_experts': 160, 'num_experts_per_tok': 8, 'n_shared_experts': 1, 'moe_intermediate_size': "
     "1536, 'first_k_dense_replace': 3, 'num_nextn_predict_layers': 1}"},
    {"Llama 4 Maverick", 400e9,
     "{'model_type': 'llama4', 'vision_config': {'hidden_size': 1408}, 'text_config': {'model_type': "
     "'llama4_text', 'num_hidden_layers': 48, 'hidden_size': 5120, 'num_attention_heads': 40, "
     "'intermediate_size': 8192, 'vocab_size': 202048, 'num_key_value_heads': 8, 'head_dim': 128, "
     "'intermediate_size_mlp': 16384, 'num_experts_per_tok': 1, 'num_local_experts': 128, "
     "'interleave_moe_layer_step': 2}}"},
    {"gpt-oss-20b", 20.91e9,
     "{'model_type': 'gpt_oss', 'num_hidden_layers': 24, 'hidden_size': 2880, 'num_attention_heads': 64, "
     "'intermediate_size': 2880, 'vocab_size': 201088, 'num_key_value_heads': 8, 'head_dim': 64, "
     "'num_local_experts': 32, 'experts_per_token': 4}"},
    {"Kimi K2", 1026e9,
     "{'model_type': 'kimi_k2', 'num_hidden_layers': 61, 'hidden_size': 7168, 'num_attention_heads': 64, "
     "'intermediate_size': 18432, 'vocab_size': 163840, 'n_routed_experts': 384, 'num_experts_per_tok': 8,"
     " 'n_shared_experts': 1, 'moe_intermediate_size': 2048, 'first_k_dense_replace': 1, 'q_lora_rank': "
     "1536, 'kv_lora_rank': 512, 'qk_nope_head_dim': 128, 'qk_rope_head_dim': 64, 'v_head_dim': 128}"},
    {"DBRX", 132e9,
     "{'model_type': 'dbrx', 'n_layers': 40, 'd_model': 6144, 'n_heads': 48, 'vocab_size': 100352, "
     "'attn_config': {'kv_n_heads': 8}, 'ffn_config': {'ffn_hidden_size': 10752, 'moe_num_experts': 16, "
     "'moe_top_k': 4}}"},
    {"BLOOM", 176.2e9,
     "{'model_type': 'bloom', 'n_layer': 70, 'n_embed': 14336, 'num_attention_heads': 112, 'vocab_size': "
     "250880}"},
    {"LLaVA 1.5's Vicuna 7B", 6.74e9,
     "{'model_type': 'llava', 'text_config': {'model_type': 'llama', 'vocab_size': 32064}}"},
    {"InternLM2 7B, of an unknown type", 7.74e9,
     "{'model_type': 'internlm2', 'num_hidden_layers': 32, 'hidden_size': 4096, 'num_attention_heads': 32,"
     " 'intermediate_size': 14336, 'vocab_size': 92544, 'num_key_value_heads': 8, 'hidden_act': 'silu'}"},
    {"Nemotron-4 340B, likewise", 341e9,
     "{'model_type': 'nemotron', 'num_hidden_layers': 96, 'hidden_size': 18432, 'num_attention_heads': 96,"
     " 'intermediate_size': 73728, 'vocab_size': 256000, 'num_key_value_heads': 8, 'hidden_act': 'relu2'}"},
};

TEST(counts_are_within_a_percent_of_the_published_ones)
{
    for (int i = 0; i < COUNT_OF(published); i++) {
        assert_ok(read_config(published[i].config));
        check_near(transformer_parameters(&model), published[i].parameters, 0.01, published[i].name, __FILE__,
                   __LINE__);
    }
}

#define SMALL \
    "'num_hidden_layers': 4, 'hidden_size': 64, 'num_attention_heads': 4, 'intermediate_size': 128, 'vocab_size': 100"
#define ROUTED SMALL ", 'num_experts': 4, 'num_experts_per_tok': 2, 'moe_intermediate_size': 32"

TEST(experts_are_in_the_layers_that_the_keys_choose)
{
    static const char *const cases[][2] = {
        {"'first_k_dense_replace': 1", "dEEE"},
        {"'decoder_sparse_step': 2", "dEdE"},
        {"'moe_layer_freq': 2", "EdEd"},
        {"'moe_layer_freq': [0, 1, 1, 0]", "dEEd"},
        {"'mlp_only_layers': [2]", "EEdE"},
        {"'moe_layers': [0, 3]", "EddE"},
        {"'moe_layer_start_index': 1, 'moe_layer_end_index': 2", "dEEd"},
        {"'mlp_layer_types': ['dense', 'dense', 'sparse', 'dense']", "ddEd"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(read_config(formatted("{'model_type': 'qwen3_moe', " ROUTED ", %s}", cases[i][0])));
        for (int at = 0; at < 4; at++)
            assert_int_equal(transformer_is_dense(&model, at), cases[i][1][at] == 'd');
    }
}

TEST(what_is_assumed_or_left_out_is_noted)
{
    assert_ok(
        read_config("{'model_type': 'llama', " SMALL ", 'sliding_window': 64, 'use_sliding_window': false}"));
    assert_int_equal(found.noticed.notes.count, 0);
    const double parameters = transformer_parameters(&model);
    static const char *const noted[] = {
        "{'model_type': 'novel', " SMALL "}", "{'model_type': 'llama', " SMALL ", 'sliding_window': 64}",
        "{'model_type': 'llama', " SMALL ", 'num_mtp_layers': 1}",
        "{'model_type': 'x', 'vision_config': {'hidden_size': 8}, 'text_config': {'model_type': 'llama', " SMALL
        "}}"};
    for (int i = 0; i < COUNT_OF(noted); i++) {
        assert_ok(read_config(noted[i]));
        assert_int_equal(found.noticed.notes.count, 1);
        assert_exactly(transformer_parameters(&model), parameters);
    }
    assert_ok(read_config("{'model_type': 'novel', 'transformers_version': '4.40.0', " SMALL "}"));
    assert_true(model.is_tied);
}

TEST(what_is_no_stack_of_decoder_layers_is_refused)
{
    static const char *const keys[] = {"'is_encoder_decoder': true",
                                       "'mamba_d_state': 16",
                                       "'layer_types': ['linear_attention', 'full_attention']",
                                       "'architectures': ['NovelForMaskedLM']",
                                       "'hidden_size_per_layer_input': 8",
                                       "'num_key_value_heads': [1, 2, 2, 4]",
                                       "'num_hidden_layers': 10001"};
    for (int i = 0; i < COUNT_OF(keys); i++)
        assert_refused(read_config(formatted("{'model_type': 'novel', " SMALL ", %s}", keys[i])),
                       "config.json");
    assert_refused(read_config("{'model_type': 'mamba2', 'time_step_limit': [0, Infinity]}"), "state-space");
    assert_refused(read_config("{'model_type': 'llama', 'hidden_size': 64}"), "num_hidden_layers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(counts_are_within_a_percent_of_the_published_ones),
        IN_SCRATCH(experts_are_in_the_layers_that_the_keys_choose),
        IN_SCRATCH(what_is_assumed_or_left_out_is_noted),
        IN_SCRATCH(what_is_no_stack_of_decoder_layers_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
