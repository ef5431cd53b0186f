/* A scenario's files on their way into the database, and back. */
#pragma once

#include "db/studies.h"
#include "models/parsing/files.h"
#include "models/parsing/gzip.h"

enum { PACKED_FROM_BYTES = 8 << 20 };

/* As many as the set has, the large ones gzipped; NULL when memory runs out. */
static inline const stored_file *stored_files_of(const file_set *set, arena *memory)
{
    stored_file *stored = ARENA_NEW(memory, stored_file, set->files.count);
    for (int i = 0; stored && i < set->files.count; i++) {
        const source_file *file = &set->files.items[i];
        byte_run content = {file->bytes, file->length};
        message ignored;
        if (file->length >= PACKED_FROM_BYTES && !gzip_recognises(file->bytes, file->length) &&
            gzip_pack(file->bytes, file->length, memory, &content, &ignored) != STATUS_OK)
            return NULL;
        stored[i] = (stored_file){file->path, content.bytes, content.length};
    }
    return stored;
}

/* A stored_file_reader whose context is a file set. */
static inline status take_stored_file(const stored_file *file, void *set, message *why)
{
    return files_add(set, file->path, file->bytes, file->length, why);
}
