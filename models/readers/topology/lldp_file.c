#include "models/readers/topology/lldp_file.h"

#include "models/parsing/names.h"
#include "models/readers/topology/lldp_owner.h"
#include "models/readers/topology/lldp_text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t name_length, prefix_length, length;
} prefixed_line;

static int compare_prefixes(const prefixed_line *a, const prefixed_line *b)
{
    return a->name_length != b->name_length ? (int)a->name_length - (int)b->name_length
                                            : memcmp(a->start, b->start, a->name_length);
}

static int by_prefix_and_place(const void *a, const void *b)
{
    const prefixed_line *own = a, *other = b;
    const int order = compare_prefixes(own, other);
    return order != 0 ? order : (own->start > other->start) - (own->start < other->start);
}

/* lldpctl's own "Interface: " looks the same, but no output begins after it. */
static bool is_from_switch(const prefixed_line *lines, int count)
{
    char line[LLDP_LINE_BYTES];
    for (const prefixed_line *each = lines; each < lines + count; each++) {
        lldp_copy_line(each->start + each->prefix_length, each->length - each->prefix_length, line);
        if (*line == '{' || lldp_is_heading(line))
            return true;
    }
    return false;
}

/* Blanks the lines in `rest`, which is a copy of the file's text. */
static status read_switch(const text_file *file, const prefixed_line *lines, int count, char *rest,
                          arena *scratch, lldp_survey *survey, message *why)
{
    lldp_owner owner;
    size_t length = 0;
    (void)lldp_prefix_length(lines->start, &owner);
    for (int i = 0; i < count; i++)
        length += lines[i].length;
    char *text = ARENA_NEW(scratch, char, length + 1), *end = text;
    const char *path =
        arena_format(survey->cabled->found->noticed.memory, "%s (%s's lines)", file->path, owner.name);
    if (!text || !path)
        return OUT_OF_MEMORY(why);
    for (const prefixed_line *each = lines; each < lines + count; each++) {
        end = mempcpy(end, each->start + each->prefix_length, each->length - each->prefix_length);
        *end++ = '\n';
        memset(rest + (each->start - file->text), ' ', each->length);
    }
    return lldp_read_text(&(text_file){.path = path, text}, owner, survey, why);
}

static status read_all(const text_file *file, arena *scratch, lldp_survey *survey, message *why)
{
    LIST_OF(prefixed_line) lines = {0};
    char *rest = arena_copy_text(scratch, file->text, strlen(file->text));
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);) {
        lldp_owner owner;
        const size_t prefix_length = lldp_prefix_length(cursor.start, &owner);
        if (prefix_length > 0)
            (void)LIST_PUSH(scratch, &lines,
                            (prefixed_line){cursor.start, strlen(owner.name), prefix_length, cursor.length});
    }
    if (scratch->exhausted)
        return OUT_OF_MEMORY(why);
    if (lines.count > 0)
        qsort(lines.items, (size_t)lines.count, sizeof *lines.items, by_prefix_and_place);
    for (int first = 0, next = 1; first < lines.count; first = next) {
        while (next < lines.count && compare_prefixes(&lines.items[first], &lines.items[next]) == 0)
            next++;
        if (is_from_switch(lines.items + first, next - first))
            TRY(read_switch(file, lines.items + first, next - first, rest, scratch, survey, why));
    }
    return lldp_read_text(&(text_file){.path = file->path, rest}, lldp_owner_of_file(file->path), survey,
                          why);
}

status lldp_read(const text_file *file, lldp_survey *survey, message *why)
{
    arena scratch = {0};
    const status code = read_all(file, &scratch, survey, why);
    arena_release(&scratch);
    return code;
}

bool lldp_recognises(const text_file *file)
{
    enum { HEAD_LINES = 200 };
    char line[LLDP_LINE_BYTES];
    lldp_owner owner;
    for (line_cursor cursor = lines_of(file); cursor.number < HEAD_LINES && lines_next(&cursor);) {
        lldp_copy_line(cursor.start, cursor.length, line);
        if (lldp_is_heading(line) || lldp_is_heading(line + lldp_prefix_length(line, &owner)))
            return true;
    }
    return text_has_near_start(file, KEYS("\"lldpNeighbors\"")) ||
           (text_has_near_start(file, KEYS("\"lldp\"")) && text_has_near_start(file, KEYS("\"chassis\"")));
}
