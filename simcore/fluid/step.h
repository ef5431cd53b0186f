/* What all parts of the fluid engine know of a step. */
#pragma once

#include "common/team.h"
#include "simcore/network.h"

typedef struct {
    sim_ps now_ps; /* the end of the latest step; the runtime may be up to a base step ahead */
    sim_ps from_ps, earlier_from_ps; /* where it began, and the one before */
    double step_ps, per_step_ps;     /* its length, and the inverse */
    int64_t number;
    sim_ps base_step_ps, short_step_ps;
} step_clock;

/* Byte counts are multiples of 1/256, so that every sum is exact and no byte is ever lost. Adding this
 * number and taking it away again rounds to that grid. */
#define GRID_ROUNDER 0x1.8p44

static inline double on_grid(double bytes)
{
    return (bytes + GRID_ROUNDER) - GRID_ROUNDER;
}

typedef double parcel __attribute__((vector_size(2 * sizeof(double))));
enum { BYTES, MARKED }; /* a parcel's bytes, and how many of them carry an ECN mark */

typedef struct {
    int *items, count; /* of a capacity fixed at the start */
} index_list;

static inline index_list new_index_list(arena *memory, int capacity)
{
    return (index_list){ARENA_NEW(memory, int, capacity), 0};
}

static inline void index_push(index_list *list, int index)
{
    list->items[list->count++] = index;
}

/* A large fabric's flows and ports overflow the cache, so those that come so much later in a list are called
 * for early. */
enum { FETCH_AHEAD = 3 };

/* One thread's part of a list. Parts are put together in order, so their number changes no result. */
typedef struct {
    int first, end;
} index_range;

/* Each part begins at a multiple of `grain`. */
static inline index_range range_of_part(int count, int grain, int part, int part_count)
{
    const int each = (count / part_count / grain + 1) * grain;
    return (index_range){(int)sim_earlier((int64_t)part * each, count),
                         (int)sim_earlier((part + 1LL) * each, count)};
}
