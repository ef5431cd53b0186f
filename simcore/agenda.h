/* Timed events, earliest first; those of one instant leave in the order they came. A binary heap. */
#pragma once

#include "simcore/network.h"

typedef struct {
    sim_ps at_ps;
    uint64_t order;
    int kind;
    int64_t subject;
} sim_event;

typedef struct {
    LIST_OF(sim_event) heap;
    uint64_t added;
} sim_agenda;

/* When memory runs out the event is lost, and the arena says so. */
void sim_agenda_add(sim_agenda *agenda, arena *memory, sim_ps at_ps, int kind, int64_t subject);

/* The agenda must not be empty. */
sim_event sim_agenda_take(sim_agenda *agenda);

static inline sim_ps sim_agenda_next_ps(const sim_agenda *agenda)
{
    return agenda->heap.count ? agenda->heap.items[0].at_ps : SIM_NEVER;
}
