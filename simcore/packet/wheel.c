#include "simcore/packet/wheel.h"

/* The first occupied slot from the current one on. There must be one. */
static int64_t next_occupied_slot(const event_wheel *wheel)
{
    for (int64_t slot = wheel->slot;; slot = (slot | 63) + 1) {
        const unsigned index = (unsigned)(slot & (WHEEL_SLOTS - 1));
        const uint64_t ahead = wheel->occupied[index / 64] >> index % 64;
        if (ahead)
            return slot + __builtin_ctzll(ahead);
    }
}

bool wheel_turn(event_wheel *wheel, sim_ps until_ps)
{
    const unsigned current = (unsigned)(wheel->slot & (WHEEL_SLOTS - 1));
    if (!wheel->slots[current].first)
        wheel->occupied[current / 64] &= ~((uint64_t)1 << current % 64);
    if (wheel->count == 0 && wheel->later.heap.count == 0)
        return false;
    const int64_t slot =
        wheel->count > 0 ? next_occupied_slot(wheel) : sim_agenda_next_ps(&wheel->later) >> WHEEL_SLOT_BITS;
    if (slot > until_ps >> WHEEL_SLOT_BITS)
        return false;
    wheel->slot = slot;
    while ((sim_agenda_next_ps(&wheel->later) >> WHEEL_SLOT_BITS) - slot < WHEEL_SLOTS)
        wheel_add(wheel, (int)sim_agenda_take(&wheel->later).subject);
    return true;
}
