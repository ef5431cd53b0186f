/* A file that a study or a predictor was made from. */
#pragma once

#include "common/status.h"

#include <stddef.h>

typedef struct {
    const char *path;
    const void *bytes;
    size_t length;
} stored_file;

/* The file lasts only as long as the call. */
typedef status (*stored_file_reader)(const stored_file *file, void *context, message *why);
