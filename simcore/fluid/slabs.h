/* The storage of a port's queue: changes of shape, which keep the queued bytes and their order. */
#pragma once

#include "simcore/fluid/step.h"

/* A FIFO queue as a ring of slabs. A slab is one step's arrivals, a parcel for each entry. */
typedef struct {
    int width, capacity; /* powers of two */
    int head, count;
    parcel *parcels; /* [capacity][width] */
    double *bytes;   /* [capacity] each slab's total */
} slab_ring;

/* False means that memory ran out. */
bool slabs_add_column(slab_ring *slabs, arena *memory, int column);
void slabs_move_column(slab_ring *slabs, int from, int to);
bool slabs_grow(slab_ring *slabs, arena *memory, int columns);

static inline int slab_index(const slab_ring *slabs, int age)
{
    return (slabs->head + age) & (slabs->capacity - 1);
}

static inline parcel *slab_parcels(const slab_ring *slabs, int index)
{
    return slabs->parcels + (size_t)index * (size_t)slabs->width;
}
