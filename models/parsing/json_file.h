/* JSON files: small ones as a tree, and large ones a value at a time. */
#pragma once

#include "common/units.h"
#include "models/parsing/files.h"

#include <jansson.h>

enum { JSON_TREE_LIMIT_BYTES = 64 << 20 };

bool json_file_recognises(const text_file *file);

/* Parses `length` bytes of the file from `start` on; what follows the value is ignored. The caller
 * owns it. */
status json_file_parse(const text_file *file, const char *start, size_t length, json_t **value, message *why);

/* An object that is a member of the root, or that lies directly in one. It lasts until the visit ends. */
typedef struct {
    const char *member; /* the root's key */
    const char *key;    /* its own in that member; "" in a list, and NULL for the member itself */
    const char *start;
    size_t length;
} json_part;

typedef status json_visitor(void *context, const json_part *part, message *why);

/* Visits each such object as it ends, in no more memory than its keys take. */
status json_file_walk(const text_file *file, json_visitor *visit, void *context, message *why);

/* A number, or one written as a string. The value stays as it is if the member is absent or null. */
status json_quantity(const json_t *object, const char *key, unit_kind unit, double low, double high,
                     double *value, message *why);

/* "" if it is absent, or no string. */
const char *json_text(const json_t *object, const char *key);
