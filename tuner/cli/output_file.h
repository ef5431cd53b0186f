/* Files that commands write. Each appears whole or not at all, and never in the place of a file of another
 * kind. */
#pragma once

#include "common/status.h"

#include <stdio.h>

typedef status (*output_writer)(FILE *stream, const void *context, message *why);

/* A file that exists is replaced only if it is empty or begins with `mark`, as an earlier output would. With
 * a NULL mark it must be empty. A device or a pipe is simply written to, and "-" is standard output. */
status output_write(const char *path, const char *mark, output_writer write, const void *context,
                    message *why);

/* The same check alone, for use before long work. */
status output_check(const char *path, const char *mark, message *why);

/* An output_writer whose context is a text. */
status output_text(FILE *stream, const void *text, message *why);
