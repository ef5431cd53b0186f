/* Users' files as text. A file set remembers every file that it has read, so that a study can store them;
 * a sealed set answers from what it was given and never touches the disk. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

enum { FILE_LIMIT_BYTES = 256 << 20 };

typedef struct {
    const char *path;
    const char *bytes; /* as on disk */
    size_t length;
} source_file;

typedef struct {
    LIST_OF(source_file) files;
    bool is_sealed;
    arena memory;
} file_set;

/* UTF-8 without a byte-order mark, with every line ended by '\n' alone. */
typedef struct {
    const char *path;
    const char *text;
} text_file;

/* Copies the file into the set. */
status files_add(file_set *set, const char *path, const void *bytes, size_t length, message *why);

/* `path` is relative to the folder of `beside`, which may be NULL. Returns NULL when memory runs out. */
const char *files_locate(arena *memory, const char *beside, const char *path);

/* Reads the file that files_locate gives. The text lives as long as the set. */
status files_read(file_set *set, const char *beside, const char *path, text_file *file, message *why);

void files_release(file_set *set);

/* What a reader noticed and did not refuse. A zeroed one with an arena is empty and ready. */
typedef struct {
    LIST_OF(message) notes;
    arena *memory;
} warnings;

status warnings_add(warnings *list, const message *note, message *why);

/* Walks a text line by line. */
typedef struct {
    const char *rest;
    const char *start; /* of the current line */
    size_t length;     /* without its '\n' */
    int number;
} line_cursor;

static inline line_cursor lines_of(const text_file *file)
{
    return (line_cursor){.rest = file->text};
}

bool lines_next(line_cursor *cursor);

/* Puts "path:line: " before the message, and passes the status on. */
status at_line(status code, const char *path, int line, message *why);

#define BAD_LINE(path, line, why, ...) \
    (message_set(why, __VA_ARGS__), (void)at_line(STATUS_BAD_INPUT, path, line, why), STATUS_BAD_INPUT)
