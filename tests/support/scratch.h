/* Files for tests. Each test runs in a new, empty folder, and what it takes from `test_memory` lasts
 * as long. */
#pragma once

#include "common/arena.h"
#include "tests/support/check.h"

extern arena test_memory;

int scratch_enter(void **state);
int scratch_leave(void **state);

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

char *formatted(const char *format, ...) PRINTF_LIKE(1);

void write_bytes(const char *path, const void *bytes, size_t length);
void write_text(const char *path, const char *text);

/* Ended by a zero. `length` may be NULL. */
char *read_whole(const char *path, size_t *length);

bool file_exists(const char *path);
