/* The GPUs and switch chips that a scenario can name. docs/reference/scenario.md gives the sources. */
#pragma once

#include "simcore/network.h"

typedef enum { GPU_AMPERE, GPU_HOPPER, GPU_BLACKWELL, GPU_INSTINCT } gpu_generation;

typedef struct {
    gpu_generation generation;
    double nvlink_bps; /* what the collective library reckons with, each way */
} gpu_kind;

typedef struct {
    sim_buffer buffer;
    double pool_share; /* the part of the pool that one port sees */
    double cell_bytes;
} switch_chip;

/* The names are ended by NULL, and index the tables. */
extern const char *const gpu_names[], *const switch_chip_names[];
extern const gpu_kind gpu_kinds[];
extern const switch_chip switch_chips[];

enum { DEFAULT_GPU = 2 };
