#include "models/readers/benchmarks/nccl_log.h"

#include "models/readers/benchmarks/nccl_json.h"
#include "models/readers/benchmarks/nccl_run.h"
#include "models/readers/benchmarks/nccl_table.h"
#include "models/readers/benchmarks/rccl_report.h"

static const struct {
    bool (*recognises)(const text_file *file);
    status (*read)(run_reader *reader, message *why);
} forms[] = {{nccl_json_recognises, nccl_json_read},
             {rccl_json_recognises, rccl_json_read},
             {rccl_csv_recognises, rccl_csv_read},
             {nccl_table_recognises, nccl_table_read}};

static bool recognises(const text_file *file)
{
    for (int f = 0; f < COUNT_OF(forms); f++)
        if (forms[f].recognises(file))
            return true;
    return false;
}

message nccl_kinds_text(unsigned kinds)
{
    message text = {""};
    for (int kind = 0; collective_names[kind]; kind++)
        if (kinds & KIND_BIT(kind))
            message_append(&text, "%s%s", *text.text ? " or " : "", collective_names[kind]);
    return text;
}

static void describe_runs(const nccl_runs *runs, int rank_lines, reading *found)
{
    const nccl_log *first = runs->items, *last = &runs->items[runs->count - 1];
    const nccl_row *last_row = &last->rows.items[last->rows.count - 1];
    message kinds = {""};
    double row_count = 0;
    bool are_alike = true, has_same_groups = true;
    for (const nccl_log *each = first; each <= last; each++) {
        message_append(&kinds, "%s%s", each > first ? ", then " : "", nccl_kinds_text(each->kinds).text);
        row_count += each->rows.count;
        are_alike &= each->gpus.low == first->gpus.low && each->gpus.high == first->gpus.low;
        has_same_groups &= each->groups == first->groups;
    }
    if (runs->count > 1)
        reading_number(found, "runs", UNIT_COUNT, runs->count);
    reading_text(found, "collective", "%s", kinds.text);
    reading_number(found, "rank_lines", UNIT_COUNT, rank_lines);
    if (are_alike)
        reading_number(found, "gpus", UNIT_COUNT, first->gpus.low);
    if (has_same_groups && are_alike && first->groups > 1) {
        reading_number(found, "groups", UNIT_COUNT, first->groups);
        reading_number(found, "gpus_per_group", UNIT_COUNT, first->gpus.low / first->groups);
    }
    if (first->gpus_per_server > 0 && (are_alike || runs->count == 1))
        reading_number(found, "gpus_per_server", UNIT_COUNT, first->gpus_per_server);
    reading_number(found, "rows", UNIT_COUNT, row_count);
    reading_number(found, "last_size_bytes", UNIT_BYTES, last_row->bytes);
    reading_number(found, "last_time_us", UNIT_TIME, last_row->time_us);
    reading_number(found, "last_busbw", UNIT_NUMBER, last_row->busbw);
}

status nccl_log_read(const text_file *file, reading *found, nccl_runs *runs, message *why)
{
    run_reader reader = {.file = file, .found = found, .runs = runs};
    int form = 0;
    while (form + 1 < COUNT_OF(forms) && !forms[form].recognises(file))
        form++;
    *runs = (nccl_runs){0};
    run_begin(&reader);
    TRY(forms[form].read(&reader, why));
    TRY(in_file(run_end(&reader, why), file->path, why));
    if (runs->count == 0)
        return BAD_INPUT(why, "%s has no row of results with a size and a time; did the test end early?",
                         file->path);
    describe_runs(runs, reader.rank_count, found);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    nccl_runs runs;
    TRY(nccl_log_read(file, found, &runs, why));
    if (runs.count == 1 && runs.items->is_on_one_server)
        warnings_note(&found->noticed, "%s: it ran inside one server, so it tells nothing about the fabric",
                      file->path);
    return STATUS_OK;
}

const file_format nccl_log_format = {"nccl-tests", "nccl-tests output", ROLE_LOG, recognises, describe};
