#include "models/readers/device_settings/eos_text.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <math.h>
#include <string.h>

enum { THRESHOLD_WORDS = 8 };

bool eos_line_starts(const eos_walk *walk, const char *first, const char *second)
{
    return strcasecmp(walk->words[0], first) == 0 && (!second || strcasecmp(walk->words[1], second) == 0);
}

static void split_line(eos_walk *walk)
{
    const size_t length =
        walk->cursor.length < sizeof walk->text ? walk->cursor.length : sizeof walk->text - 1;
    memcpy(walk->text, walk->cursor.start, length);
    walk->text[length] = '\0';
    char *state = NULL;
    for (int i = 0; i <= EOS_MAX_WORDS; i++) {
        const char *word = strtok_r(i == 0 ? walk->text : NULL, " \t\r", &state);
        walk->words[i] = word && i < EOS_MAX_WORDS ? word : "";
    }
}

bool eos_walk_on(eos_walk *walk)
{
    if (!lines_next(&walk->cursor))
        return false;
    split_line(walk);
    const size_t indent = strspn(walk->cursor.start, " \t");
    if (!*walk->words[0] || *walk->words[0] == '!')
        return true;
    if (indent <= walk->queue_indent)
        walk->queue_command[0] = '\0';
    if (indent == 0) {
        text_format(walk->profile, EOS_NAME_SIZE, "%s",
                    eos_line_starts(walk, "qos", "profile") ? walk->words[2] : "");
        text_format(walk->interface, EOS_NAME_SIZE, "%s",
                    eos_line_starts(walk, "interface", NULL) ? walk->words[1] : "");
    }
    const unit_text number = units_exact(walk->queue, UNIT_COUNT);
    if (eos_line_starts(walk, "tx-queue", number.text) || eos_line_starts(walk, "uc-tx-queue", number.text)) {
        text_format(walk->queue_command, sizeof walk->queue_command, "%s %d", walk->words[0], walk->queue);
        walk->queue_indent = indent;
    }
    return true;
}

bool eos_is_marking_line(const eos_walk *walk)
{
    return *walk->queue_command && eos_line_starts(walk, "random-detect", "ecn") &&
           strcasecmp(walk->words[2], "minimum-threshold") == 0;
}

/* Whether a kbyte is 1,000 or 1,024 bytes is not established. */
static bool read_threshold(const char *count, const char *unit, eos_threshold *value)
{
    static const char *const units[] = {"bytes",        "kbytes",       "mbytes", "segments",
                                        "milliseconds", "microseconds", NULL};
    static const double bytes_in[] = {1, 1e3, 1e6, NAN, NAN, NAN};
    const int index = names_find(units, unit);
    if (index < 0 ||
        units_parse_within(count, UNIT_COUNT, 0, 1e12, &value->count, &(message){""}) != STATUS_OK)
        return false;
    value->unit = units[index];
    value->bytes = value->count * bytes_in[index];
    return true;
}

bool eos_read_marking(const eos_walk *walk, eos_marking *marking)
{
    const char *const *words = walk->words;
    *marking = (eos_marking){.percent = NAN};
    for (int i = THRESHOLD_WORDS, others = 0; i < EOS_MAX_WORDS && *words[i]; i++)
        if (strcasecmp(words[i], "max-mark-probability") != 0)
            marking->other_words[others++] = words[i];
        else if (units_parse_within(words[++i], UNIT_COUNT, 0, 100, &marking->percent, &(message){""}) !=
                 STATUS_OK)
            return false;
    return strcasecmp(words[5], "maximum-threshold") == 0 &&
           read_threshold(words[3], words[4], &marking->low) &&
           read_threshold(words[6], words[7], &marking->high);
}
