/* JSON files: small ones as a tree, and large ones a value at a time. */
#pragma once

#include "common/units.h"
#include "models/readers/files.h"

#include <jansson.h>

enum { JSON_TREE_LIMIT_BYTES = 64 << 20 };

bool json_file_recognises(const text_file *file);

/* Parses `length` bytes of the file from `start` on; what follows the value is ignored. The caller
 * owns it. */
status json_file_parse(const text_file *file, const char *start, size_t length, json_t **value, message *why);

/* The end of the value that begins here, or NULL if the text ends first. Only quotes and brackets are
 * checked. */
const char *json_skip_value(const char *start);

/* A number, or one written as a string. The value stays as it is if the member is absent or null. */
status json_quantity(const json_t *object, const char *key, unit_kind unit, double low, double high,
                     double *value, message *why);

/* "" if it is absent, or no string. */
const char *json_text(const json_t *object, const char *key);
