/* HTML and SVG that grows in memory. Formats are ours and go in as they are; users' text goes through
 * `escaped`. A failed allocation shows in the arena, so one check at the end is enough. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

/* A zeroed one with an arena is empty and ready. */
typedef struct {
    LIST_OF(char) bytes;
    arena *memory;
} markup;

void markup_add(markup *out, const char *format, ...) PRINTF_LIKE(2);

/* Safe in elements and in quoted attributes. Never NULL. */
const char *escaped(const markup *out, const char *text);

/* <tag>text</tag>, with the text escaped. */
void markup_element(markup *out, const char *tag, const char *text);

/* A table row of `th` or `td` cells, which are escaped. */
void markup_row(markup *out, const char *tag, const char *const *cells);
#define MARKUP_ROW(out, tag, ...) markup_row(out, tag, (const char *const[]){__VA_ARGS__, NULL})

/* As one word of a shell's, which cannot pass for an option. */
void markup_shell_word(markup *out, const char *path);

/* Ends it. NULL if memory ran out. */
const char *markup_finish(markup *out);
