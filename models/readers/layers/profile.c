#include "models/readers/layers/profile.h"

#include "models/parsing/names.h"
#include "models/parsing/table.h"

#include <math.h>

enum { NAME, PARAMETERS, BYTES, FORWARD_MS, FORWARD_US, BACKWARD_MS, BACKWARD_US };
static const char *const columns[] = {"name",       "parameters",  "bytes",       "forward_ms",
                                      "forward_us", "backward_ms", "backward_us", NULL};

typedef struct {
    const char *name;
    int line;
    bool follows_names;
} last_row;

/* Each quantity has two columns, side by side in the list, of which the table has one. */
static status choose_column(const table_reader *table, int first, int *column, message *why)
{
    if (table_has(table, first) == table_has(table, first + 1))
        return BAD_LINE(table->file->path, table->line, why, "expected one of the columns '%s' and '%s'",
                        columns[first], columns[first + 1]);
    *column = first + table_has(table, first + 1);
    return STATUS_OK;
}

static status read_seconds(const table_reader *table, int column, double *seconds, message *why)
{
    const double per_second = column == FORWARD_MS || column == BACKWARD_MS ? 1e3 : 1e6;
    TRY(table_quantity(table, column, UNIT_NUMBER, 0, LAYER_MAX_S * per_second, seconds, why));
    *seconds /= per_second;
    return STATUS_OK;
}

/* Each of the others may have been rounded. */
static bool is_sum(double value, double sum)
{
    return fabs(value - sum) <= 0.005 * sum;
}

/* A few layers may add up to the last by chance, so its name has to agree. Among many, any name will do. */
static void drop_total(const text_file *file, const last_row *last, layer_list *layers, warnings *noticed)
{
    enum { MANY_LAYERS = 4 };
    const layer *total = &layers->items[layers->count - 1];
    layer sum = {0};
    for (const layer *each = layers->items; each < total; each++)
        sum = (layer){sum.gradient_bytes + each->gradient_bytes, sum.forward_s + each->forward_s,
                      sum.backward_s + each->backward_s};
    if (!is_sum(total->gradient_bytes, sum.gradient_bytes) || !is_sum(total->forward_s, sum.forward_s) ||
        !is_sum(total->backward_s, sum.backward_s))
        return;
    const bool is_named_so = *last->name ? names_find(KEYS("sum", "sum:", "summe", "gesamt", "gesamtsumme",
                                                           "somme", "suma", "totale", "all"),
                                                      last->name) >= 0
                                         : last->follows_names;
    const bool is_total = is_named_so || layers->count > MANY_LAYERS;
    if (is_total || layers->count > 2)
        warnings_note(
            noticed,
            is_total
                ? "%s:%d: this row is the sum of the others, and is ignored"
                : "%s:%d: this row is the sum of the others, but is taken for a layer; name it Total if it is none",
            file->path, last->line);
    layers->count -= is_total;
}

status layer_table_read(const text_file *file, reading *found, layer_list *layers, message *why)
{
    arena *memory = found->noticed.memory;
    table_reader table;
    int size, forward, backward;
    TRY(table_open(&table, file, columns, memory, &found->noticed, why));
    TRY(choose_column(&table, PARAMETERS, &size, why));
    TRY(choose_column(&table, FORWARD_MS, &forward, why));
    TRY(choose_column(&table, BACKWARD_MS, &backward, why));
    const double bytes_each = size == PARAMETERS ? BYTES_PER_PARAMETER : 1;
    last_row last = {.name = ""};
    for (;;) {
        bool has_row;
        TRY(table_next_row(&table, &has_row, why));
        if (!has_row)
            break;
        last = (last_row){table_cell(&table, NAME), table.line, last.follows_names || *last.name};
        layer row;
        TRY(table_quantity(&table, size, size == PARAMETERS ? UNIT_COUNT : UNIT_BYTES, 0,
                           LAYER_MAX_BYTES / bytes_each, &row.gradient_bytes, why));
        row.gradient_bytes *= bytes_each;
        TRY(read_seconds(&table, forward, &row.forward_s, why));
        TRY(read_seconds(&table, backward, &row.backward_s, why));
        if (!LIST_PUSH(memory, layers, row))
            return OUT_OF_MEMORY(why);
    }
    if (layers->count > 1)
        drop_total(file, &last, layers, &found->noticed);
    return STATUS_OK;
}

void layers_describe(const layer_list *layers, reading *found)
{
    layer total = {0};
    double largest_bytes = 0, weighted_count = 0;
    for (const layer *each = layers->items; each < LIST_END(layers); each++) {
        total = (layer){total.gradient_bytes + each->gradient_bytes, total.forward_s + each->forward_s,
                        total.backward_s + each->backward_s};
        largest_bytes = greater(largest_bytes, each->gradient_bytes);
        weighted_count += each->gradient_bytes > 0;
    }
    reading_number(found, "layers", UNIT_COUNT, layers->count);
    reading_number(found, "layers_with_weights", UNIT_COUNT, weighted_count);
    reading_number(found, "parameters", UNIT_COUNT, total.gradient_bytes / BYTES_PER_PARAMETER);
    reading_number(found, "gradient_bytes", UNIT_BYTES, total.gradient_bytes);
    reading_number(found, "largest_tensor_bytes", UNIT_BYTES, largest_bytes);
    reading_number(found, "forward_time_us", UNIT_TIME, 1e6 * total.forward_s);
    reading_number(found, "backward_time_us", UNIT_TIME, 1e6 * total.backward_s);
}

static bool recognises(const text_file *file)
{
    return table_recognises(file, columns + FORWARD_MS);
}

static status describe(const text_file *file, reading *found, message *why)
{
    layer_list layers = {0};
    TRY(layer_table_read(file, found, &layers, why));
    layers_describe(&layers, found);
    return STATUS_OK;
}

const file_format layer_table_format = {"layer-table", "a CSV table of a model's layers", ROLE_LAYERS,
                                        recognises, describe};
