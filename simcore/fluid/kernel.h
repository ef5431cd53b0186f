/* The senders' and receivers' half of a step, written once over a vector type. The build compiles it twice:
 * for any processor, and with FLUID_KERNEL_AVX2. No result depends on the width: operations are lane by
 * lane, the one sum is exact, and a minimum has no order.
 *
 * It calls nothing: going from AVX2 code into ordinary code in mid-loop doubles the cost of both. */
#pragma once

#include "simcore/fluid/lanes.h"

/* One thread's lanes in a step. The lists have room for all of them. */
typedef struct {
    _Alignas(64) lane_set *lanes;
    const step_clock *clock;
    bool has_windows;
    index_range range;    /* it begins with a block */
    index_list due;       /* lanes whose rate may change in the step */
    index_list attention; /* flows that it has brought a mark, the end of a message or of a byte counter */
    double delivered_bytes, ending_step_ps;
} lane_part;

typedef struct {
    void (*pace)(lane_part *part);    /* a step's bytes at each rate; lists the due */
    void (*offer)(lane_part *part);   /* senders fill their cells */
    void (*collect)(lane_part *part); /* receivers empty them */
    double (*calm_ps)(const lane_set *lanes,
                      const step_clock *clock); /* until any lane's rate could change */
} fluid_kernel;

extern const fluid_kernel fluid_kernel_portable, fluid_kernel_avx2;
