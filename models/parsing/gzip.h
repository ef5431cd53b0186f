/* Whole files in and out of gzip. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

/* With a zero byte after them. */
typedef struct {
    char *bytes;
    size_t length;
} byte_run;

static inline bool gzip_recognises(const char *bytes, size_t length)
{
    return length >= 2 && bytes[0] == '\x1F' && bytes[1] == '\x8B';
}

/* It counts first, so that what would pass the limit is refused without taking memory. Messages lack a
 * subject. */
status gzip_unpack(const char *bytes, size_t length, size_t limit_bytes, arena *memory, byte_run *unpacked,
                   message *why);

status gzip_pack(const char *bytes, size_t length, arena *memory, byte_run *packed, message *why);
