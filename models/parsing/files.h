/* Users' files as text. A file set remembers every file that it has read, so that a study can store them;
 * a sealed set answers from what it was given and never touches the disk. */
#pragma once

#include "models/parsing/gzip.h"

enum {
    FILE_LIMIT_BYTES = 900 << 20 /* also once it is unpacked; SQLite holds no more */,
    MAX_WARNINGS = 100
};

typedef struct {
    const char *path;
    char *bytes; /* as on disk, or the text itself once that is read; either gives the same text */
    size_t length;
    const char *text;
    byte_run binary;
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
    byte_run binary; /* of the one kind that is no text, a Chakra trace, whose text is empty */
} text_file;

/* Copies the file into the set. */
status files_add(file_set *set, const char *path, const void *bytes, size_t length, message *why);

/* `path` is relative to the folder of `beside`, which may be NULL. Returns NULL when memory runs out. */
const char *files_locate(arena *memory, const char *beside, const char *path);

/* Reads the file that files_locate gives, gzipped or not. The text lives as long as the set. */
status files_read(file_set *set, const char *beside, const char *path, text_file *file, message *why);

/* Whether files_read would find it. */
bool files_have(const file_set *set, const char *path);

void files_release(file_set *set);

/* What a reader noticed and did not refuse. A zeroed one with an arena is empty and ready. */
typedef struct {
    LIST_OF(message) notes;
    arena *memory;
} warnings;

status warnings_add(warnings *list, const message *note, message *why);

/* The same for readers, which check the arena later. Beyond MAX_WARNINGS they are dropped. */
void warnings_note(warnings *list, const char *format, ...) PRINTF_LIKE(2);

/* Whether one of the NULL-ended parts is in the first 64 KiB. */
bool text_has_near_start(const text_file *file, const char *const *parts);

/* Letter case aside. */
bool text_has_line_starting(const text_file *file, const char *start);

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

int line_at(const char *text, size_t offset);

/* These put "path: " or "path:line: " before the message, and pass the status on. */
status in_file(status code, const char *path, message *why);
status at_line(status code, const char *path, int line, message *why);

#define BAD_LINE(path, line, why, ...) \
    (message_set(why, __VA_ARGS__), (void)at_line(STATUS_BAD_INPUT, path, line, why), STATUS_BAD_INPUT)
