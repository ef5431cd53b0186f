#include "simcore/fluid/slabs.h"

#include <string.h>

static bool reshape(slab_ring *slabs, arena *memory, int width, int capacity, int columns)
{
    slab_ring moved = {.parcels = ARENA_NEW(memory, parcel, (size_t)width * (size_t)capacity),
                       .bytes = ARENA_NEW(memory, double, capacity),
                       .width = width,
                       .capacity = capacity,
                       .count = slabs->count};
    if (!moved.parcels || !moved.bytes)
        return false;
    for (int age = 0; age < slabs->count; age++) {
        const int index = slab_index(slabs, age);
        memcpy(slab_parcels(&moved, age), slab_parcels(slabs, index), (size_t)columns * sizeof(parcel));
        moved.bytes[age] = slabs->bytes[index];
    }
    *slabs = moved;
    return true;
}

/* A port gets its ring when it first queues; until then only the width is kept. */
bool slabs_add_column(slab_ring *slabs, arena *memory, int column)
{
    if (column == slabs->width) {
        const int width = column ? 2 * column : 2;
        if (slabs->capacity == 0)
            slabs->width = width;
        else if (!reshape(slabs, memory, width, slabs->capacity, column))
            return false;
    }
    for (int age = 0; age < slabs->count; age++)
        slab_parcels(slabs, slab_index(slabs, age))[column] = (parcel){0};
    return true;
}

void slabs_move_column(slab_ring *slabs, int from, int to)
{
    for (int age = 0; age < slabs->count; age++) {
        parcel *parcels = slab_parcels(slabs, slab_index(slabs, age));
        parcels[to] = parcels[from];
    }
}

bool slabs_grow(slab_ring *slabs, arena *memory, int columns)
{
    return reshape(slabs, memory, slabs->width, slabs->capacity ? 2 * slabs->capacity : 16, columns);
}
