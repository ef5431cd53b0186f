#include "models/formats/nccl_log.h"

#include "models/readers/names.h"
#include "models/readers/words.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A row is size, count and type; up to two of redop and root; and time, algbw, busbw and error, twice. */
enum { LEADING_WORDS = 3, GROUP_WORDS = 4, BUSBW_AT = 2, DATE_LENGTH = 10 };
static const double PRINTED_ERROR = 0.005; /* of a bandwidth with two decimals */

#define KIND_BIT(kind) (1U << (kind))

typedef struct {
    word_line line;
    nccl_log *log;
    reading *found;
    int named_kind; /* or -1 */
    int rank_lines, highest_rank;
    setting_text first_host;
    int ranks_on_first_host;
    bool is_dealt_in_turn, has_groups;
    bool header_has_redop;
    /* From the largest row. */
    double shares; /* size over count and the element's width */
    bool has_redop, has_blank_redop, has_root;
    interval bus_factor; /* that all rows allow */
} log_reader;

/* Launchers put "[0]" or "[1,0]<stdout>:" before each piece of output, also in the middle of a row.
 * Slurm may begin a line with its rank, and Kubernetes or the test itself with the time. */
static void drop_rank_tags(word_line *line)
{
    int kept = 0;
    for (int w = 0; w < line->count; w++) {
        char *word = line->of[w];
        for (char *tag; (tag = strchr(word, '[')) != NULL && isdigit((unsigned char)tag[1]) &&
                        tag[1 + strspn(tag + 1, "0123456789,")] == ']';) {
            const char *end = strchr(tag, ']') + 1;
            end += strncmp(end, "<stdout>:", 9) == 0 ? 9 : 0;
            memmove(tag, end, strlen(end) + 1);
        }
        const bool is_slurm_label =
            w == 0 && isdigit((unsigned char)*word) && strcmp(word + strspn(word, "0123456789"), ":") == 0;
        const bool is_date = strspn(word, "0123456789-") == DATE_LENGTH && word[4] == '-';
        const bool is_time = isdigit((unsigned char)*word) && strchr(word, ':') != strrchr(word, ':');
        const bool is_timestamp = kept == 0 && (is_date || is_time);
        if (*word && !is_slurm_label && !is_timestamp)
            line->of[kept++] = word;
    }
    line->count = kept;
}

static double element_bytes(const char *type)
{
    const int index = names_find(KEYS("int8", "uint8", "f8e4m3", "f8e5m2", "half", "bfloat16", "int32",
                                      "uint32", "float", "int64", "uint64", "double"),
                                 type);
    return index < 0 ? 0 : index < 4 ? 1 : index < 6 ? 2 : index < 9 ? 4 : 8;
}

/* Where the times begin, or 0 if the line is no row. A timestamp may follow them. */
static int times_at(const word_line *line)
{
    int count = line->count;
    while (count > 0 && (strchr(line->of[count - 1], ':') ||
                         (strlen(line->of[count - 1]) == DATE_LENGTH && line->of[count - 1][4] == '-' &&
                          line->of[count - 1][7] == '-')))
        count--;
    const int at = count - 2 * GROUP_WORDS;
    const bool is_row = at >= LEADING_WORDS && at <= LEADING_WORDS + 2 && words_leading_numbers(line) == 2 &&
                        element_bytes(line->of[2]) > 0;
    return is_row && word_is_number(line->of[at]) && word_is_number(line->of[at + GROUP_WORDS]) ? at : 0;
}

static bool recognises(const text_file *file)
{
    word_line line;
    for (words_open(&line, file); words_next(&line, false);) {
        drop_rank_tags(&line);
        if (times_at(&line))
            return true;
    }
    return text_has_near_start(file, KEYS("# nThread"));
}

/* Long times are printed whole, and short ones with a decimal or two. */
static void narrow_bus_factor(log_reader *reader, nccl_row row)
{
    const double algbw = row.bytes / row.time_us / 1e3,
                 time_error = (row.time_us >= 1e4 ? 0.5 : 0.05) / row.time_us;
    reader->bus_factor.low =
        greater(reader->bus_factor.low, (row.busbw - PRINTED_ERROR) / algbw * (1 - time_error));
    reader->bus_factor.high =
        lesser(reader->bus_factor.high, (row.busbw + PRINTED_ERROR) / algbw * (1 + time_error));
}

static status read_row(log_reader *reader, int at, message *why)
{
    const word_line *line = &reader->line;
    nccl_row row;
    double count;
    TRY(words_quantity(line, 0, "size", UNIT_COUNT, 0, 1e12, &row.bytes, why));
    TRY(words_quantity(line, 1, "count", UNIT_COUNT, 0, 1e12, &count, why));
    TRY(words_quantity(line, at, "time", UNIT_NUMBER, 0, 1e10, &row.time_us, why));
    TRY(words_quantity(line, at + BUSBW_AT, "busbw", UNIT_NUMBER, 0, 1e9, &row.busbw, why));
    if (!LIST_PUSH(reader->found->noticed.memory, &reader->log->rows, row))
        return OUT_OF_MEMORY(why);
    if (row.bytes == 0 || count == 0 || row.time_us == 0)
        return STATUS_OK;
    narrow_bus_factor(reader, row);
    const char *redop =
        at > LEADING_WORDS && !word_is_number(line->of[LEADING_WORDS]) ? line->of[LEADING_WORDS] : NULL;
    reader->shares = row.bytes / count / element_bytes(line->of[2]);
    reader->has_redop = redop && strcasecmp(redop, "none") != 0;
    reader->has_blank_redop = !redop && reader->header_has_redop;
    reader->has_root = at > LEADING_WORDS && isdigit((unsigned char)line->of[at - 1][0]);
    return STATUS_OK;
}

/* "# Rank 8 Group 0 Pid 114 on node02 device 0". The first rank on another host tells how many share one,
 * unless the hosts take turns. */
static status read_rank(log_reader *reader, message *why)
{
    const word_line *line = &reader->line;
    int rank, on = 3;
    TRY(words_count(line, 2, "a rank", 0, FABRIC_MAX_NODES - 1, &rank, why));
    while (on + 1 < line->count && strcasecmp(line->of[on], "on") != 0)
        on++;
    setting_text host;
    text_format(host.text, sizeof host.text, "%s", on + 1 < line->count ? line->of[on + 1] : "");
    if (reader->rank_lines++ == 0)
        reader->first_host = host;
    const bool is_on_first_host = strcmp(host.text, reader->first_host.text) == 0;
    reader->ranks_on_first_host += is_on_first_host;
    reader->is_dealt_in_turn |= is_on_first_host && reader->log->gpus_per_server != 0;
    reader->has_groups |=
        line->count > 4 && strcasecmp(line->of[3], "Group") == 0 && strcmp(line->of[4], "0") != 0;
    if (!is_on_first_host && reader->log->gpus_per_server == 0)
        reader->log->gpus_per_server = rank == reader->highest_rank + 1 ? rank : -1;
    reader->highest_rank = rank > reader->highest_rank ? rank : reader->highest_rank;
    return STATUS_OK;
}

static void read_remark(log_reader *reader)
{
    static const char *const programs[] = {
        "all_reduce_perf", "all_gather_perf", "reduce_scatter_perf", "alltoall_perf",
        "broadcast_perf",  "sendrecv_perf",   "reduce_perf",         NULL};
    const word_line *line = &reader->line;
    for (int w = 0; w < line->count; w++) {
        const char *word = line->of[w], *slash = strrchr(word, '/');
        const int program = names_find(programs, slash ? slash + 1 : word);
        reader->named_kind = program < 0 ? reader->named_kind : program > SEND_RECEIVE ? BROADCAST : program;
        reader->header_has_redop |= strcasecmp(word, "redop") == 0;
        if (strcasecmp(word, "cputime") == 0)
            message_set(&reader->found->obstacle,
                        "it reports processor time; run the test again without --report_cputime");
        if (strcasecmp(word, "Avg") == 0 && word_is_number(line->of[line->count - 1]))
            reading_number(reader->found, "stated_average_busbw", UNIT_NUMBER,
                           strtod(line->of[line->count - 1], NULL));
    }
}

/* Only the newest logs name their collective. Else the columns narrow it down. */
static unsigned tell_kinds(const log_reader *reader)
{
    if (reader->named_kind >= 0)
        return KIND_BIT(reader->named_kind);
    if (reader->shares > 1.5)
        return reader->has_redop
                   ? KIND_BIT(REDUCE_SCATTER)
                   : KIND_BIT(ALL_TO_ALL) | (reader->has_blank_redop ? 0 : KIND_BIT(ALL_GATHER));
    if (reader->has_root)
        return KIND_BIT(BROADCAST);
    /* Between two ranks an all-reduce moves just what an exchange does. */
    if (reader->bus_factor.low > 1)
        return KIND_BIT(ALL_REDUCE);
    const bool may_reduce = reader->highest_rank <= 1 || reader->bus_factor.high >= 4.0 / 3;
    return KIND_BIT(SEND_RECEIVE) | (may_reduce ? KIND_BIT(ALL_REDUCE) : 0);
}

/* An all-reduce's bus factor is 2 (n - 1) / n. */
static interval tell_gpus(const log_reader *reader)
{
    const double listed = reader->rank_lines > 0 ? reader->highest_rank + 1 : 1;
    interval gpus = {greater(listed, 2), reader->rank_lines > 0 ? listed : FABRIC_MAX_NODES};
    if (reader->shares > 1.5)
        return (interval){round(reader->shares), round(reader->shares)};
    if (reader->log->kinds != KIND_BIT(ALL_REDUCE) || reader->bus_factor.low >= 2)
        return gpus;
    const interval by_factor = {
        ceil(2 / (2 - reader->bus_factor.low) - 1e-9),
        floor(2 / greater(2 - reader->bus_factor.high, 2.0 / FABRIC_MAX_NODES) + 1e-9)};
    const bool agrees = by_factor.low > by_factor.high ||
                        (reader->rank_lines > 0 && by_factor.low <= listed && listed <= by_factor.high);
    return agrees ? gpus : (interval){greater(by_factor.low, 2), greater(by_factor.high, 2)};
}

message nccl_kinds_text(unsigned kinds)
{
    message text = {""};
    for (int kind = 0; collective_names[kind]; kind++)
        if (kinds & KIND_BIT(kind))
            message_append(&text, "%s%s", *text.text ? " or " : "", collective_names[kind]);
    return text;
}

static void sum_up(log_reader *reader)
{
    nccl_log *log = reader->log;
    reading *found = reader->found;
    log->kinds = tell_kinds(reader);
    log->gpus = tell_gpus(reader);
    if (reader->is_dealt_in_turn)
        log->gpus_per_server = reader->rank_lines == log->gpus.high ? reader->ranks_on_first_host : -1;
    log->is_on_one_server = log->gpus_per_server == 0 && reader->highest_rank + 1 == log->gpus.high;
    log->gpus_per_server =
        log->is_on_one_server ? (int)log->gpus.high : (int)greater(log->gpus_per_server, 0);
    if (reader->has_groups || log->gpus.high <= reader->highest_rank)
        message_set(
            &found->obstacle,
            "its ranks ran in several groups side by side; run the test again without NCCL_TESTS_SPLIT or its mask");
    else if (log->gpus.high < 2)
        message_set(&found->obstacle, "it ran on one GPU, so nothing was sent");
}

static void describe_runs(const nccl_runs *runs, int rank_lines, reading *found)
{
    const nccl_log *first = runs->items, *last = &runs->items[runs->count - 1];
    const nccl_row *last_row = &last->rows.items[last->rows.count - 1];
    message kinds = {""};
    double row_count = 0;
    bool are_alike = true;
    for (const nccl_log *each = first; each <= last; each++) {
        message_append(&kinds, "%s%s", each > first ? ", then " : "", nccl_kinds_text(each->kinds).text);
        row_count += each->rows.count;
        are_alike &= each->gpus.low == first->gpus.low && each->gpus.high == first->gpus.low;
    }
    if (runs->count > 1)
        reading_number(found, "runs", UNIT_COUNT, runs->count);
    reading_text(found, "collective", "%s", kinds.text);
    reading_number(found, "rank_lines", UNIT_COUNT, rank_lines);
    if (are_alike)
        reading_number(found, "gpus", UNIT_COUNT, first->gpus.low);
    if (first->gpus_per_server > 0 && (are_alike || runs->count == 1))
        reading_number(found, "gpus_per_server", UNIT_COUNT, first->gpus_per_server);
    reading_number(found, "rows", UNIT_COUNT, row_count);
    reading_number(found, "last_size_bytes", UNIT_BYTES, last_row->bytes);
    reading_number(found, "last_time_us", UNIT_TIME, last_row->time_us);
    reading_number(found, "last_busbw", UNIT_NUMBER, last_row->busbw);
}

/* Any line of a run's heading. */
static bool begins_run(const word_line *line)
{
    for (int w = 0; w < line->count; w++)
        if (names_find(KEYS("nThread", "starting:", "(elements)"), line->of[w]) >= 0 ||
            (w > 0 && strcasecmp(line->of[w], "count") == 0 && strcasecmp(line->of[w - 1], "size") == 0))
            return true;
    return false;
}

static status end_run(log_reader *reader, nccl_runs *runs, message *why)
{
    if (reader->shares == 0)
        return STATUS_OK;
    if (runs->count == NCCL_MAX_RUNS)
        return BAD_INPUT(why, "%s holds more than %d runs", reader->line.path, NCCL_MAX_RUNS);
    sum_up(reader);
    return LIST_PUSH(reader->found->noticed.memory, runs, *reader->log) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static void begin_run(log_reader *reader)
{
    *reader->log = (nccl_log){0};
    *reader = (log_reader){.line = reader->line,
                           .log = reader->log,
                           .found = reader->found,
                           .named_kind = -1,
                           .highest_rank = -1,
                           .bus_factor = {0, INFINITY}};
}

status nccl_log_read(const text_file *file, reading *found, nccl_runs *runs, message *why)
{
    nccl_log log;
    log_reader reader = {.log = &log, .found = found};
    word_line *line = &reader.line;
    int rank_lines = 0;
    begin_run(&reader);
    *runs = (nccl_runs){0};
    for (words_open(line, file); words_next(line, true);) {
        drop_rank_tags(line);
        if (log.rows.count > 0 && begins_run(line)) {
            TRY(end_run(&reader, runs, why));
            rank_lines += reader.rank_lines;
            begin_run(&reader);
        }
        if (times_at(line))
            TRY(read_row(&reader, times_at(line), why));
        else if (line->count > 3 && strcmp(line->of[0], "#") == 0 && strcasecmp(line->of[1], "Rank") == 0 &&
                 word_is_number(line->of[2]))
            TRY(read_rank(&reader, why));
        else if (line->count >= LEADING_WORDS && words_leading_numbers(line) == 2 &&
                 element_bytes(line->of[2]) > 0)
            warnings_note(&found->noticed, "%s:%d: this row is cut or broken by other output, and is ignored",
                          file->path, line->cursor.number);
        else
            read_remark(&reader);
    }
    TRY(end_run(&reader, runs, why));
    if (runs->count == 0)
        return BAD_INPUT(why, "%s has no row of results with a size and a time; did the test end early?",
                         file->path);
    describe_runs(runs, rank_lines + reader.rank_lines, found);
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
