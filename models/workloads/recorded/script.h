/* A job that follows a fixed list of steps, all ranks together: what a recorded workload comes down to. */
#pragma once

#include "models/collectives/collectives.h"

/* It waits, computes, and then posts its collective, if it has one. */
typedef struct {
    int awaited_count; /* of the collectives in the background, in the order of the steps */
    double compute_s;
    collective_kind kind;
    double bytes;          /* one rank's whole buffer; 0 for no collective */
    int stride, size;      /* of the groups of ranks that run it */
    bool is_in_background; /* those run one at a time, and the iteration waits for all */
    double after_s;        /* from its end until its result can be used */
} script_step;

typedef struct {
    LIST_OF(script_step) steps;
    int gpus;
} script;

enum { MAX_SCRIPT_STEPS = 3000000 };

/* What a scenario adds to a recorded workload. */
typedef struct {
    int gpus;            /* 0 to take the file's */
    int available_gpus;  /* for a file that gives none */
    int first_dimension; /* of ASTRA-sim's topology */
} script_frame;

/* Refuses a recorded job whose run is too large, or never uses the fabric. */
status script_check_size(const job *work, double compute_s, double gpu_bytes, int gpus, const fabric *net,
                         message *why);

/* The caller has set the job's overhead and iterations. The script must outlive the job. */
status script_compile(const script *listed, placement placed, const fabric *net, arena *memory, job *work,
                      message *why);
