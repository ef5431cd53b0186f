/* From a log to the benchmark that it ran, and to the rows that a fit may trust. */
#include "tuner/calibration/calibration.h"

#include "models/readers/names.h"

#include <stdlib.h>
#include <string.h>

/* Below this a call is nearly all fixed costs, which have no bearing on a fabric's load. */
static const double LEAST_FITTED_BYTES = 1 << 20;

/* A size has collapsed if its bandwidth is under this share of a smaller size's. */
static const double COLLAPSE_SHARE = 0.5;

static status settle_kind(const nccl_log *read, log_hints hints, benchmark *run, message *why)
{
    const bool is_sure = (read->kinds & (read->kinds - 1)) == 0;
    const int kind = is_sure            ? __builtin_ctz(read->kinds)
                     : hints.collective ? names_find(collective_names, hints.collective)
                                        : -1;
    if (kind < 0 || !(read->kinds >> kind & 1))
        return BAD_INPUT(why, "its columns are those of %s; say which with --collective",
                         nccl_kinds_text(read->kinds).text);
    run->kind = (collective_kind)kind;
    return STATUS_OK;
}

static status settle_gpus(const nccl_log *read, const fabric *net, log_hints hints, benchmark *run,
                          message *why)
{
    const interval possible = read->gpus;
    run->gpus = possible.low == possible.high ? (int)possible.low : hints.gpus;
    if (run->gpus < possible.low || run->gpus > possible.high)
        return BAD_INPUT(
            why,
            "it does not list its GPUs, and its bandwidths fit any number from %.0f to %.0f; say how many with --gpus",
            possible.low, possible.high);
    run->gpus_per_server = read->gpus_per_server > 0 ? read->gpus_per_server : net->gpus_per_server;
    return STATUS_OK;
}

static int compare_sizes(const void *a, const void *b)
{
    const double first = ((const calibration_row *)a)->bytes, second = ((const calibration_row *)b)->bytes;
    return (first > second) - (first < second);
}

static void choose_rows(calibration_log *log, bool holds_out)
{
    calibration_row *rows = log->rows.items;
    qsort(rows, (size_t)log->rows.count, sizeof *rows, compare_sizes);
    const double least_bytes = rows[log->rows.count - 1].bytes < LEAST_FITTED_BYTES ? 0 : LEAST_FITTED_BYTES;
    double best_rate = 0;
    for (int r = 0, usable_count = 0; r < log->rows.count; r++) {
        const double rate = rows[r].bytes / rows[r].measured_us;
        if (rows[r].bytes < least_bytes)
            rows[r].use = ROW_SMALL;
        else if (rate < COLLAPSE_SHARE * best_rate)
            rows[r].use = ROW_COLLAPSED;
        else
            rows[r].use = holds_out && usable_count++ % 2 == 1 ? ROW_HELD_OUT : ROW_FITTED;
        best_rate = rows[r].use == ROW_SMALL ? 0 : greater(best_rate, rate);
    }
    for (int r = 0; r < log->rows.count; r++)
        rows[r].load = rows[r].bytes / rows[r].measured_us / best_rate;
}

static status add_run(calibration *self, const char *path, const nccl_log *read, log_hints hints,
                      message *why)
{
    arena *memory = self->noticed.memory;
    calibration_log log = {.path = path};
    TRY(in_file(settle_kind(read, hints, &log.run, why), path, why));
    TRY(in_file(settle_gpus(read, &self->bench.model->net, hints, &log.run, why), path, why));
    if ((hints.gpus && hints.gpus != log.run.gpus) ||
        (hints.collective && strcmp(hints.collective, collective_names[log.run.kind]) != 0))
        warnings_note(&self->noticed, "%s shows that it is %s on %d GPUs, whatever the options say", path,
                      collective_names[log.run.kind], log.run.gpus);
    if (read->gpus_per_server == 0)
        warnings_note(&self->noticed,
                      "%s does not say how many GPUs share a server; the scenario's %d is taken", path,
                      log.run.gpus_per_server);

    for (const nccl_row *row = read->rows.items; row < LIST_END(&read->rows); row++)
        if (row->bytes > 0 && row->time_us > 0)
            (void)LIST_PUSH(memory, &log.rows,
                            (calibration_row){.bytes = row->bytes, .measured_us = row->time_us});
    if (memory->exhausted || log.rows.count == 0) /* the reader has refused a log without such a row */
        return OUT_OF_MEMORY(why);
    choose_rows(&log, self->holds_out);
    return LIST_PUSH(memory, &self->logs, log) ? STATUS_OK : OUT_OF_MEMORY(why);
}

status calibration_add_log(calibration *self, const text_file *file, log_hints hints, message *why)
{
    const file_format *format;
    reading found = {.noticed.memory = self->noticed.memory};
    nccl_runs runs;
    TRY(format_for(file, ROLE_BIT(ROLE_LOG), &nccl_log_format, &format, why));
    TRY(nccl_log_read(file, &found, &runs, why));
    if (*found.obstacle.text)
        return BAD_INPUT(why, "%s: %s", file->path, found.obstacle.text);
    for (const message *note = found.noticed.notes.items; note < LIST_END(&found.noticed.notes); note++)
        warnings_note(&self->noticed, "%s", note->text);
    for (int r = 0; r < runs.count; r++) {
        const char *path = runs.count > 1
                               ? arena_format(self->noticed.memory, "%s (run %d)", file->path, r + 1)
                               : file->path;
        TRY(path ? add_run(self, path, &runs.items[r], hints, why) : OUT_OF_MEMORY(why));
    }
    return STATUS_OK;
}
