#include "models/parsing/words.h"

#include <ctype.h>
#include <string.h>

void words_open(word_line *line, const text_file *file)
{
    line->path = file->path;
    line->cursor = lines_of(file);
    line->count = 0;
}

bool words_next(word_line *line, bool wants_comments)
{
    while (lines_next(&line->cursor)) {
        const size_t length = line->cursor.length < LINE_MAX_BYTES ? line->cursor.length : LINE_MAX_BYTES - 1;
        memcpy(line->text, line->cursor.start, length);
        line->text[length] = '\0';
        char *state = NULL;
        line->count = 0;
        for (char *word = strtok_r(line->text, " \t", &state); word && line->count < LINE_MAX_WORDS;
             word = strtok_r(NULL, " \t", &state))
            line->of[line->count++] = word;
        if (line->count > 0 && (wants_comments || line->of[0][0] != '#'))
            return true;
    }
    line->count = 0;
    return false;
}

bool word_is_number(const char *word)
{
    const char *digits = word + (*word == '-');
    return isdigit((unsigned char)digits[*digits == '.']) &&
           digits[strspn(digits, "0123456789.eE+-")] == '\0';
}

int words_leading_numbers(const word_line *line)
{
    int count = 0;
    while (count < line->count && word_is_number(line->of[count]))
        count++;
    return count;
}

status words_quantity(const word_line *line, int index, const char *what, unit_kind unit, double low,
                      double high, double *value, message *why)
{
    if (index >= line->count)
        return BAD_WORDS(line, why, "the line ends where %s is expected", what);
    char text[96];
    const bool has_unit_apart =
        unit == UNIT_RATE && index + 1 < line->count && word_is_number(line->of[index]);
    text_format(text, sizeof text, "%s%s", line->of[index], has_unit_apart ? line->of[index + 1] : "");
    if (units_parse_within(text, unit, low, high, value, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "%s: ", what);
    return at_line(STATUS_BAD_INPUT, line->path, line->cursor.number, why);
}

status words_count(const word_line *line, int index, const char *what, int low, int high, int *count,
                   message *why)
{
    double value;
    TRY(words_quantity(line, index, what, UNIT_COUNT, low, high, &value, why));
    *count = (int)value;
    return STATUS_OK;
}
