/* CSV as people save it: commas, semicolons or tabs; quotes; columns in any order and letter case; a title
 * above the header; blank rows and # comments anywhere; a total below; decimal commas; grouped digits. */
#pragma once

#include "common/units.h"
#include "models/parsing/files.h"

enum { TABLE_MAX_COLUMNS = 64 };

typedef struct {
    bool groups_digits, starts_decimals;
} mark_use;

typedef struct {
    const text_file *file;
    const char *const *names;
    arena *memory;
    warnings *noticed;
    const char *rest;
    int line, next_line;
    char separator;
    bool has_decimal_commas;
    mark_use dots, commas; /* as its numbers surely use them */
    int header_width;
    int position[TABLE_MAX_COLUMNS]; /* of each known column in a row, or -1 */
    char *cells[TABLE_MAX_COLUMNS];  /* of the current row */
    int cell_count;
    char *scratch;
} table_reader;

/* Finds the header: the first row with two of the NULL-ended `names`. A column that looks like a slip for one
 * of them is refused, and any other is ignored with a warning. */
status table_open(table_reader *table, const text_file *file, const char *const *names, arena *memory,
                  warnings *noticed, message *why);

/* Whether table_open would find a header near the start. */
bool table_recognises(const text_file *file, const char *const *names);

static inline bool table_has(const table_reader *table, int column)
{
    return table->position[column] >= 0;
}

status table_require(const table_reader *table, int column, message *why);
status table_next_row(table_reader *table, bool *found, message *why);

/* Trimmed; "" if it is empty or the column is absent. It lasts as long as the arena. */
char *table_cell(const table_reader *table, int column);

/* An empty cell is refused. */
status table_quantity(const table_reader *table, int column, unit_kind unit, double low, double high,
                      double *value, message *why);

/* Says where: "path:line: column: message". Passes the status on. */
status table_blame(status code, const table_reader *table, int column, message *why);
