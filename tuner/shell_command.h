/* Running a command that the user gave, by `sh -c`. */
#pragma once

#include "common/status.h"

#include <stdatomic.h>

typedef struct {
    const char *text;
    const char *const *variables; /* "NAME=value", added to the environment; NULL-ended */
    double timeout_s;
    const atomic_bool *cancel;
} shell_command;

/* Its input is empty, and its output goes to standard error. It fails unless the command exits with 0. One
 * that takes too long or is cancelled is killed, with all that it started. */
status shell_command_run(const shell_command *command, message *why);
