#include "models/readers/profile.h"

#include "models/readers/table.h"

enum { NAME, PARAMETERS, BYTES, FORWARD_MS, FORWARD_US, BACKWARD_MS, BACKWARD_US };
static const char *const columns[] = {"name",       "parameters",  "bytes",       "forward_ms",
                                      "forward_us", "backward_ms", "backward_us", NULL};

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

static status read_layer_table(const text_file *file, arena *memory, warnings *noticed, layer_list *layers,
                               message *why)
{
    table_reader table;
    int size, forward, backward;
    TRY(table_open(&table, file, columns, memory, noticed, why));
    TRY(choose_column(&table, PARAMETERS, &size, why));
    TRY(choose_column(&table, FORWARD_MS, &forward, why));
    TRY(choose_column(&table, BACKWARD_MS, &backward, why));
    const double bytes_each = size == PARAMETERS ? BYTES_PER_PARAMETER : 1;
    for (;;) {
        bool found;
        TRY(table_next_row(&table, &found, why));
        if (!found)
            return STATUS_OK;
        layer row;
        TRY(table_quantity(&table, size, size == PARAMETERS ? UNIT_COUNT : UNIT_BYTES, 0,
                           LAYER_MAX_BYTES / bytes_each, &row.gradient_bytes, why));
        row.gradient_bytes *= bytes_each;
        TRY(read_seconds(&table, forward, &row.forward_s, why));
        TRY(read_seconds(&table, backward, &row.backward_s, why));
        if (!LIST_PUSH(memory, layers, row))
            return OUT_OF_MEMORY(why);
    }
}

status profile_read(const text_file *file, arena *memory, warnings *noticed, layer_list *layers, message *why)
{
    static const profile_reader *const readers[] = {&pipedream_reader};
    for (int i = 0; i < COUNT_OF(readers); i++)
        if (readers[i]->recognises(file))
            return readers[i]->read(file, memory, noticed, layers, why);
    return read_layer_table(file, memory, noticed, layers, why);
}
