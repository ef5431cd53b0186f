/* A decoder-only transformer, by the parameters of its parts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TRANSFORMER_MAX_LAYERS = 10000 };

typedef struct {
    int layers, hidden, heads;
    int experts, experts_per_token; /* 0 for a dense model */
    int dense_layers;               /* of a model with experts, so many have none */
    double attention;               /* of a layer, with its norm */
    double mlp;                     /* that every token passes, with its norm and the router */
    double dense_mlp;               /* the same in the dense layers */
    double expert;                  /* one */
    double embedding, head, last_norm;
    bool is_tied;                                   /* the head is the embedding */
    double score_width;                             /* heads times their size */
    double key_value_width;                         /* of a token's keys and values together */
    uint8_t dense_bits[TRANSFORMER_MAX_LAYERS / 8]; /* which the dense layers are */
} transformer;

/* Once for each. */
static inline void transformer_make_dense(transformer *model, int number)
{
    model->dense_bits[number / 8] |= (uint8_t)(1U << number % 8);
    model->dense_layers++;
}

static inline bool transformer_is_dense(const transformer *model, int number)
{
    return model->dense_bits[number / 8] >> number % 8 & 1;
}

/* The usual kind, with gated MLPs and no biases, as Llama and Mixtral are. */
typedef struct {
    int layers, hidden, heads, kv_heads, head_dim, vocabulary;
    int mlp; /* width of the MLP that every token passes; may be 0 with experts */
    int experts, experts_per_token, expert_mlp; /* all 0 for a dense model */
} transformer_shape;

static inline transformer transformer_of(const transformer_shape *shape)
{
    const double hidden = shape->hidden;
    return (transformer){.layers = shape->layers,
                         .hidden = shape->hidden,
                         .heads = shape->heads,
                         .experts = shape->experts,
                         .experts_per_token = shape->experts_per_token,
                         .attention =
                             2 * hidden * shape->head_dim * ((double)shape->heads + shape->kv_heads) + hidden,
                         .mlp = hidden * (3.0 * shape->mlp + shape->experts + 1),
                         .expert = 3 * hidden * shape->expert_mlp,
                         .embedding = hidden * shape->vocabulary,
                         .head = hidden * shape->vocabulary,
                         .last_norm = hidden,
                         .score_width = (double)shape->heads * shape->head_dim,
                         .key_value_width = 2.0 * shape->kv_heads * shape->head_dim};
}

static inline double transformer_parameters(const transformer *model)
{
    return model->embedding + (model->is_tied ? 0 : model->head) + model->last_norm +
           model->layers * model->attention + model->dense_layers * model->dense_mlp +
           (model->layers - model->dense_layers) * (model->mlp + model->experts * model->expert);
}

/* A token's forward pass costs two FLOPs for each parameter that it meets, and these in each layer for its
 * scores and their weighted sum. The backward pass costs twice as much. */
static inline double transformer_score_flops(const transformer *model, int sequence)
{
    return 4.0 * sequence * model->score_width;
}
