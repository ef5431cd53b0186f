/* Memory that is handed out piece by piece and given back all at once. A zeroed arena is empty and ready.
 * Every piece is zeroed and aligned for the widest vector. One thread uses an arena at a time. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    struct arena_block *newest;
    char *next;
    size_t room_bytes;
    bool exhausted; /* some request failed, so a run of requests needs only one check at its end */
} arena;

/* NULL when memory runs out; never for a count of zero. Items of whole cache lines begin on one. */
void *arena_take(arena *memory, size_t count, size_t item_bytes);
char *arena_copy_text(arena *memory, const char *text, size_t length);
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_format_list(arena *memory, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));
void arena_release(arena *memory);

typedef struct {
    arena state;
    char *bytes;
} arena_snapshot;

/* Copies all that the arena holds; false when memory runs out. Restoring puts every byte back where it was,
 * frees what was taken since, and ends the snapshot. */
bool arena_save(const arena *memory, arena_snapshot *snapshot);
void arena_restore(arena *memory, arena_snapshot *snapshot);

/* Moves the first `count` items of the array that `items` points at to one of twice the capacity. */
bool arena_grow(arena *memory, void *items, size_t item_bytes, int count, int *capacity);

#define ARENA_NEW(memory, type, count) ((type *)arena_take(memory, (size_t)(count), sizeof(type)))

/* An array that grows in an arena. */
#define LIST_OF(type)        \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

typedef LIST_OF(const char *) text_list;

/* Past its last item. An empty list has no array, and C allows no arithmetic on NULL. */
#define LIST_END(list) ((list)->count > 0 ? (list)->items + (list)->count : (list)->items)

/* True once the list has room for one more item. */
// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers
#define LIST_RESERVE(memory, list)       \
    ((list)->count < (list)->capacity || \
     arena_grow(memory, &(list)->items, sizeof *(list)->items, (list)->count, &(list)->capacity))
// NOLINTEND(bugprone-sizeof-expression)

/* Appends an item; false when memory runs out. */
#define LIST_PUSH(memory, list, ...) \
    (LIST_RESERVE(memory, list) && ((list)->items[(list)->count++] = (__VA_ARGS__), true))
