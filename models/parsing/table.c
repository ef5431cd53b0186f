#include "models/parsing/table.h"

#include "models/parsing/names.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 50, CELL_GROWTH_BYTES = 1 << 16 };

/* A row, as libcsv hands it over. */
typedef struct {
    table_reader *table;
    int position;
    bool has_ended;
} row_in_hand;

/* Copies it to the scratch text, trimmed also inside its quotes. */
static void take_cell(void *bytes, size_t length, void *state)
{
    row_in_hand *row = state;
    table_reader *table = row->table;
    char *cell = length > 0 ? memcpy(table->scratch, bytes, length) : table->scratch;
    while (length > 0 && isspace((unsigned char)cell[length - 1]))
        length--;
    cell[length] = '\0';
    table->scratch += length + 1;
    cell += strspn(cell, " \t");
    if (row->position < TABLE_MAX_COLUMNS)
        table->cells[row->position] = cell;
    row->position++;
    table->cell_count = *cell ? row->position : table->cell_count;
}

static void end_row(int ending, void *state)
{
    (void)ending;
    ((row_in_hand *)state)->has_ended = true;
}

/* A header may have "#" as the name of its first column. */
static bool is_at_comment(const table_reader *table)
{
    const char *start = table->rest + strspn(table->rest, " \t");
    return *start == '#' && (table->header_width > 0 || start[1] != table->separator);
}

static void pass_comment(table_reader *table)
{
    int width = 1;
    for (; *table->rest && *table->rest != '\n'; table->rest++)
        width += *table->rest == table->separator;
    if (width == table->header_width && isdigit((unsigned char)table->rest[-1]))
        warnings_note(table->noticed, "%s:%d: this row begins with #, and is ignored; quote a name that does",
                      table->file->path, table->line);
    table->rest += *table->rest == '\n';
}

/* A line at a time, since a quoted cell may span several. */
static status feed_row(struct csv_parser *parser, table_reader *table, message *why)
{
    row_in_hand row = {.table = table};
    for (table->next_line = table->line; !row.has_ended && *table->rest; table->next_line++) {
        const size_t length = strcspn(table->rest, "\n");
        if (csv_parse(parser, table->rest, length, take_cell, end_row, &row) != length ||
            csv_parse(parser, "\n", 1, take_cell, end_row, &row) != 1)
            return OUT_OF_MEMORY(why);
        table->rest += length + (table->rest[length] == '\n');
    }
    if (table->cell_count > TABLE_MAX_COLUMNS)
        return BAD_LINE(table->file->path, table->line, why, "more than %d columns", TABLE_MAX_COLUMNS);
    return row.has_ended ? STATUS_OK
                         : BAD_LINE(table->file->path, table->line, why, "a quote is never closed");
}

/* Splits the next line. Empty cells at its end are dropped, so a blank row has none. */
static status read_row(table_reader *table, message *why)
{
    struct csv_parser parser;
    table->line = table->next_line++;
    table->cell_count = 0;
    if (is_at_comment(table)) {
        pass_comment(table);
        return STATUS_OK;
    }
    if (csv_init(&parser, CSV_REPALL_NL) != 0)
        return OUT_OF_MEMORY(why);
    csv_set_delim(&parser, (unsigned char)table->separator);
    csv_set_blk_size(&parser, CELL_GROWTH_BYTES);
    const status code = feed_row(&parser, table, why);
    csv_free(&parser);
    return code;
}

/* "Delay us" and "delay-us" name the column delay_us. */
static void join_words(char *name)
{
    for (; *name; name++)
        if (*name == ' ' || *name == '-')
            *name = '_';
}

static bool is_header(const table_reader *table)
{
    int known = 0;
    for (int i = 0; i < table->cell_count; i++) {
        join_words(table->cells[i]);
        known += names_find(table->names, table->cells[i]) >= 0;
    }
    return known >= 2;
}

static bool find_header(table_reader *table)
{
    for (const char *rest = table->file->text; *rest && table->next_line <= MAX_TITLE_ROWS + 1;
         table->next_line++) {
        for (const char *separator = ",;\t"; *separator; separator++) {
            table_reader attempt = *table;
            message ignored;
            attempt.rest = rest;
            attempt.separator = *separator;
            if (read_row(&attempt, &ignored) == STATUS_OK && is_header(&attempt)) {
                *table = attempt;
                return true;
            }
        }
        rest += strcspn(rest, "\n");
        rest += *rest == '\n';
    }
    return false;
}

static status place_column(table_reader *table, int position, message *why)
{
    const char *path = table->file->path, *name = table->cells[position];
    const int column = names_find(table->names, name);
    if (column >= 0 && table_has(table, column))
        return BAD_LINE(path, table->line, why, "the column '%s' is given twice", table->names[column]);
    if (column >= 0)
        table->position[column] = position;
    if (column >= 0 || !*name)
        return STATUS_OK;

    const char *nearest = names_nearest(table->names, name);
    if (nearest)
        return BAD_LINE(path, table->line, why, "unknown column '%.80s'; did you mean '%s'?", name, nearest);
    warnings_note(table->noticed, "%s:%d: the column '%.80s' is ignored", path, table->line, name);
    return STATUS_OK;
}

/* Whether some cell between semicolons is a number such as "812,5". */
static bool finds_decimal_comma(const char *cell)
{
    for (; *cell; cell += strcspn(cell, ";\n"), cell += *cell != '\0') {
        const char *comma = cell + strspn(cell, " 0123456789.");
        if (comma > cell && *comma == ',' && isdigit((unsigned char)comma[1]) &&
            strchr(";\n", comma[1 + strspn(comma + 1, "0123456789 ")]))
            return true;
    }
    return false;
}

/* One to three digits, not a lone zero, then the mark and exactly three more: "1,500" or "25.000MB". */
static bool could_group_thousands(const char *text, const char *mark)
{
    const size_t before = strspn(text, "0123456789");
    return text + before == mark && before >= 1 && before <= 3 && text[0] != '0' &&
           strspn(mark + 1, "0123456789") == 3 && tolower((unsigned char)mark[4]) != 'e';
}

/* "2,500,000", "2.500.000", "2.500,5" and "2 500" can mean only one thing. Else it is 0. */
static char grouping_mark(const char *text)
{
    const size_t lead = strspn(text, "0123456789");
    const char mark = text[lead], *end = text + lead;
    int groups = 0;
    for (; mark && *end == mark && strspn(end + 1, "0123456789") == 3; end += 4)
        groups++;
    const bool has_decimals = *end != mark && (*end == '.' || *end == ',');
    const bool ends_well = !*end || has_decimals || isalpha((unsigned char)end[*end == ' ']);
    return groups > 0 && ends_well && lead >= 1 && lead <= 3 &&
                   strchr(groups > 1 || has_decimals ? ",. '" : " '", mark)
               ? mark
               : '\0';
}

static void note_marks(table_reader *table, const char *cell)
{
    const char grouping = grouping_mark(cell), *last = NULL;
    for (const char *letter = cell; isdigit((unsigned char)*cell) && *letter; letter++)
        last = *letter == '.' || *letter == ',' ? letter : last;
    table->dots.groups_digits |= grouping == '.';
    table->commas.groups_digits |= grouping == ',';
    if (last && *last != grouping && !could_group_thousands(cell, last))
        (*last == '.' ? &table->dots : &table->commas)->starts_decimals = true;
}

/* Reads ahead through the columns of numbers. A bad row is left for its turn. */
static void survey_marks(table_reader *table)
{
    table_reader ahead = *table;
    message ignored;
    ahead.noticed = &(warnings){.memory = table->memory};
    while (*ahead.rest && read_row(&ahead, &ignored) == STATUS_OK)
        for (int column = 0; table->names[column]; column++)
            if (strpbrk(table_cell(&ahead, column), ".,") &&
                names_find(KEYS("name", "id", "after", "path"), table->names[column]) < 0)
                note_marks(table, table_cell(&ahead, column));
}

status table_open(table_reader *table, const text_file *file, const char *const *names, arena *memory,
                  warnings *noticed, message *why)
{
    *table =
        (table_reader){.file = file, .names = names, .memory = memory, .noticed = noticed, .next_line = 1};
    table->scratch = arena_take(memory, strlen(file->text) + 2, 1);
    if (!table->scratch)
        return OUT_OF_MEMORY(why);
    if (!find_header(table)) {
        message_set(
            why,
            "found no header row; expected at most %d rows above it, at most %d columns, and columns among ",
            MAX_TITLE_ROWS, TABLE_MAX_COLUMNS);
        for (int i = 0; names[i]; i++)
            message_append(why, "%s%s", i ? ", " : "", names[i]);
        return at_line(STATUS_BAD_INPUT, file->path, 1, why);
    }
    table->header_width = table->cell_count;
    table->has_decimal_commas = table->separator == ';' && finds_decimal_comma(table->rest);
    for (int column = 0; column < TABLE_MAX_COLUMNS; column++)
        table->position[column] = -1;
    for (int position = 0; position < table->cell_count; position++)
        TRY(place_column(table, position, why));
    survey_marks(table);
    return STATUS_OK;
}

bool table_recognises(const text_file *file, const char *const *names)
{
    enum { HEAD_BYTES = 8192 };
    char head[HEAD_BYTES], scratch[HEAD_BYTES + 2];
    const size_t length = strnlen(file->text, HEAD_BYTES - 1);
    memcpy(head, file->text, length);
    head[length] = '\0';
    table_reader table = {
        .file = &(text_file){.path = file->path, head}, .names = names, .next_line = 1, .scratch = scratch};
    return find_header(&table);
}

status table_require(const table_reader *table, int column, message *why)
{
    if (table_has(table, column))
        return STATUS_OK;
    return BAD_LINE(table->file->path, table->line, why, "expected a column named '%s'",
                    table->names[column]);
}

/* Its label comes first, or in the last row wherever the column of names is. */
static bool is_total_row(const table_reader *table)
{
    static const char *const labels[] = {"total", "total:", "totals", "grand total", NULL};
    const bool is_last = table->rest[strspn(table->rest, " \t\n,;")] == '\0';
    for (int i = 0; i < table->cell_count; i++) {
        if (names_find(labels, table->cells[i]) >= 0)
            return true;
        if (*table->cells[i] && !is_last)
            return false;
    }
    return false;
}

status table_next_row(table_reader *table, bool *found, message *why)
{
    table->cell_count = 0;
    while (table->cell_count == 0 && *table->rest) {
        TRY(read_row(table, why));
        if (table->cell_count == 0 || !is_total_row(table))
            continue;
        warnings_note(table->noticed, "%s:%d: this row is taken for a total, and ignored", table->file->path,
                      table->line);
        table->cell_count = 0;
    }
    *found = table->cell_count > 0;
    if (table->cell_count > table->header_width)
        return BAD_LINE(table->file->path, table->line, why, "this row has %d cells, and the header has %d",
                        table->cell_count, table->header_width);
    return STATUS_OK;
}

char *table_cell(const table_reader *table, int column)
{
    static char empty[] = "";
    const int position = table->position[column];
    return position >= 0 && position < table->cell_count ? table->cells[position] : empty;
}

status table_blame(status code, const table_reader *table, int column, message *why)
{
    if (code == STATUS_BAD_INPUT)
        message_prepend(why, "%s: ", table->names[column]);
    return at_line(code, table->file->path, table->line, why);
}

static void remove_marks(char *text, char mark)
{
    char *out = text;
    for (const char *in = text; *in; in++)
        if (*in != mark)
            *out++ = *in;
    *out = '\0';
}

/* Semicolons go with decimal commas. Elsewhere, and in a count, "1,500" could be either. So could "1.500"
 * among decimal commas. */
static bool is_doubtful(const table_reader *table, unit_kind unit, const char *mark)
{
    const bool may_have_decimals = unit == UNIT_NUMBER || mark[4] != '\0'; /* as with a unit */
    return !may_have_decimals || (*mark == ',' ? table->separator != ';' || table->dots.starts_decimals
                                               : table->has_decimal_commas || table->commas.starts_decimals);
}

status table_quantity(const table_reader *table, int column, unit_kind unit, double low, double high,
                      double *value, message *why)
{
    char *text = table_cell(table, column);
    remove_marks(text, grouping_mark(text));
    char *mark = strpbrk(text, ".,");
    const bool has_one_mark = mark && !strpbrk(mark + 1, ".,");
    if (has_one_mark && could_group_thousands(text, mark)) {
        const mark_use use = *mark == '.' ? table->dots : table->commas;
        if (use.groups_digits ? use.starts_decimals : is_doubtful(table, unit, mark))
            return table_blame(
                BAD_INPUT(why,
                          "'%s' could be a decimal or thousands; write it without the '%c', or "
                          "with other than three decimals",
                          text, *mark),
                table, column, why);
        if (use.groups_digits)
            remove_marks(text, *mark);
    }
    mark = strchr(text, ',');
    if (has_one_mark && mark)
        *mark = '.';
    return table_blame(units_parse_within(text, unit, low, high, value, why), table, column, why);
}
