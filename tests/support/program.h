/* The built program, run as a user would run it. */
#pragma once

#include "tests/support/jobs.h"
#include "tests/support/values.h"

#include <sys/types.h>

typedef struct {
    int exit_code; /* 128 + the signal, if one ended it */
    const char *out, *err;
} finished;

typedef struct {
    pid_t id;
    const char *out_path, *err_path;
} child;

extern const char program_path[];

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first word is looked up in PATH. A file size limit of 0 is none. */
child start_process(const char *const *words, long file_limit_bytes);
finished wait_for(child running);
bool is_running(child running);

/* It stops at the first command that fails. */
finished shell(const char *script);

/* These split the line at spaces, and put the program before it. */
child start_rocetune(const char *line, long file_limit_bytes);
finished rocetune(const char *line);

/* What it prints when it succeeds, which it must. */
const char *output_of(const char *line);

/* The same with --json. The value lasts until the end of the test. */
json_t *json_of(const char *line);

/* The line must end with this status, and say so in one line on standard error. */
#define assert_exits(line, code, text) check_exits(line, code, text, __FILE__, __LINE__)
void check_exits(const char *line, int code, const char *text, const char *file, int file_line);

void pause_briefly(void);

int program_leave(void **state);

#define WITH_PROGRAM(test) cmocka_unit_test_setup_teardown(test, scratch_enter, program_leave)
