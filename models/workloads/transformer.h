/* A decoder-only transformer with gated MLPs, as Llama, Qwen and Mixtral are: its parameters and
 * its FLOPs. */
#pragma once

typedef struct {
    int layers, hidden, heads, kv_heads, head_dim, vocabulary;
    int mlp; /* width of the MLP that every token passes; may be 0 with experts */
    int experts, experts_per_token, expert_mlp; /* all 0 for a dense model */
} transformer;

/* The parts of a layer, and the ends of the model, in parameters. */

static inline double transformer_attention(const transformer *shape)
{
    return 2.0 * shape->hidden * shape->head_dim * ((double)shape->heads + shape->kv_heads) + shape->hidden;
}

/* With its norm, and the router if there is one. */
static inline double transformer_mlp(const transformer *shape)
{
    return shape->hidden * (3.0 * shape->mlp + shape->experts + 1);
}

static inline double transformer_expert(const transformer *shape)
{
    return 3.0 * shape->hidden * shape->expert_mlp;
}

/* The input embedding; the output head is as large, and not tied to it. */
static inline double transformer_embedding(const transformer *shape)
{
    return (double)shape->vocabulary * shape->hidden;
}

/* A token's forward pass costs two FLOPs for each parameter that it meets, and these in each layer for its
 * scores and their weighted sum. The backward pass costs twice as much. */
static inline double transformer_score_flops(const transformer *shape, int sequence)
{
    return 4.0 * sequence * shape->heads * shape->head_dim;
}
