/* Every parser written here, fed bytes as a user's file would reach it. The fuzzers and the mutation test
 * share them. */
#pragma once

#include "common/status.h"

#include <stdint.h>

typedef struct parser {
    const char *sample; /* its file in tests/samples */
    status (*feed)(const struct parser *self, const uint8_t *bytes, size_t length, message *why);
    const char *scenario; /* that names the file as `input` */
} parser;

/* Ended by one without a sample. */
extern const parser parsers[];
