#include "models/formats/condition_trace.h"

#include "models/formats/format.h"
#include "models/readers/table.h"
#include "models/training/training.h"

enum { ITERATIONS, BANDWIDTH, COMPUTE_SPEED, WORKERS, NOISE, COLUMN_COUNT };
static const char *const columns[] = {"iterations", "bandwidth", "compute_speed", "workers", "noise", NULL};

status condition_trace_read(const text_file *file, const scenario *model, arena *memory, warnings *noticed,
                            condition_trace *trace, message *why)
{
    static const unit_kind units[COLUMN_COUNT] = {UNIT_COUNT, UNIT_RATE, UNIT_NUMBER, UNIT_COUNT,
                                                  UNIT_FRACTION};
    const double link_bps = model->net.network.host_speed_bps,
                 workers = training_of(model->jobs)->sync.worker_count;
    const interval allowed[COLUMN_COUNT] = {
        {1, 1e6}, {link_bps / 1000, link_bps}, {0.01, 100}, {lesser(2, workers), workers}, {0, 1}};
    double row[COLUMN_COUNT] = {0, link_bps, 1, workers, 0};
    table_reader table;
    TRY(table_open(&table, file, columns, memory, noticed, why));
    TRY(table_require(&table, ITERATIONS, why));
    for (;;) {
        bool found;
        TRY(table_next_row(&table, &found, why));
        if (!found)
            return trace->count > 0 ? STATUS_OK
                                    : BAD_LINE(file->path, table.line, why,
                                               "the table has no rows; expected at least one phase");
        for (int c = 0; c < COLUMN_COUNT; c++)
            if (c == ITERATIONS || *table_cell(&table, c))
                TRY(table_quantity(&table, c, units[c], allowed[c].low, allowed[c].high, &row[c], why));
        const condition_phase phase = {
            (int)row[ITERATIONS], {row[BANDWIDTH], row[COMPUTE_SPEED], (int)row[WORKERS]}, row[NOISE]};
        if (!LIST_PUSH(memory, trace, phase))
            return OUT_OF_MEMORY(why);
    }
}

static bool recognises(const text_file *file)
{
    return table_recognises(file, columns);
}

/* The other columns can be checked only against a scenario. */
static status describe(const text_file *file, reading *found, message *why)
{
    table_reader table;
    int count = -1;
    TRY(table_open(&table, file, columns, found->noticed.memory, &found->noticed, why));
    for (bool has_row = true; has_row; count++)
        TRY(table_next_row(&table, &has_row, why));
    reading_number(found, "rows", UNIT_COUNT, count);
    return STATUS_OK;
}

const file_format condition_trace_format = {"condition-trace", "a trace of changing conditions",
                                            ROLE_CONDITIONS, recognises, describe};
