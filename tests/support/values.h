/* JSON values that last until the end of the test. */
#pragma once

#include "tests/support/scratch.h"
#include "tuner/json/json.h"

/* Takes over the value, which must not be NULL. */
json_t *kept_value(json_t *value);
json_t *parsed(const char *text);

/* A part of the value by a path such as "current.metrics.pause_time_us" or "notes.0.kind". It must exist. */
json_t *at(json_t *value, const char *path);
double number_at(json_t *value, const char *path);
const char *text_at(json_t *value, const char *path);

int values_leave(void **state);
void values_release(void);

#define WITH_VALUES(test) cmocka_unit_test_setup_teardown(test, scratch_enter, values_leave)
