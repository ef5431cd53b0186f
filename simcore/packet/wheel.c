#include "simcore/packet/wheel.h"

enum { NODES_PER_STOCK = 1024 };

void wheel_open(event_wheel *wheel, arena *memory, int slot_bits, sim_ps now_ps)
{
    wheel->memory = memory;
    wheel->slot_bits = slot_bits;
    wheel->slot = now_ps >> slot_bits;
    for (int index = 0; index < WHEEL_SLOTS; index++)
        chain_clear(&wheel->slots[index]);
}

bool wheel_stock_nodes(event_wheel *wheel)
{
    wheel_node *nodes = ARENA_NEW(wheel->memory, wheel_node, NODES_PER_STOCK);
    for (int i = NODES_PER_STOCK - 1; nodes && i >= 0; i--)
        wheel_free_node(wheel, &nodes[i]);
    return nodes != NULL;
}

void wheel_add_later(event_wheel *wheel, wheel_node *node)
{
    sim_agenda_add(&wheel->later, wheel->memory, node->at_ps, 0, (intptr_t)node);
}

/* The first occupied slot after the current word of the bitmap, or SIM_NEVER. */
static int64_t next_occupied_slot(const event_wheel *wheel)
{
    for (int64_t slot = (wheel->slot | 63) + 1; slot < wheel->slot + WHEEL_SLOTS - 64; slot += 64) {
        const uint64_t word = wheel->occupied[(uint64_t)slot % WHEEL_SLOTS / 64];
        if (word)
            return slot + __builtin_ctzll(word);
    }
    return SIM_NEVER;
}

/* Later events move in only here, when the wheel leaves a word of the bitmap. That is soon enough, because
 * none is nearer than half a turn less a word. */
bool wheel_turn_far(event_wheel *wheel, sim_ps until_ps)
{
    const sim_ps later_ps = sim_agenda_next_ps(&wheel->later);
    const int64_t slot = sim_earlier(next_occupied_slot(wheel),
                                     later_ps == SIM_NEVER ? SIM_NEVER : later_ps >> wheel->slot_bits);
    if (slot == SIM_NEVER || slot > until_ps >> wheel->slot_bits)
        return false;
    wheel->slot = slot;
    while ((sim_agenda_next_ps(&wheel->later) >> wheel->slot_bits) - slot < WHEEL_SLOTS / 2)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the agenda carries the node's address
        wheel_add(wheel, (wheel_node *)(intptr_t)sim_agenda_take(&wheel->later).subject);
    return true;
}
