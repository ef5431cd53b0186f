/* What passes between a running command and the person at the terminal: Ctrl-C, warnings and progress. All
 * of it goes to standard error, where a failure to write is not worth stopping for. */
#pragma once

#include "tuner/samples/evaluator.h"

enum { EXIT_INTERRUPTED = 130 };

/* From now on the first SIGINT or SIGTERM sets a flag, and a second ends the process. So does the passing of
 * half a second or so, for work that is too busy to look: databases and files are safe against that. */
void terminal_catch_interrupts(void);
const atomic_bool *terminal_interrupted(void);

/* No time limit follows an interrupt, since the command must say how it left the devices. A lost terminal
 * is an interrupt too, and a switch that hangs up does not end the process. */
void terminal_be_patient(void);

/* Gives the bench its workers, that flag and a progress line. */
void terminal_attend(evaluator *bench, const worker_pool *workers);

/* One line, after the program's name. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1);

void terminal_warn(const warnings *noticed);

/* Progress is one line that is drawn over on a terminal, and a line now and then elsewhere. */
void terminal_show_share(const char *activity, double share_done);
void terminal_show_time_left(const char *activity, double left_s);
void terminal_clear_progress(void);
