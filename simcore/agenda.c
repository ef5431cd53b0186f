#include "simcore/agenda.h"

static bool precedes(const sim_event *a, const sim_event *b)
{
    return a->at_ps < b->at_ps || (a->at_ps == b->at_ps && a->order < b->order);
}

void sim_agenda_add(sim_agenda *agenda, arena *memory, sim_ps at_ps, int kind, int64_t subject)
{
    if (!LIST_RESERVE(memory, &agenda->heap))
        return;
    const sim_event event = {at_ps, agenda->added++, kind, subject};
    sim_event *heap = agenda->heap.items;
    int hole = agenda->heap.count++;
    for (; hole > 0 && precedes(&event, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = event;
}

sim_event sim_agenda_take(sim_agenda *agenda)
{
    sim_event *heap = agenda->heap.items;
    const int count = --agenda->heap.count;
    const sim_event first = heap[0], last = heap[count];
    int hole = 0;
    for (int child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    return first;
}
