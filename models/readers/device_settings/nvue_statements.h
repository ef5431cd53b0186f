/* NVUE's commands, or the YAML or JSON that nests the same words, as a series of statements. */
#pragma once

#include "models/parsing/files.h"

enum { NVUE_MAX_WORDS = 32 };

typedef struct {
    bool is_unset;
    const char *of[NVUE_MAX_WORDS + 1]; /* the words after "nv set" or "nv unset"; "" beyond the last */
} nvue_statement;

/* The words last until it returns. */
typedef status nvue_visitor(void *context, const nvue_statement *words, message *why);

status nvue_walk(const text_file *file, arena *memory, nvue_visitor *visit, void *context, message *why);

/* Whether it has these words from `first` on. An unset that stops short covers all that could follow. */
bool nvue_says(const nvue_statement *words, int first, const char *const *expected);

/* Several keys may follow from `first` on. This is the value of one; "" if it is unset, and NULL if the
 * statement leaves it alone. */
const char *nvue_value(const nvue_statement *words, int first, const char *key);
