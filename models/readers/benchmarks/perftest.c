#include "models/readers/benchmarks/perftest.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Repeats of a size that differ by more than this are told of. */
static const double NOTABLE_SPREAD = 0.1;

/* A row's size times its message rate is its bandwidth, within this and their rounding. */
static const double RATE_TOLERANCE = 0.02, BANDWIDTH_ROUNDING = 0.005, RATE_ROUNDING_PER_S = 0.5;

/* Since the latest banner. */
typedef struct {
    message first_local;
    bool is_after_local; /* so a GID is the local one */
    bool has_remote, differ;
} addresses;

typedef struct {
    word_line line;
    reading *found;
    perftest_runs *runs;
    perftest_run banner;  /* the latest, without rows */
    bool has_rows;        /* since that banner */
    bool is_one_way_part; /* --report-both repeats each way after their sum */
    bool has_latencies;
    addresses seen;
    double unit_bps; /* of the table; 0 outside one */
    int average_at;
    bool has_rate;
    int row_count;
} test_reader;

static bool recognises(const text_file *file)
{
    return strcasestr(file->text, "#bytes") &&
           (strcasestr(file->text, "average[") || strstr(file->text, "[usec]") ||
            strstr(file->text, "[cycles]"));
}

/* ---- The banner ---- */

static int find_word(const word_line *line, const char *start)
{
    for (int w = 0; w < line->count; w++)
        if (strncasecmp(line->of[w], start, strlen(start)) == 0)
            return w;
    return -1;
}

/* The word after "... LAST :", where `last` ends the name of a field; or "". */
static const char *field_value(const word_line *line, const char *first, const char *last)
{
    const int start = find_word(line, first);
    for (int w = start; start >= 0 && w < start + 3 && w + 2 < line->count; w++)
        if (strcasecmp(line->of[w], last) == 0 && strcmp(line->of[w + 1], ":") == 0)
            return line->of[w + 2];
    return "";
}

static int field_count(const char *value, int earlier)
{
    return *value ? (int)clamped((double)strtol(value, NULL, 10), 0, INT32_MAX) : earlier;
}

/* "RDMA_Write Bidirectional BW Test". A client and its server may print theirs into each other. */
static void read_title(test_reader *reader)
{
    const word_line *line = &reader->line;
    int name = 0;
    while (name < line->count - 2 && strpbrk(line->of[name], ":["))
        name++;
    if (reader->has_rows) {
        reader->banner = (perftest_run){0};
        reader->seen = (addresses){0};
    }
    text_format(reader->banner.test.text, sizeof reader->banner.test.text, "%s", line->of[name]);
    reader->banner.is_bidirectional = find_word(line, "Bidirectional") >= 0;
    reader->has_rows = reader->is_one_way_part = false;
}

/* A port's address is its LID on InfiniBand, and its GID, on the next line, under RoCE. */
static void read_address(test_reader *reader)
{
    const word_line *line = &reader->line;
    const int lid = find_word(line, "LID"), gid = find_word(line, "GID:"), at = lid >= 0 ? lid : gid;
    addresses *seen = &reader->seen;
    if (at < 0 || at + 1 == line->count)
        return;
    if (lid >= 0)
        seen->is_after_local = find_word(line, "local") >= 0;
    if (lid >= 0 ? strtol(line->of[at + 1], NULL, 16) == 0
                 : strcasecmp(reader->banner.link_type.text, "IB") == 0)
        return;
    if (seen->is_after_local && !*seen->first_local.text)
        message_set(&seen->first_local, "%s", line->of[at + 1]);
    seen->differ |= strcmp(seen->first_local.text, line->of[at + 1]) != 0;
    seen->has_remote |= !seen->is_after_local;
}

static void read_fields(test_reader *reader)
{
    const word_line *line = &reader->line;
    perftest_run *banner = &reader->banner;
    banner->queue_pairs = field_count(field_value(line, "Number", "qps"), banner->queue_pairs);
    banner->mtu_bytes = field_count(field_value(line, "Mtu", "Mtu"), banner->mtu_bytes);
    if (*field_value(line, "Link", "type"))
        text_format(banner->link_type.text, sizeof banner->link_type.text, "%s",
                    field_value(line, "Link", "type"));
    if (strcasecmp(field_value(line, "Dual-port", "Dual-port"), "ON") == 0)
        message_set(
            &reader->found->obstacle,
            "it adds up two ports, so it does not measure a link; run the test again without --dualport");
    reader->is_one_way_part |= find_word(line, "results:") > 0 && banner->is_bidirectional;
    read_address(reader);
}

/* ---- The table ---- */

/* Its MB are 2^20 bytes, which newer versions call MiB. */
static status read_header(test_reader *reader, message *why)
{
    const word_line *line = &reader->line;
    const int average = find_word(line, "average[");
    reader->unit_bps = 0;
    reader->has_latencies |= find_word(line, "t_") >= 0;
    if (average < 0)
        return STATUS_OK;
    const char *unit = line->of[average] + strlen("average");
    const int index = names_find(KEYS("[Gb/sec]", "[MB/sec]", "[MiB/sec]"), unit);
    if (index < 0)
        return BAD_WORDS(line, why, "expected a bandwidth in Gb/sec, MB/sec or MiB/sec, found '%.40s'", unit);
    reader->unit_bps = index == 0 ? 1e9 : 8 * 0x1p20;
    reader->average_at = 0;
    for (int w = find_word(line, "#bytes"); w < average; w++)
        reader->average_at += strcasecmp(line->of[w], "BW") != 0;
    reader->has_rate = find_word(line, "MsgRate") == average + 1;
    return STATUS_OK;
}

static bool is_same_test(const perftest_run *a, const perftest_run *b)
{
    return strcmp(a->test.text, b->test.text) == 0 && strcmp(a->link_type.text, b->link_type.text) == 0 &&
           a->is_bidirectional == b->is_bidirectional && a->is_loopback == b->is_loopback &&
           a->queue_pairs == b->queue_pairs && a->mtu_bytes == b->mtu_bytes;
}

static status add_row(test_reader *reader, perftest_row row, message *why)
{
    arena *memory = reader->found->noticed.memory;
    perftest_runs *runs = reader->runs;
    int r = 0;
    reader->banner.is_loopback = reader->seen.has_remote && !reader->seen.differ;
    while (r < runs->count && !is_same_test(&runs->items[r], &reader->banner))
        r++;
    if (r == PERFTEST_MAX_RUNS)
        return BAD_WORDS(&reader->line, why, "more than %d different tests", PERFTEST_MAX_RUNS);
    if (reader->row_count++ == PERFTEST_MAX_ROWS)
        return BAD_WORDS(&reader->line, why, "more than %d rows", PERFTEST_MAX_ROWS);
    reader->has_rows = true;
    return (r < runs->count || LIST_PUSH(memory, runs, reader->banner)) &&
                   LIST_PUSH(memory, &runs->items[r].rows, row)
               ? STATUS_OK
               : OUT_OF_MEMORY(why);
}

/* A launcher's tag or the time may come before it. Returns the line's count of words if it is no row. */
static int row_start(const word_line *line)
{
    int start = 0;
    while (start < line->count && !word_is_number(line->of[start]) &&
           strpbrk(line->of[start], "0123456789") && strpbrk(line->of[start], ":[-"))
        start++;
    return start + 1 < line->count && word_is_number(line->of[start]) && word_is_number(line->of[start + 1])
               ? start
               : line->count;
}

static status check_rate(test_reader *reader, int at, perftest_row row, message *why)
{
    const word_line *line = &reader->line;
    double rate_mpps;
    TRY(words_quantity(line, at, "MsgRate", UNIT_NUMBER, 0, 1e9, &rate_mpps, why));
    if (fabs(8e6 * row.bytes * rate_mpps - row.average_bps) > RATE_TOLERANCE * row.average_bps +
                                                                  BANDWIDTH_ROUNDING * reader->unit_bps +
                                                                  8 * row.bytes * RATE_ROUNDING_PER_S)
        warnings_note(&reader->found->noticed,
                      "%s:%d: this row's size and message rate do not give its bandwidth; check its unit",
                      line->path, line->cursor.number);
    return STATUS_OK;
}

static status read_row(test_reader *reader, int start, message *why)
{
    const word_line *line = &reader->line;
    const int at = start + reader->average_at;
    for (int w = start; w <= at + reader->has_rate; w++)
        if (w == line->count || !word_is_number(line->of[w])) {
            warnings_note(&reader->found->noticed,
                          "%s:%d: this row is cut or broken by other output, and is ignored", line->path,
                          line->cursor.number);
            return STATUS_OK;
        }
    perftest_row row;
    TRY(words_quantity(line, start, "#bytes", UNIT_COUNT, 1, 1e12, &row.bytes, why));
    TRY(words_quantity(line, at, "BW average", UNIT_NUMBER, 0, 1e9, &row.average_bps, why));
    row.average_bps *= reader->unit_bps;
    if (reader->has_rate)
        TRY(check_rate(reader, at + 1, row, why));
    return row.average_bps > 0 ? add_row(reader, row, why) : STATUS_OK;
}

/* ---- Runs ---- */

static int compare_rows(const void *a, const void *b)
{
    const perftest_row *first = a, *second = b;
    const double gap = first->bytes != second->bytes ? first->bytes - second->bytes
                                                     : first->average_bps - second->average_bps;
    return (gap > 0) - (gap < 0);
}

static void merge_repeats(perftest_run *run, const char *path, warnings *noticed)
{
    perftest_row *rows = run->rows.items;
    int kept = 0;
    qsort(rows, (size_t)run->rows.count, sizeof *rows, compare_rows);
    for (int first = 0, last = 0; first < run->rows.count; first = ++last) {
        while (last + 1 < run->rows.count && rows[last + 1].bytes == rows[first].bytes)
            last++;
        if (last + 1 == run->rows.count &&
            rows[first].average_bps < (1 - NOTABLE_SPREAD) * rows[last].average_bps)
            warnings_note(noticed,
                          "%s: repeats of its largest size range from %s to %s; their median is taken", path,
                          units_rounded(rows[first].average_bps, UNIT_RATE).text,
                          units_rounded(rows[last].average_bps, UNIT_RATE).text);
        const double median_bps =
            (rows[(first + last) / 2].average_bps + rows[(first + last + 1) / 2].average_bps) / 2;
        rows[kept++] = (perftest_row){rows[first].bytes, median_bps};
    }
    run->rows.count = kept;
}

static void note_doubts(const perftest_run *run, const char *path, warnings *noticed)
{
    if (!*run->test.text)
        warnings_note(noticed, "%s: it lacks the test's title, so it is taken to have run one way", path);
    if (run->is_loopback)
        warnings_note(noticed, "%s: a port sent to itself, so this measures the host and no link", path);
    if (strcasecmp(run->link_type.text, "IB") == 0)
        warnings_note(noticed, "%s: it ran on InfiniBand, whose headers are not those of RoCE", path);
}

status perftest_read(const text_file *file, reading *found, perftest_runs *runs, message *why)
{
    test_reader reader = {.found = found, .runs = runs};
    word_line *line = &reader.line;
    *runs = (perftest_runs){0};
    for (words_open(line, file); words_next(line, true);) {
        const int start = row_start(line);
        if (start < line->count && reader.unit_bps > 0 && !reader.is_one_way_part)
            TRY(read_row(&reader, start, why));
        else if (find_word(line, "#bytes") >= 0)
            TRY(read_header(&reader, why));
        else if (line->count > 2 && strcasecmp(line->of[line->count - 1], "Test") == 0 &&
                 names_find(KEYS("BW", "Latency"), line->of[line->count - 2]) >= 0)
            read_title(&reader);
        else
            read_fields(&reader);
    }
    if (runs->count == 0)
        return BAD_INPUT(
            why,
            reader.has_latencies
                ? "%s is a latency test of perftest, which tells nothing of a link's efficiency; run ib_write_bw, ib_read_bw or ib_send_bw"
                : "%s has no row of results with a size and a bandwidth; did the test end early?",
            file->path);
    if (reader.has_latencies)
        warnings_note(&found->noticed, "%s: its latency tests are ignored", file->path);
    for (perftest_run *run = runs->items; run < LIST_END(runs); run++) {
        merge_repeats(run, file->path, &found->noticed);
        note_doubts(run, file->path, &found->noticed);
    }
    return STATUS_OK;
}

/* Of several runs, the last. */
static status describe(const text_file *file, reading *found, message *why)
{
    perftest_runs runs;
    TRY(perftest_read(file, found, &runs, why));
    const perftest_run *run = &runs.items[runs.count - 1];
    const perftest_row *last = &run->rows.items[run->rows.count - 1];
    if (runs.count > 1)
        reading_number(found, "runs", UNIT_COUNT, runs.count);
    if (*run->test.text)
        reading_text(found, "test", "%s", run->test.text);
    if (*run->link_type.text)
        reading_text(found, "link_type", "%s", run->link_type.text);
    if (run->queue_pairs > 0)
        reading_number(found, "queue_pairs", UNIT_COUNT, run->queue_pairs);
    if (run->mtu_bytes > 0)
        reading_number(found, "mtu_bytes", UNIT_BYTES, run->mtu_bytes);
    reading_number(found, "directions", UNIT_COUNT, 1 + run->is_bidirectional);
    reading_number(found, "rows", UNIT_COUNT, run->rows.count);
    reading_number(found, "last_size_bytes", UNIT_BYTES, last->bytes);
    reading_number(found, "last_bandwidth_bps", UNIT_RATE, last->average_bps);
    return STATUS_OK;
}

const file_format perftest_format = {"perftest", "perftest output", ROLE_LOG, recognises, describe};
