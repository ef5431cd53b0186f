/* The packet engine's event queue: a timing wheel, so adding and taking cost the same however many wait.
 *
 * Events are ordered by slot, about 4 ns, and within a slot by arrival. They keep their exact times, so the
 * only effect is on which of two packets within 4 ns of each other is first in a queue. Events of one
 * instant keep their order, which pause and resume frames rely on. */
#pragma once

#include "simcore/agenda.h"

enum { WHEEL_SLOT_BITS = 12, WHEEL_SLOTS = 4096 };

/* An event, and for most kinds also the packet that it carries. Node 0 is never used. */
typedef struct {
    sim_ps at_ps;
    float bytes;
    int next; /* in a slot, a port's queue or the free list */
    int subject;
    uint8_t kind, hop;
    bool is_marked;
} wheel_node;

typedef struct {
    int first, last;
} wheel_chain;

typedef struct {
    arena *memory;
    LIST_OF(wheel_node) nodes;
    int free_node;
    int64_t slot; /* the current one, counted from time zero */
    wheel_chain slots[WHEEL_SLOTS];
    uint64_t occupied[WHEEL_SLOTS / 64];
    int count;        /* in the slots */
    sim_agenda later; /* beyond one turn of the wheel */
} event_wheel;

static inline void wheel_chain_append(wheel_node *nodes, wheel_chain *chain, int node)
{
    nodes[node].next = 0;
    *(chain->first ? &nodes[chain->last].next : &chain->first) = node;
    chain->last = node;
}

/* 0 when memory runs out. Pointers to nodes do not survive this call. */
static inline int wheel_new_node(event_wheel *wheel)
{
    const int node = wheel->free_node;
    if (!node)
        return LIST_RESERVE(wheel->memory, &wheel->nodes) ? wheel->nodes.count++ : 0;
    wheel->free_node = wheel->nodes.items[node].next;
    return node;
}

static inline void wheel_free_node(event_wheel *wheel, int node)
{
    wheel->nodes.items[node].next = wheel->free_node;
    wheel->free_node = node;
}

static inline void wheel_add(event_wheel *wheel, int node)
{
    const sim_ps at_ps = wheel->nodes.items[node].at_ps;
    const int64_t slot = sim_later(at_ps >> WHEEL_SLOT_BITS, wheel->slot);
    if (slot - wheel->slot >= WHEEL_SLOTS) {
        sim_agenda_add(&wheel->later, wheel->memory, at_ps, 0, node);
        return;
    }
    const unsigned index = (unsigned)(slot & (WHEEL_SLOTS - 1));
    wheel_chain_append(wheel->nodes.items, &wheel->slots[index], node);
    wheel->occupied[index / 64] |= (uint64_t)1 << index % 64;
    wheel->count++;
}

/* Turns to the next slot with an event, unless that begins after `until_ps`. */
bool wheel_turn(event_wheel *wheel, sim_ps until_ps);

/* The next event of the current slot, or 0. */
static inline int wheel_take(event_wheel *wheel)
{
    wheel_chain *chain = &wheel->slots[wheel->slot & (WHEEL_SLOTS - 1)];
    const int node = chain->first;
    if (node) {
        chain->first = wheel->nodes.items[node].next;
        wheel->count--;
    }
    return node;
}
