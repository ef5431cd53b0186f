/* Dependencies among numbered items, as flow lists and model graphs have them. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

typedef struct {
    int earlier, later;
} dependency;

typedef struct {
    int *wait_counts;    /* [count] how many items each waits for */
    int *first_follower; /* [count + 1] each item's part of `followers` */
    int *followers;
    int *order;   /* [count] every item after those that it waits for, and otherwise by number */
    int in_cycle; /* an item that waits for itself, in which case `order` is incomplete; or -1 */
    int *blocker; /* [count] for each item of that cycle, the one that it waits for */
} ordering;

status ordering_build(int count, const dependency *dependencies, int dependency_count, arena *memory,
                      ordering *result, message *why);

/* An item's name in its file, for looking items up. */
typedef struct {
    const char *name;
    int number;
} named_item;

/* Sorts by name. Returns the later of two items with one name, or NULL. */
const named_item *named_items_sort(named_item *items, int count);

/* The number of the item with that name among sorted items, or -1. */
int named_items_find(const named_item *items, int count, const char *name);
