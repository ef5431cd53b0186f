/* Text for people: aligned tables and wrapped paragraphs, in which users' text never sends control characters
 * to the terminal. A failed write stays in the stream's error flag, for whoever closes it to check. */
#pragma once

#include "tuner/json/json.h"

#include <stdint.h>
#include <stdio.h>

void print_to(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
void print_line(FILE *stream, const char *text);

enum { LAYOUT_MAX_COLUMNS = 72 };

typedef struct {
    const char **cells; /* NULL-ended */
} text_row;

/* A zeroed table is empty and ready. Columns are aligned right, except those with a bit in `left_columns`. */
typedef struct {
    uint64_t left_columns;
    LIST_OF(text_row) rows;
    arena memory;
} text_table;

/* The cells end with NULL, and are copied. */
void table_add_cells(text_table *table, const char *const *cells);
#define TABLE_ADD(table, ...) table_add_cells(table, (const char *const[]){__VA_ARGS__, NULL})

/* Takes rows for a table in text or in HTML. The cells end with NULL, and the first row is the heading. */
typedef struct {
    void (*take)(void *context, const char *const *cells);
    void *context;
} row_sink;

#define PUT_ROW(sink, ...) (sink).take((sink).context, (const char *const[]){__VA_ARGS__, NULL})

row_sink table_sink(text_table *table);

/* Prints and releases it. */
status table_print(FILE *stream, text_table *table, message *why);

/* The same after an empty line, unless it has no rows. */
status table_print_apart(FILE *stream, text_table *table, message *why);

typedef struct {
    char text[80];
} cell;

cell cell_of(const char *format, ...) PRINTF_LIKE(1);

/* "+1.25%", or "-" for NaN. */
cell cell_percent(double share);

/* The first line starts with `lead`, and the others with as many spaces. */
void print_paragraph(FILE *stream, const char *lead, const char *text);

/* Takes over the value, which may be NULL from a builder. */
status print_json(FILE *stream, json_t *value, message *why);

/* The same, on one line after `lead`, and without a line end. */
status print_json_line(FILE *stream, json_t *value, const char *lead, message *why);

/* A field of CSV, after `separator` or a comma. Text never passes for a formula, and NaN is left empty. */
void write_csv_text(FILE *stream, const char *separator, const char *text);
void print_csv_number(FILE *stream, double value);
