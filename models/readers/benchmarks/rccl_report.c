#include "models/readers/benchmarks/rccl_report.h"

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"
#include "models/parsing/table.h"

#include <string.h>

/* The most GPUs that a process, and so a server, is believed to have. */
enum { SERVER_GPUS = 8 };

typedef enum { SIZE, TIME, BUSBW, IN_PLACE, GPUS, RANKS, RANKS_PER_NODE, GPUS_PER_RANK, FIELDS } field;

/* The CSV's names differ only in letter case. Those after the fields are not read as numbers. */
static const char *const names[] = {"size",         "time",        "busBw",      "inPlace",  "gpus",  "ranks",
                                    "ranksPerNode", "gpusPerRank", "collective", "numCycle", "nodes", "type",
                                    "redop",        "algBw",       "#wrong",     "wrong",    NULL};
enum { COLLECTIVE = FIELDS };

static const struct {
    unit_kind unit;
    double low, high;
} ranges[FIELDS] = {{UNIT_COUNT, 0, 1e12},
                    {UNIT_NUMBER, 0, 1e10},
                    {UNIT_NUMBER, 0, 1e9},
                    {UNIT_COUNT, 0, 1},
                    {UNIT_COUNT, 1, FABRIC_MAX_NODES},
                    {UNIT_COUNT, 1, FABRIC_MAX_NODES},
                    {UNIT_COUNT, 1, FABRIC_MAX_NODES},
                    {UNIT_COUNT, 1, 1024}};

typedef struct {
    setting_text name;
    double of[FIELDS]; /* -1 for a size or a time that it lacks, and 0 for anything else */
} record;

static const record BLANK = {.of = {-1, -1, -1}};

typedef struct {
    run_reader *reader;
    record first; /* of the run; without a name before there is one */
} report;

/* ---- Records ---- */

/* ranksPerNode is what rccl-tests fills with the processes of a group. So where it is less than all of them,
 * only the bus factor of all the GPUs shows that it does count a server's. */
static void settle_servers(run_reader *reader, const record *first)
{
    run_evidence *run = &reader->run;
    const double *of = first->of, per_rank = greater(of[GPUS_PER_RANK], 1);
    const double gpus = of[RANKS] > 0 ? of[RANKS] * per_rank : of[GPUS], part = of[RANKS_PER_NODE] * per_rank;
    run->stated_gpus = (int)lesser(gpus, FABRIC_MAX_NODES);
    if (of[RANKS] == 1 || (of[RANKS] == 0 && gpus <= SERVER_GPUS))
        run->log.gpus_per_server = run->stated_gpus;
    if (part == 0 || part >= gpus || run->named_kind < 0)
        return;
    const double factor = collective_bus_factor((collective_kind)run->named_kind, (int)part);
    if (factor < run->bus_factor.low)
        run->log.gpus_per_server = (int)part;
    else
        run_refuse_unlisted_groups(reader);
}

static status end_run(report *self, message *why)
{
    if (*self->first.name.text)
        settle_servers(self->reader, &self->first);
    self->first = BLANK;
    return run_end(self->reader, why);
}

static bool is_same_run(const record *first, const record *next)
{
    bool is_same = strcasecmp(first->name.text, next->name.text) == 0;
    for (field f = GPUS; f < FIELDS; f++)
        is_same &= first->of[f] == next->of[f];
    return is_same;
}

/* Each size is out of place first, if it is at all. */
static status add_record(report *self, const record *next, message *why)
{
    run_reader *reader = self->reader;
    if (!*next->name.text || next->of[SIZE] < 0 || next->of[TIME] < 0 || next->of[BUSBW] < 0)
        return BAD_INPUT(why, "expected a record with the collective's name, size, time and busBw");
    if (!is_same_run(&self->first, next)) {
        TRY(end_run(self, why));
        self->first = *next;
        run_name(reader, next->name.text);
        if (reader->run.named_kind < 0)
            message_set(&reader->found->obstacle, "it is a test of %s, which is not simulated",
                        next->name.text);
    }
    if (next->of[IN_PLACE] > self->first.of[IN_PLACE])
        return STATUS_OK;
    if (next->of[IN_PLACE] < self->first.of[IN_PLACE]) { /* the records were sorted otherwise */
        self->first = *next;
        reader->run.log.rows.count = 0;
        reader->run.has_times = false;
    }
    return run_add_row(reader, (nccl_row){next->of[SIZE], next->of[TIME], next->of[BUSBW]}, why);
}

static status count_record(int *count, message *why)
{
    return ++*count <= 2 * NCCL_MAX_ROWS ? STATUS_OK
                                         : BAD_INPUT(why, "more than %d records", 2 * NCCL_MAX_ROWS);
}

/* ---- JSON ---- */

bool rccl_json_recognises(const text_file *file)
{
    return file->text[strspn(file->text, " \t\n[")] == '{' && text_has_near_start(file, KEYS("\"busBw\""));
}

static status read_object(report *self, const json_t *object, message *why)
{
    record next = BLANK;
    text_format(next.name.text, sizeof next.name.text, "%s", json_text(object, "name"));
    for (field f = 0; f < FIELDS; f++)
        TRY(json_quantity(object, names[f], ranges[f].unit, ranges[f].low, ranges[f].high, &next.of[f], why));
    return add_record(self, &next, why);
}

/* Records are flat, so each ends at its first closing brace. */
status rccl_json_read(run_reader *reader, message *why)
{
    const text_file *file = reader->file;
    report self = {reader, BLANK};
    int count = 0;
    for (const char *start = file->text, *end; (start = strchr(start, '{')) != NULL; start = end) {
        end = start + strcspn(start, "}");
        end += *end != '\0';
        json_t *object;
        TRY(in_file(count_record(&count, why), file->path, why));
        TRY(json_file_parse(file, start, (size_t)(end - start), &object, why));
        const status code = read_object(&self, object, why);
        json_decref(object);
        if (code != STATUS_OK)
            return at_line(code, file->path, line_at(file->text, (size_t)(start - file->text)), why);
    }
    return in_file(end_run(&self, why), file->path, why);
}

/* ---- CSV ---- */

bool rccl_csv_recognises(const text_file *file)
{
    return table_recognises(file, KEYS("collective", "inplace"));
}

/* From the start to the end of its line, without the empty ones that a spreadsheet adds. */
static int count_cells(const char *start, char separator)
{
    int count = 0;
    for (int passed = 1; *start && *start != '\n'; start++) {
        passed += *start == separator;
        count = *start != separator && *start != ' ' ? passed : count;
    }
    return count;
}

/* Some versions write the number of nodes after the cycle and the collective, and leave it out of the header.
 * NULL when memory runs out. */
static const char *with_whole_header(const char *text, arena *memory)
{
    const char *header = strcasestr(text, "numCycle"),
               *name = header ? strcasestr(header, "collective") : NULL;
    if (!name)
        return text;
    const char *separator = name + strcspn(name, ",;\t\n"), *row = name + strcspn(name, "\n");
    const bool lacks_one =
        count_cells(row + strspn(row, "\n"), *separator) == count_cells(header, *separator) + 1;
    return lacks_one && separator < row
               ? arena_format(memory, "%.*snodes%s", (int)(separator + 1 - text), text, separator)
               : text;
}

/* Files that were joined repeat their header. */
static status read_row(report *self, const table_reader *table, message *why)
{
    record next = BLANK;
    text_format(next.name.text, sizeof next.name.text, "%s", table_cell(table, COLLECTIVE));
    const bool is_header = strcasecmp(next.name.text, names[COLLECTIVE]) == 0;
    for (field f = 0; f < FIELDS && !is_header; f++)
        if (table_has(table, (int)f))
            TRY(table_quantity(table, (int)f, ranges[f].unit, ranges[f].low, ranges[f].high, &next.of[f],
                               why));
    return at_line(is_header ? end_run(self, why) : add_record(self, &next, why), table->file->path,
                   table->line, why);
}

status rccl_csv_read(run_reader *reader, message *why)
{
    warnings *noticed = &reader->found->noticed;
    const text_file file = {.path = reader->file->path,
                            with_whole_header(reader->file->text, noticed->memory)};
    if (!file.text)
        return OUT_OF_MEMORY(why);
    report self = {reader, BLANK};
    table_reader table;
    TRY(table_open(&table, &file, names, noticed->memory, noticed, why));
    for (int count = 0;;) {
        bool has_row;
        TRY(table_next_row(&table, &has_row, why));
        if (!has_row)
            return in_file(end_run(&self, why), file.path, why);
        TRY(in_file(count_record(&count, why), file.path, why));
        TRY(read_row(&self, &table, why));
    }
}
