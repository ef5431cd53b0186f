/* Lines as words that any mix of spaces and tabs parts. */
#pragma once

#include "common/units.h"
#include "models/parsing/files.h"

enum { LINE_MAX_WORDS = 1024, LINE_MAX_BYTES = 8192 };

/* What a line has beyond those limits is left out. */
typedef struct {
    const char *path;
    line_cursor cursor;
    int count;
    char *of[LINE_MAX_WORDS];
    char text[LINE_MAX_BYTES];
} word_line;

void words_open(word_line *line, const text_file *file);

/* Moves to the next line that has a word, and does not begin with # unless comments are wanted. */
bool words_next(word_line *line, bool wants_comments);

bool word_is_number(const char *word);

/* How many words at the start of the line are numbers. */
int words_leading_numbers(const word_line *line);

/* A refusal says where, and `what` the word was to be. */
status words_quantity(const word_line *line, int index, const char *what, unit_kind unit, double low,
                      double high, double *value, message *why);
status words_count(const word_line *line, int index, const char *what, int low, int high, int *count,
                   message *why);

#define BAD_WORDS(line, why, ...) BAD_LINE((line)->path, (line)->cursor.number, why, __VA_ARGS__)
