/* How each framework cuts a model's gradients, and which parameter server holds which. */
#pragma once

#include "models/workloads/data_parallel/run.h"

/* What is scheduled as one: a layer's tensor in near-equal pieces, or a bucket of layers in one piece. */
typedef struct {
    double piece_bytes;
    int piece_count;
    int layer;        /* whose backward pass completes it; the lowest is the most urgent */
    int needed_by;    /* the layer whose forward pass waits for it */
    int first_server; /* its pieces go to the parameter servers in turn from here */
} tensor;

typedef struct {
    LIST_OF(tensor) tensors; /* in the order of the backward pass */
    int *needed;             /* [layers] pieces before this layer's forward pass */
    double credit_bytes;     /* that may be under way */
} gradient_cut;

/* False when memory runs out. */
bool tensors_cut(const training_run *run, gradient_cut *cut);
