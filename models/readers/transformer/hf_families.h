/* What a config.json leaves to its model_type. The facts are those of the classes in Hugging Face's
 * transformers 5.9, or of the code that comes with a model. */
#pragma once

#include <jansson.h>

typedef enum {
    HF_TIED = 1 << 0,        /* unless the file says otherwise */
    HF_PLAIN_MLP = 1 << 1,   /* two matrices, without a gate */
    HF_FUSED_WIDTH = 1 << 2, /* the MLP's stated width counts its gate as well */
    HF_BIASES = 1 << 3,      /* in attention and the MLP, unless the file says otherwise */
    HF_QKV_BIAS = 1 << 4,    /* of queries, keys and values alone */
    HF_HEAD_BIAS = 1 << 5,
    HF_NORM_BIAS = 1 << 6,
    HF_HEAD_NORMS = 1 << 7, /* of queries and keys, as wide as a head */
    HF_WIDE_NORMS = 1 << 8, /* the same, over all heads */
    HF_POSITIONS = 1 << 9,  /* learnt ones */
    HF_LATENT = 1 << 10,    /* DeepSeek's attention */
    HF_EXPERTS = 1 << 11,
    HF_SHARED_EXPERT = 1 << 12, /* one, which no key states */
    HF_SHARED_GATE = 1 << 13,
    HF_MULTI_QUERY = 1 << 14, /* unless the file says otherwise */
    HF_FALCON = 1 << 15,      /* its keys choose among three kinds of layer */
    HF_STRICT = 1 << 16,      /* a file of its own must state its sizes; the defaults are for nested ones */
    HF_UNKNOWN = 1 << 17,
} hf_trait;

typedef struct {
    const char *key;
    int value;
} hf_default;

typedef struct {
    const char *const *types;
    int norms; /* with weights, as wide as the model, in a layer */
    unsigned traits;
    const hf_default *defaults; /* ended by one without a key; or NULL */
    const char *only_with;      /* a key that tells it from a later family of the same name; or NULL */
} hf_family;

/* Never NULL: an unknown type gets a family with HF_UNKNOWN. */
const hf_family *hf_family_of(const char *type, const json_t *decoder);
