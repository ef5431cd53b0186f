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

/* The same for a line that must end with the status 1, and still prints JSON. */
json_t *json_of_failure(const char *line);

/* The text must have each of these flags, keys, files, devices or values, in any words. */
#define assert_names(text, ...) check_names(text, WORDS(__VA_ARGS__), __FILE__, __LINE__)
void check_names(const char *text, const char *const *names, const char *file, int file_line);

/* The line must end with this status, and name the cause likewise in one line on standard error. */
#define assert_exits(line, code, ...) check_exits(line, code, WORDS(__VA_ARGS__), __FILE__, __LINE__)
void check_exits(const char *line, int code, const char *const *names, const char *file, int file_line);

/* The text for people must have these words in this order, wherever its lines are wrapped. */
#define assert_shows(text, words) assert_contains(unwrapped(text), unwrapped(words))
const char *unwrapped(const char *text);

/* The text of the result's note of this kind, or NULL. */
const char *note_text(json_t *result, const char *kind);

static inline bool has_note(json_t *result, const char *kind)
{
    return note_text(result, kind) != NULL;
}

void pause_briefly(void);

int program_leave(void **state);

#define WITH_PROGRAM(test) cmocka_unit_test_setup_teardown(test, scratch_enter, program_leave)
