#include "tuner/text/layout.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_COLUMNS = 100, GUTTER_COLUMNS = 2 };

void print_to(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vfprintf(stream, format, values);
    va_end(values);
}

void print_line(FILE *stream, const char *text)
{
    print_to(stream, "%s\n", text);
}

static void print_harmless(FILE *stream, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        (void)fputc((unsigned char)text[i] < ' ' || text[i] == 0x7F ? '?' : text[i], stream);
}

static int columns_of(const char *text)
{
    int columns = 0;
    for (; *text; text++)
        columns += (*text & 0xC0) != 0x80; /* UTF-8 continuation bytes take no room */
    return columns;
}

void table_add_cells(text_table *table, const char *const *cells)
{
    int count = 0;
    while (count < LAYOUT_MAX_COLUMNS && cells[count])
        count++;
    const text_row row = {ARENA_NEW(&table->memory, const char *, count + 1)};
    if (row.cells && LIST_PUSH(&table->memory, &table->rows, row))
        for (int c = 0; c < count; c++)
            row.cells[c] = arena_copy_text(&table->memory, cells[c], strlen(cells[c]));
}

static void add_row(void *table, const char *const *cells)
{
    table_add_cells(table, cells);
}

row_sink table_sink(text_table *table)
{
    return (row_sink){add_row, table};
}

static void print_row(FILE *stream, const text_table *table, const text_row *row, const int *widths)
{
    int owed_spaces = 0; /* so that no line ends in them */
    for (int c = 0; row->cells[c]; c++) {
        const char *text = row->cells[c];
        const int padding = widths[c] - columns_of(text);
        const bool is_left = c < 64 && (table->left_columns >> c & 1);
        owed_spaces += is_left ? 0 : padding;
        if (*text) {
            print_to(stream, "%*s", owed_spaces, "");
            print_harmless(stream, text, strlen(text));
            owed_spaces = 0;
        }
        owed_spaces += GUTTER_COLUMNS + (is_left ? padding : 0);
    }
    print_line(stream, "");
}

status table_print(FILE *stream, text_table *table, message *why)
{
    const bool is_whole = !table->memory.exhausted;
    int widths[LAYOUT_MAX_COLUMNS] = {0};
    for (int r = 0; is_whole && r < table->rows.count; r++)
        for (int c = 0; table->rows.items[r].cells[c]; c++) {
            const int width = columns_of(table->rows.items[r].cells[c]);
            widths[c] = width > widths[c] ? width : widths[c];
        }
    for (int r = 0; is_whole && r < table->rows.count; r++)
        print_row(stream, table, &table->rows.items[r], widths);
    arena_release(&table->memory);
    return is_whole ? STATUS_OK : OUT_OF_MEMORY(why);
}

status table_print_apart(FILE *stream, text_table *table, message *why)
{
    if (table->rows.count > 0)
        print_line(stream, "");
    return table_print(stream, table, why);
}

cell cell_of(const char *format, ...)
{
    cell out;
    va_list values;
    va_start(values, format);
    text_format_list(out.text, sizeof out.text, format, values);
    va_end(values);
    return out;
}

cell cell_percent(double share)
{
    return isnan(share) ? (cell){"-"} : cell_of("%+.2f%%", round(1e4 * share) / 100 + 0.0);
}

void print_paragraph(FILE *stream, const char *lead, const char *text)
{
    const size_t indent = strlen(lead);
    print_to(stream, "%s", lead);
    for (size_t column = indent; *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_COLUMNS) {
            print_to(stream, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            (void)fputc(' ', stream);
            column++;
        }
        print_harmless(stream, text, length);
        column += length;
        text += length;
    }
    print_line(stream, "");
}

status print_json(FILE *stream, json_t *value, message *why)
{
    const int code = json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(SHOWN_DIGITS));
    json_decref(value);
    print_line(stream, "");
    return code == 0 || ferror(stream) ? STATUS_OK : OUT_OF_MEMORY(why);
}

status print_json_line(FILE *stream, json_t *value, const char *lead, message *why)
{
    arena line = {0};
    const char *text;
    const status code = write_json(value, SHOWN_DIGITS, &line, &text, why);
    if (code == STATUS_OK)
        print_to(stream, "%s%s", lead, text);
    arena_release(&line);
    return code;
}

void write_csv_text(FILE *stream, const char *separator, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    print_to(stream, "%s%s%s", separator, quote, *text && strchr("=+-@\t\r", *text) ? "'" : "");
    for (; *text; text++)
        print_to(stream, *text == '"' ? "\"%c" : "%c", *text);
    (void)fputs(quote, stream);
}

void print_csv_number(FILE *stream, double value)
{
    (void)fputc(',', stream);
    if (!isnan(value))
        print_to(stream, "%.*g", SHOWN_DIGITS, value);
}
