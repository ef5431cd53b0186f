#include "models/readers/flows/flow_sizes.h"

#include "models/parsing/words.h"
#include "models/workloads/flow_list/flow_list.h"

#include <math.h>
#include <string.h>

enum { MAX_POINTS = 100000 };

/* A spreadsheet parts the two by a comma, or by a semicolon if its decimals have commas. */
static bool next_point(word_line *line)
{
    if (!words_next(line, false))
        return false;
    char *first = line->of[0], *mark = strchr(first, ';') ? strchr(first, ';') : strchr(first, ',');
    if (mark && line->count <= 2) {
        *mark = '\0';
        line->of[1] = mark[1] ? mark + 1 : line->count == 2 ? line->of[1] : mark;
        line->count = 2;
    }
    if (line->count == 2 && (mark = strchr(line->of[1], ',')) != NULL)
        *mark = '.';
    if (line->count == 2 && (mark = strchr(line->of[1], '%')) != NULL)
        *mark = '\0';
    return true;
}

static bool is_point(const word_line *line)
{
    return line->count == 2 && words_leading_numbers(line) == 2;
}

static bool recognises(const text_file *file)
{
    enum { MOST_TITLE_LINES = 3 };
    word_line line;
    int points = 0, others = 0;
    for (words_open(&line, file); points < 3 && others <= MOST_TITLE_LINES && next_point(&line);)
        *(is_point(&line) ? &points : &others) +=
            is_point(&line) || (points == 0 && !word_is_number(line.of[0])) ? 1 : 1 + MOST_TITLE_LINES;
    return points >= 2 && others <= MOST_TITLE_LINES;
}

/* The cumulative column ends at 1 in some files, and at 100 in others. */
status flow_sizes_read(const text_file *file, reading *found, size_distribution *sizes, message *why)
{
    word_line line;
    size_point last = {0};
    *sizes = (size_distribution){0};
    for (words_open(&line, file); next_point(&line);) {
        size_point next;
        if (sizes->count == 0 && !word_is_number(line.of[0]))
            continue;
        if (line.count != 2 || sizes->count == MAX_POINTS)
            return BAD_WORDS(&line, why,
                             "expected a size in bytes and a cumulative share, on at most %d lines",
                             MAX_POINTS);
        TRY(words_quantity(&line, 0, "the size", UNIT_NUMBER, last.bytes, FLOW_MAX_BYTES, &next.bytes, why));
        TRY(words_quantity(&line, 1, "the cumulative share", UNIT_NUMBER, last.share, 100, &next.share, why));
        if (!LIST_PUSH(found->noticed.memory, sizes, last = next))
            return OUT_OF_MEMORY(why);
    }
    if (last.bytes < 1 || (fabs(last.share - 1) > 1e-3 && last.share < 99.9))
        return BAD_INPUT(
            why, "%s ends with a size of %g and a share of %g; expected a size of at least 1, and 1 or 100",
            file->path, last.bytes, last.share);
    for (size_point *each = sizes->items; each < LIST_END(sizes); each++)
        each->share /= last.share;
    reading_number(found, "points", UNIT_COUNT, sizes->count);
    reading_number(found, "mean_bytes", UNIT_BYTES, round(size_distribution_mean_bytes(sizes)));
    reading_number(found, "largest_bytes", UNIT_BYTES, last.bytes);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return flow_sizes_read(file, found, &(size_distribution){0}, why);
}

const file_format flow_sizes_format = {"flow-cdf", "a flow-size distribution", ROLE_SIZES, recognises,
                                       describe};
