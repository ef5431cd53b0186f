/* A scenario's files on their way into the database, and back. */
#pragma once

#include "db/studies.h"
#include "models/readers/files.h"

/* As many as the set has, pointing into it; NULL when memory runs out. */
static inline const stored_file *stored_files_of(const file_set *set, arena *memory)
{
    stored_file *stored = ARENA_NEW(memory, stored_file, set->files.count);
    for (int i = 0; stored && i < set->files.count; i++)
        stored[i] =
            (stored_file){set->files.items[i].path, set->files.items[i].bytes, set->files.items[i].length};
    return stored;
}

/* A stored_file_reader whose context is a file set. */
static inline status take_stored_file(const stored_file *file, void *set, message *why)
{
    return files_add(set, file->path, file->bytes, file->length, why);
}
