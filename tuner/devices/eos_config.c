#include "tuner/devices/eos_config.h"

#include "common/units.h"
#include "models/readers/files.h"
#include "models/readers/names.h"

#include <math.h>
#include <string.h>

enum { MAX_WORDS = 16, THRESHOLD_WORDS = 8 };

/* One line, and the blocks that it is in. */
typedef struct {
    line_cursor cursor;
    char text[256];
    const char *words[MAX_WORDS + 1]; /* "" beyond the last */
    char profile[NAME_SIZE], interface[NAME_SIZE];
    char queue_command[24]; /* "" outside the RoCE queue */
    size_t queue_indent;
} config_walk;

static bool starts(const config_walk *walk, const char *first, const char *second)
{
    return strcmp(walk->words[0], first) == 0 && (!second || strcmp(walk->words[1], second) == 0);
}

static void split_line(config_walk *walk)
{
    text_format(walk->text, sizeof walk->text, "%.*s",
                (int)lesser((double)walk->cursor.length, sizeof walk->text), walk->cursor.start);
    char *state = NULL;
    for (int i = 0; i <= MAX_WORDS; i++) {
        const char *word = strtok_r(i == 0 ? walk->text : NULL, " \r", &state);
        walk->words[i] = word && i < MAX_WORDS ? word : "";
    }
}

static bool walk_on(config_walk *walk, int queue)
{
    if (!lines_next(&walk->cursor))
        return false;
    split_line(walk);
    const size_t indent = strspn(walk->cursor.start, " ");
    if (!*walk->words[0] || *walk->words[0] == '!')
        return true;
    if (indent <= walk->queue_indent)
        walk->queue_command[0] = '\0';
    if (indent == 0) {
        text_format(walk->profile, NAME_SIZE, "%s", starts(walk, "qos", "profile") ? walk->words[2] : "");
        text_format(walk->interface, NAME_SIZE, "%s", starts(walk, "interface", NULL) ? walk->words[1] : "");
    }
    const leaf number = leaf_of(queue);
    if (starts(walk, "tx-queue", number.text) || starts(walk, "uc-tx-queue", number.text)) {
        text_format(walk->queue_command, sizeof walk->queue_command, "%s %d", walk->words[0], queue);
        walk->queue_indent = indent;
    }
    return true;
}

static bool is_marking_line(const config_walk *walk)
{
    return *walk->queue_command && starts(walk, "random-detect", "ecn") &&
           strcmp(walk->words[2], "minimum-threshold") == 0;
}

static bool is_in_use(const char *config, const char *name)
{
    bool has_interfaces = false;
    for (config_walk walk = {.cursor.rest = config}; walk_on(&walk, 0);) {
        if (*walk.interface && starts(&walk, "service-profile", name))
            return true;
        has_interfaces |= *walk.interface != '\0';
    }
    return !has_interfaces;
}

status eos_find_profiles(const char *config, int queue, profile_set *found, message *remark, message *why)
{
    for (config_walk walk = {.cursor.rest = config}; walk_on(&walk, queue);) {
        if (is_marking_line(&walk) && *walk.interface)
            message_set(remark, "%s has thresholds of its own, outside any profile; those are not changed",
                        walk.interface);
        if (!is_marking_line(&walk) || !*walk.profile || !is_in_use(config, walk.profile))
            continue;
        if (!eos_is_plain_word(walk.profile))
            return FAIL(STATUS_FAILED, why, "the profile name '%s' is not safe to put in a command",
                        walk.profile);
        TRY(profiles_add(found, walk.profile, why));
    }
    return STATUS_OK;
}

/* Whether a kbyte is 1,000 or 1,024 bytes is not established. It only decides what counts as already right:
 * new values are sent in bytes, and old ones go back in their own words. */
static bool read_threshold(const char *count, const char *unit, leaf *value)
{
    static const double bytes_in[] = {1, 1e3, 1e6, NAN, NAN, NAN};
    const int index =
        names_find(KEYS("bytes", "kbytes", "mbytes", "segments", "milliseconds", "microseconds"), unit);
    message ignored;
    if (index < 0 || units_parse_within(count, UNIT_COUNT, 0, 1e12, &value->number, &ignored) != STATUS_OK)
        return false;
    text_format(value->text, sizeof value->text, "%.0f %s", value->number, unit);
    value->number *= bytes_in[index];
    return true;
}

static bool read_marking_line(const config_walk *walk, profile *values)
{
    const char *const *words = walk->words;
    message others = {""}, ignored;
    values->leaves[LEAF_PMAX] = (leaf){.number = 100};
    values->leaves[LEAF_MARKS] = leaf_of(1);
    for (int i = THRESHOLD_WORDS; i < MAX_WORDS && *words[i]; i++) {
        double percent;
        if (strcmp(words[i], "max-mark-probability") == 0 &&
            units_parse_within(words[++i], UNIT_COUNT, 0, 100, &percent, &ignored) == STATUS_OK)
            values->leaves[LEAF_PMAX] = leaf_of(percent);
        else if (eos_is_plain_word(words[i]))
            message_append(&others, " %s", words[i]);
        else
            return false;
    }
    text_format(values->other_words, sizeof values->other_words, "%s", others.text);
    text_format(values->queue_command, sizeof values->queue_command, "%s", walk->queue_command);
    return strlen(others.text) < sizeof values->other_words && strcmp(words[5], "maximum-threshold") == 0 &&
           read_threshold(words[3], words[4], &values->leaves[LEAF_KMIN]) &&
           read_threshold(words[6], words[7], &values->leaves[LEAF_KMAX]);
}

status eos_read_profile(const char *config, int queue, profile *values, message *why)
{
    for (config_walk walk = {.cursor.rest = config}; walk_on(&walk, queue);)
        if (is_marking_line(&walk) && strcmp(walk.profile, values->name) == 0)
            return read_marking_line(&walk, values)
                       ? STATUS_OK
                       : FAIL(STATUS_FAILED, why, "cannot understand the random-detect line of profile %s",
                              values->name);
    return FAIL(STATUS_FAILED, why, "profile %s has no ECN thresholds on queue %d", values->name, queue);
}

message eos_marking_command(const profile *values, const char *other_words)
{
    const leaf *low = &values->leaves[LEAF_KMIN], *high = &values->leaves[LEAF_KMAX],
               *percent = &values->leaves[LEAF_PMAX];
    message command;
    message_set(&command, "random-detect ecn minimum-threshold %s%s maximum-threshold %s%s%s%s%s", low->text,
                strchr(low->text, ' ') ? "" : " bytes", high->text, strchr(high->text, ' ') ? "" : " bytes",
                *percent->text ? " max-mark-probability " : "", percent->text, other_words);
    return command;
}

bool eos_is_plain_word(const char *word)
{
    return *word &&
           word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.")] == '\0';
}
