/* The one time that a benchmark's output stands for. docs/reference/benchmark.md lists the forms. */
#pragma once

#include "tuner/shell/shell_command.h"

typedef struct {
    double time_s;
    char form[96]; /* what it is the time of. Only times of one form can be compared */
} timing;

/* A failure's message goes on from "the benchmark ". */
status timing_read(shell_output output, timing *found, message *why);
