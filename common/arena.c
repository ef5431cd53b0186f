#include "common/arena.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT_BYTES = 32, CACHE_LINE_BYTES = 64 };

/* Under AddressSanitizer every piece is a block of its own, so that overruns show. */
#ifdef ROCETUNE_SANITIZE
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 32 * 1024 };
#endif

struct arena_block {
    struct arena_block *older;
    size_t bytes; /* with this header */
};

static char *add_block(arena *memory, size_t bytes)
{
    struct arena_block *block = calloc(1, sizeof *block + CACHE_LINE_BYTES + bytes);
    if (!block) {
        memory->exhausted = true;
        return NULL;
    }
    *block = (struct arena_block){memory->newest, sizeof *block + CACHE_LINE_BYTES + bytes};
    memory->newest = block;
    char *start = (char *)(block + 1);
    return start + (CACHE_LINE_BYTES - (uintptr_t)start % CACHE_LINE_BYTES);
}

void *arena_take(arena *memory, size_t count, size_t item_bytes)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2) {
        memory->exhausted = true;
        return NULL;
    }
    if (bytes >= BLOCK_BYTES / 4 + 1 || BLOCK_BYTES == 0)
        return add_block(memory, bytes);

    bytes = (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    if (item_bytes % CACHE_LINE_BYTES == 0 && (uintptr_t)memory->next % CACHE_LINE_BYTES != 0) {
        memory->next += ALIGNMENT_BYTES; /* a block ends on a line, so there is room */
        memory->room_bytes -= ALIGNMENT_BYTES;
    }
    if (!memory->next || bytes > memory->room_bytes) {
        memory->next = add_block(memory, BLOCK_BYTES);
        memory->room_bytes = BLOCK_BYTES;
        if (!memory->next)
            return NULL;
    }
    void *piece = memory->next;
    memory->next += bytes;
    memory->room_bytes -= bytes;
    return piece;
}

char *arena_copy_text(arena *memory, const char *text, size_t length)
{
    char *copy = arena_take(memory, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

bool arena_grow(arena *memory, void *items, size_t item_bytes, int count, int *capacity)
{
    if (*capacity > INT_MAX / 2) {
        memory->exhausted = true;
        return false;
    }
    const int larger = *capacity ? 2 * *capacity : 4;
    void *old, *moved = arena_take(memory, (size_t)larger, item_bytes);
    if (!moved)
        return false;
    memcpy(&old, items, sizeof old);
    if (count > 0)
        memcpy(moved, old, (size_t)count * item_bytes);
    memcpy(items, &moved, sizeof moved);
    *capacity = larger;
    return true;
}

char *arena_format(arena *memory, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = arena_format_list(memory, format, values);
    va_end(values);
    return text;
}

char *arena_format_list(arena *memory, const char *format, va_list values)
{
    char *made;
    const int length = vasprintf(&made, format, values);
    if (length < 0) {
        memory->exhausted = true;
        return NULL;
    }
    char *text = arena_copy_text(memory, made, (size_t)length);
    free(made);
    return text;
}

static void free_blocks_after(arena *memory, const struct arena_block *kept)
{
    while (memory->newest != kept) {
        struct arena_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}

void arena_release(arena *memory)
{
    free_blocks_after(memory, NULL);
    *memory = (arena){0};
}

bool arena_save(const arena *memory, arena_snapshot *snapshot)
{
    size_t total = 1;
    for (const struct arena_block *block = memory->newest; block; block = block->older)
        total += block->bytes;
    *snapshot = (arena_snapshot){*memory, calloc(1, total)};
    char *next = snapshot->bytes;
    for (const struct arena_block *block = memory->newest; next && block; block = block->older)
        next = mempcpy(next, block, block->bytes);
    return snapshot->bytes != NULL;
}

void arena_restore(arena *memory, arena_snapshot *snapshot)
{
    free_blocks_after(memory, snapshot->state.newest);
    const char *next = snapshot->bytes;
    for (struct arena_block *block = memory->newest; block; block = block->older) {
        memcpy(block, next, block->bytes);
        next += block->bytes;
    }
    *memory = snapshot->state;
    free(snapshot->bytes);
    *snapshot = (arena_snapshot){0};
}
