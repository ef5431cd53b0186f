/* The packet engine's event queue: a timing wheel, so adding and taking cost the same however many wait.
 *
 * Events are ordered by slot, and within a slot by when they were added. A slot is shorter than a packet and
 * events keep their exact times, so the only effect is on which of two packets that overlap is first in a
 * queue. Events of one instant keep their order, which pause and resume frames rely on. */
#pragma once

#include "simcore/agenda.h"

enum { WHEEL_SLOTS = 1024 };

/* An event, and for most kinds also the packet that it carries. */
typedef struct wheel_node {
    struct wheel_node *next; /* in a slot, a port's queue or the free list */
    sim_ps at_ps;
    struct packet_port *const *port; /* in its route: the port that it waits for, or will reach next */
    int pair;
    uint16_t bytes;
    uint8_t kind;
    bool is_marked;
} wheel_node;

/* `end` points at the last link, so appending needs no test for an empty chain. */
typedef struct {
    wheel_node *first, **end;
} node_chain;

static inline void chain_clear(node_chain *chain)
{
    *chain = (node_chain){NULL, &chain->first};
}

static inline void chain_append(node_chain *chain, wheel_node *node)
{
    node->next = NULL;
    *chain->end = node;
    chain->end = &node->next;
}

typedef struct {
    arena *memory;
    wheel_node *free_nodes;
    int slot_bits; /* a slot lasts 2^slot_bits picoseconds */
    int64_t slot;  /* the current one, counted from time zero */
    node_chain slots[WHEEL_SLOTS];
    uint64_t occupied[WHEEL_SLOTS / 64];
    sim_agenda later; /* beyond one turn of the wheel */
} event_wheel;

void wheel_open(event_wheel *wheel, arena *memory, int slot_bits, sim_ps now_ps);

/* The slow halves of the calls below. */
bool wheel_stock_nodes(event_wheel *wheel);
void wheel_add_later(event_wheel *wheel, wheel_node *node);
bool wheel_turn_far(event_wheel *wheel, sim_ps until_ps);

/* NULL when memory runs out. */
static inline wheel_node *wheel_new_node(event_wheel *wheel)
{
    if (!wheel->free_nodes && !wheel_stock_nodes(wheel))
        return NULL;
    wheel_node *node = wheel->free_nodes;
    wheel->free_nodes = node->next;
    return node;
}

static inline void wheel_free_node(event_wheel *wheel, wheel_node *node)
{
    node->next = wheel->free_nodes;
    wheel->free_nodes = node;
}

static inline void wheel_add(event_wheel *wheel, wheel_node *node)
{
    const int64_t slot = sim_later(node->at_ps >> wheel->slot_bits, wheel->slot);
    if (slot - wheel->slot >= WHEEL_SLOTS / 2) {
        wheel_add_later(wheel, node);
        return;
    }
    const uint64_t index = (uint64_t)slot % WHEEL_SLOTS;
    chain_append(&wheel->slots[index], node);
    wheel->occupied[index / 64] |= (uint64_t)1 << index % 64;
}

/* Turns to the next slot with events and takes them all, unless it begins after `until_ps`. Events that
 * they add to the same slot come with the next call. */
static inline wheel_node *wheel_take_slot(event_wheel *wheel, sim_ps until_ps)
{
    uint64_t index = (uint64_t)wheel->slot % WHEEL_SLOTS;
    const uint64_t ahead = wheel->occupied[index / 64] >> index % 64;
    if (ahead) {
        const int64_t slot = wheel->slot + __builtin_ctzll(ahead);
        if (slot > until_ps >> wheel->slot_bits)
            return NULL;
        wheel->slot = slot;
    } else if (!wheel_turn_far(wheel, until_ps)) {
        return NULL;
    }
    index = (uint64_t)wheel->slot % WHEEL_SLOTS;
    wheel_node *first = wheel->slots[index].first;
    chain_clear(&wheel->slots[index]);
    wheel->occupied[index / 64] &= ~((uint64_t)1 << index % 64);
    return first;
}
