#include "models/readers/benchmarks/nccl_table.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A row is size, count and type; up to two of redop and root; and time, algbw, busbw and error, twice. With
 * -I 1, four figures of single iterations follow each error. */
enum { LEADING_WORDS = 3, GROUP_WORDS = 4, LONG_GROUP_WORDS = 8, BUSBW_AT = 2, DATE_LENGTH = 10 };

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

static bool begins_as_row(const word_line *line)
{
    return line->count >= LEADING_WORDS && words_leading_numbers(line) == 2 &&
           nccl_element_bytes(line->of[2]) > 0;
}

/* Where the times begin, or 0 if the line is no row. A timestamp may follow them. */
static int times_at(const word_line *line)
{
    int count = line->count;
    while (count > 0 && (strchr(line->of[count - 1], ':') ||
                         (strlen(line->of[count - 1]) == DATE_LENGTH && line->of[count - 1][4] == '-' &&
                          line->of[count - 1][7] == '-')))
        count--;
    const int width = count >= LEADING_WORDS + 2 * LONG_GROUP_WORDS ? LONG_GROUP_WORDS : GROUP_WORDS;
    const int at = count - 2 * width;
    bool is_row = at >= LEADING_WORDS && at <= LEADING_WORDS + 2 && begins_as_row(line) &&
                  word_is_number(line->of[at]) && word_is_number(line->of[at + width]);
    for (int w = GROUP_WORDS; is_row && w < width; w++)
        is_row = word_is_number(line->of[at + w]) && word_is_number(line->of[at + width + w]);
    return is_row ? at : 0;
}

bool nccl_table_recognises(const text_file *file)
{
    word_line line;
    for (words_open(&line, file); words_next(&line, false);) {
        drop_rank_tags(&line);
        if (times_at(&line))
            return true;
    }
    return text_has_near_start(file, KEYS("# nThread"));
}

static status read_row(run_reader *reader, const word_line *line, bool header_has_redop, message *why)
{
    const int at = times_at(line);
    run_evidence *run = &reader->run;
    nccl_row row;
    double count;
    TRY(words_quantity(line, 0, "size", UNIT_COUNT, 0, 1e12, &row.bytes, why));
    TRY(words_quantity(line, 1, "count", UNIT_COUNT, 0, 1e12, &count, why));
    TRY(words_quantity(line, at, "time", UNIT_NUMBER, 0, 1e10, &row.time_us, why));
    TRY(words_quantity(line, at + BUSBW_AT, "busbw", UNIT_NUMBER, 0, 1e9, &row.busbw, why));
    TRY(at_line(run_add_row(reader, row, why), line->path, line->cursor.number, why));
    if (row.bytes == 0 || count == 0 || row.time_us == 0)
        return STATUS_OK;
    const char *redop =
        at > LEADING_WORDS && !word_is_number(line->of[LEADING_WORDS]) ? line->of[LEADING_WORDS] : NULL;
    run->shares = row.bytes / count / nccl_element_bytes(line->of[2]);
    run->has_redop = redop && strcasecmp(redop, "none") != 0;
    run->has_blank_redop = !redop && header_has_redop;
    run->has_root = at > LEADING_WORDS && isdigit((unsigned char)line->of[at - 1][0]);
    return STATUS_OK;
}

/* "# Rank 8 Group 0 Pid 114 on node02 device 0". Older ones have no group. */
static status read_rank(run_reader *reader, const word_line *line, message *why)
{
    int rank, group = 0, on = 3;
    TRY(words_count(line, 2, "a rank", 0, FABRIC_MAX_NODES - 1, &rank, why));
    if (line->count > 4 && strcasecmp(line->of[3], "Group") == 0)
        TRY(words_count(line, 4, "a group", 0, INT32_MAX, &group, why));
    while (on + 1 < line->count && strcasecmp(line->of[on], "on") != 0)
        on++;
    return at_line(run_add_rank(reader, rank, group, on + 1 < line->count ? line->of[on + 1] : "", why),
                   line->path, line->cursor.number, why);
}

static void read_remark(run_reader *reader, const word_line *line, bool *header_has_redop)
{
    static const char *const programs[] = {
        "all_reduce_perf", "all_gather_perf", "reduce_scatter_perf", "alltoall_perf",
        "broadcast_perf",  "sendrecv_perf",   "reduce_perf",         NULL};
    for (int w = 0; w < line->count; w++) {
        const char *word = line->of[w], *slash = strrchr(word, '/');
        if (names_find(programs, slash ? slash + 1 : word) >= 0)
            run_name(reader, word);
        *header_has_redop |= strcasecmp(word, "redop") == 0;
        if (strcasecmp(word, "cputime") == 0)
            run_refuse_processor_time(reader);
        if (strcasecmp(word, "Avg") == 0 && word_is_number(line->of[line->count - 1]))
            reading_number(reader->found, "stated_average_busbw", UNIT_NUMBER,
                           strtod(line->of[line->count - 1], NULL));
    }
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

status nccl_table_read(run_reader *reader, message *why)
{
    word_line line;
    bool header_has_redop = false;
    for (words_open(&line, reader->file); words_next(&line, true);) {
        drop_rank_tags(&line);
        if (reader->run.log.rows.count > 0 && begins_run(&line)) {
            TRY(in_file(run_end(reader, why), line.path, why));
            header_has_redop = false;
        }
        if (times_at(&line))
            TRY(read_row(reader, &line, header_has_redop, why));
        else if (line.count > 3 && strcmp(line.of[0], "#") == 0 && strcasecmp(line.of[1], "Rank") == 0 &&
                 word_is_number(line.of[2]))
            TRY(read_rank(reader, &line, why));
        else if (begins_as_row(&line))
            warnings_note(&reader->found->noticed,
                          "%s:%d: this row is cut or broken by other output, and is ignored", line.path,
                          line.cursor.number);
        else
            read_remark(reader, &line, &header_has_redop);
    }
    return STATUS_OK;
}
