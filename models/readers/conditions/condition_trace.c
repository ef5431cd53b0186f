#include "models/readers/conditions/condition_trace.h"

#include "models/parsing/table.h"

enum { ITERATIONS, BANDWIDTH, COMPUTE_SPEED, WORKERS, NOISE, COLUMN_COUNT };
static const char *const columns[] = {"iterations", "bandwidth", "compute_speed", "workers", "noise", NULL};

/* Until a row says otherwise, the bandwidth and the workers are the most that are allowed. */
static status read_phases(const text_file *file, interval bandwidth_bps, interval workers, arena *memory,
                          warnings *noticed, condition_trace *trace, message *why)
{
    static const unit_kind units[COLUMN_COUNT] = {UNIT_COUNT, UNIT_RATE, UNIT_NUMBER, UNIT_COUNT,
                                                  UNIT_FRACTION};
    const interval allowed[COLUMN_COUNT] = {{1, 1e6}, bandwidth_bps, {0.01, 100}, workers, {0, 1}};
    double row[COLUMN_COUNT] = {0, bandwidth_bps.high, 1, workers.high, 0};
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

status condition_trace_read(const text_file *file, double link_bps, int workers, arena *memory,
                            warnings *noticed, condition_trace *trace, message *why)
{
    return read_phases(file, (interval){link_bps / 1000, link_bps}, (interval){lesser(2, workers), workers},
                       memory, noticed, trace, why);
}

static bool recognises(const text_file *file)
{
    return table_recognises(file, columns);
}

/* Without a scenario, it allows what any scenario would. */
static status describe(const text_file *file, reading *found, message *why)
{
    condition_trace trace = {0};
    TRY(read_phases(file, (interval){FABRIC_MIN_BPS / 1000, FABRIC_MAX_BPS}, (interval){1, FABRIC_MAX_NODES},
                    found->noticed.memory, &found->noticed, &trace, why));
    reading_number(found, "rows", UNIT_COUNT, trace.count);
    return STATUS_OK;
}

const file_format condition_trace_format = {"condition-trace", "a trace of changing conditions",
                                            ROLE_CONDITIONS, recognises, describe};
