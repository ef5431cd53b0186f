/* cmocka, and the assertions that most tests here want. */
#pragma once

#include "common/status.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* For every call's message. */
extern message said;

/* Fails the test. Unlike cmocka's own, the static analyser knows that it does not return. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#define require(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, "not true: %s", #condition))

/* The call was given &said. A refusal is held to its status and to what it must name: the file and line, the
 * key, or the value. */
#define assert_ok(call) ((call) == STATUS_OK ? (void)0 : fail_at(__FILE__, __LINE__, "%s", said.text))
#define assert_says(call, code, ...) \
    check_says(call, code, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define assert_refused(call, ...) assert_says(call, STATUS_BAD_INPUT, __VA_ARGS__)

#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, share) check_near(value, expected, share, #value, __FILE__, __LINE__)
#define assert_exactly(value, expected) assert_near(value, expected, 0)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_says(status actual, status expected, const char *const *parts, const char *file, int line);
void check_between(double value, double low, double high, const char *name, const char *file, int line);
void check_near(double value, double expected, double share, const char *name, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
