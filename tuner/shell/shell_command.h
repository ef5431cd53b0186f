/* Running a command that the user gave, by `sh -c`. */
#pragma once

#include "common/arena.h"
#include "common/status.h"

#include <stdatomic.h>

typedef struct {
    const char *text;
    const char *const *variables; /* "NAME=value" to set one and "NAME" to remove one; NULL-ended */
    double timeout_s;
    const atomic_bool *cancel;
    const char *input; /* or NULL for none */
} shell_command;

/* Zero bytes have become spaces. */
typedef struct {
    const char *out, *err;
} shell_output;

/* Its output goes to standard error. It fails unless the command exits with 0. If it takes too long, if it is
 * cancelled, or if this process dies, all that it started gets SIGTERM and a few seconds later SIGKILL. */
status shell_command_run(const shell_command *command, message *why);

/* The same, but its output is kept in `memory`, also if it fails. */
status shell_command_capture(const shell_command *command, arena *memory, shell_output *output, message *why);

/* The last line that has any text, or "". */
message shell_last_line(const char *text);
