#include "models/parsing/ordering.h"

#include "simcore/agenda.h"

#include <stdlib.h>
#include <string.h>

/* Every unplaced item waits for another, so walking back from one must come round. */
static void find_cycle(int count, const dependency *dependencies, int dependency_count, const int *waits_left,
                       ordering *result)
{
    for (const dependency *edge = dependencies; edge < dependencies + dependency_count; edge++) {
        if (waits_left[edge->earlier] > 0) {
            result->blocker[edge->later] = edge->earlier;
            result->in_cycle = edge->later;
        }
    }
    for (int i = 0; i < count; i++)
        result->in_cycle = result->blocker[result->in_cycle];
}

status ordering_build(int count, const dependency *dependencies, int dependency_count, arena *memory,
                      ordering *result, message *why)
{
    *result = (ordering){.wait_counts = ARENA_NEW(memory, int, count),
                         .first_follower = ARENA_NEW(memory, int, count + 1),
                         .followers = ARENA_NEW(memory, int, dependency_count),
                         .order = ARENA_NEW(memory, int, count),
                         .blocker = ARENA_NEW(memory, int, count),
                         .in_cycle = -1};
    int *waits_left = ARENA_NEW(memory, int, count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);

    for (int d = 0; d < dependency_count; d++) {
        waits_left[dependencies[d].later] = ++result->wait_counts[dependencies[d].later];
        result->first_follower[dependencies[d].earlier]++;
    }
    for (int item = 1; item <= count; item++)
        result->first_follower[item] += result->first_follower[item - 1];
    for (int d = dependency_count - 1; d >= 0; d--)
        result->followers[--result->first_follower[dependencies[d].earlier]] = dependencies[d].later;

    sim_agenda ready = {0}; /* keyed by number */
    for (int item = 0; item < count; item++)
        if (waits_left[item] == 0)
            sim_agenda_add(&ready, memory, item, 0, item);
    int placed = 0;
    while (ready.heap.count > 0) {
        const int item = result->order[placed++] = (int)sim_agenda_take(&ready).subject;
        for (int f = result->first_follower[item]; f < result->first_follower[item + 1]; f++)
            if (--waits_left[result->followers[f]] == 0)
                sim_agenda_add(&ready, memory, result->followers[f], 0, result->followers[f]);
    }
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (placed < count)
        find_cycle(count, dependencies, dependency_count, waits_left, result);
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named_item *)a)->name, ((const named_item *)b)->name);
}

const named_item *named_items_sort(named_item *items, int count)
{
    qsort(items, (size_t)count, sizeof *items, compare_names);
    for (int i = 1; i < count; i++)
        if (compare_names(&items[i - 1], &items[i]) == 0)
            return &items[items[i].number > items[i - 1].number ? i : i - 1];
    return NULL;
}

int named_items_find(const named_item *items, int count, const char *name)
{
    const named_item *found =
        bsearch(&(named_item){name, 0}, items, (size_t)count, sizeof *items, compare_names);
    return found ? found->number : -1;
}
