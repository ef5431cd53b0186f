/* From a log to the benchmark that it ran, and to the rows that a fit may trust. */
#include "models/parsing/names.h"
#include "models/readers/benchmarks/perftest.h"
#include "models/readers/catalog/catalog.h"
#include "tuner/calibration/calibration.h"

#include <stdlib.h>
#include <string.h>

/* Below this a call is nearly all fixed costs, which have no bearing on a fabric's load. */
static const double LEAST_FITTED_BYTES = 1 << 20;

/* perftest's default. With smaller messages the host's message rate is the limit, and not its link. */
static const double LEAST_LINK_TEST_BYTES = 1 << 16;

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
    run->groups = read->groups;
    run->members = read->members;
    return STATUS_OK;
}

/* A group's members are in the order of their servers. */
static void survey_groups(calibration_log *log)
{
    const benchmark *run = &log->run;
    for (int m = 0, local = 0, earlier = 0; m < run->gpus; m++) {
        const int server = (run->members ? run->members[m] : m) / run->gpus_per_server;
        const bool is_first = m % (run->gpus / run->groups) == 0;
        log->crosses_fabric |= !is_first && server != earlier;
        local = is_first || server != earlier ? 1 : local + 1;
        log->most_local_gpus = (int)greater(log->most_local_gpus, local);
        earlier = server;
    }
}

static int compare_sizes(const void *a, const void *b)
{
    const double first = ((const calibration_row *)a)->bytes, second = ((const calibration_row *)b)->bytes;
    return (first > second) - (first < second);
}

static void choose_rows(calibration_log *log, double least_bytes, bool holds_out)
{
    calibration_row *rows = log->rows.items;
    qsort(rows, (size_t)log->rows.count, sizeof *rows, compare_sizes);
    least_bytes = rows[log->rows.count - 1].bytes < least_bytes ? 0 : least_bytes;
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
    survey_groups(&log);
    choose_rows(&log, LEAST_FITTED_BYTES, self->holds_out);
    return LIST_PUSH(memory, &self->logs, log) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* The simulator adds a header to each packet, and answers it with an acknowledgement, which in a
 * bidirectional test shares the link with the other way's data. So at an efficiency e, each way carries
 *
 *     e * link * payload / (payload + header + acknowledgement).
 *
 * A row's times are those of one message. */
static status add_link_test(calibration *self, const char *path, const perftest_run *read, message *why)
{
    arena *memory = self->noticed.memory;
    const sim_network *network = &self->bench.model->net.network;
    const double wire_factor =
        (sim_packet_bytes(network) + (read->is_bidirectional ? SIM_ACK_BYTES : 0)) / network->payload_bytes;
    calibration_log log = {.path = path,
                           .crosses_fabric = true,
                           .link_test =
                               arena_format(memory, "%s%s", *read->test.text ? read->test.text : "a test",
                                            read->is_bidirectional ? ", both ways" : "")};
    if (read->rows.items[read->rows.count - 1].bytes < LEAST_LINK_TEST_BYTES)
        return BAD_INPUT(
            why,
            "%s: its messages are too small to fill a link; run the test again with -s %.0f or more, or with -a",
            path, LEAST_LINK_TEST_BYTES);
    for (const perftest_row *row = read->rows.items; row < LIST_END(&read->rows); row++) {
        const double one_way_bps = row->average_bps / (1 + read->is_bidirectional);
        if (one_way_bps > network->host_speed_bps)
            return BAD_INPUT(why, "%s: it reached %s one way, and the scenario's hosts have links of %s",
                             path, units_rounded(one_way_bps, UNIT_RATE).text,
                             units_rounded(network->host_speed_bps, UNIT_RATE).text);
        (void)LIST_PUSH(
            memory, &log.rows,
            (calibration_row){.bytes = row->bytes,
                              .measured_us = 8e6 * row->bytes / one_way_bps,
                              .wire_us = 8e6 * row->bytes * wire_factor / network->host_speed_bps});
    }
    if (memory->exhausted || log.rows.count == 0) /* the reader has refused a run without a row */
        return OUT_OF_MEMORY(why);
    choose_rows(&log, LEAST_LINK_TEST_BYTES, self->holds_out);
    for (const calibration_row *row = log.rows.items; row < LIST_END(&log.rows); row++)
        log.efficiency =
            greater(log.efficiency, row->use == ROW_FITTED ? row->wire_us / row->measured_us : 0);
    if (read->mtu_bytes > 0 && read->mtu_bytes != network->payload_bytes)
        warnings_note(
            &self->noticed,
            "%s ran with an MTU of %d, and the scenario has fabric.payload: %.0f; the efficiency makes up for the difference in headers",
            path, read->mtu_bytes, network->payload_bytes);
    return LIST_PUSH(memory, &self->logs, log) ? STATUS_OK : OUT_OF_MEMORY(why);
}

status calibration_add_log(calibration *self, const text_file *file, log_hints hints, message *why)
{
    const file_format *format;
    reading found = {.noticed.memory = self->noticed.memory};
    nccl_runs runs = {0};
    perftest_runs link_tests = {0};
    TRY(format_for(file, ROLE_BIT(ROLE_LOG), &nccl_log_format, &format, why));
    TRY(format == &perftest_format ? perftest_read(file, &found, &link_tests, why)
                                   : nccl_log_read(file, &found, &runs, why));
    if (format != &perftest_format && perftest_format.recognises(file))
        warnings_note(&self->noticed,
                      "%s: the perftest output in it is ignored; give that as a file of its own", file->path);
    if (*found.obstacle.text)
        return BAD_INPUT(why, "%s: %s", file->path, found.obstacle.text);
    for (const message *note = found.noticed.notes.items; note < LIST_END(&found.noticed.notes); note++)
        warnings_note(&self->noticed, "%s", note->text);
    for (int r = 0, count = runs.count + link_tests.count; r < count; r++) {
        const char *path =
            count > 1 ? arena_format(self->noticed.memory, "%s (run %d)", file->path, r + 1) : file->path;
        if (!path)
            return OUT_OF_MEMORY(why);
        TRY(r < runs.count ? add_run(self, path, &runs.items[r], hints, why)
                           : add_link_test(self, path, &link_tests.items[r - runs.count], why));
    }
    return STATUS_OK;
}
