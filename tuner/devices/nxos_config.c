#include "tuner/devices/nxos_config.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "tuner/devices/eos_config.h"

#include <math.h>
#include <string.h>

/* Where the words of a marking line are. Each threshold is a number and then a unit. */
enum { MIN_AT = 2, MAX_AT = 5, OPTIONS_AT = 7 };

typedef struct {
    word_line line;
    char policy[2 *
                NAME_SIZE]; /* "" outside a queuing policy; roomy, so that a long name is refused, not cut */
    char class_name[24];    /* "" outside the RoCE queue's class */
} policy_walk;

static void open_walk(policy_walk *walk, const char *config)
{
    words_open(&walk->line, &(text_file){.path = "", config});
    walk->policy[0] = walk->class_name[0] = '\0';
}

/* The word that follows these at the start of the line, or NULL. */
static const char *word_after(const word_line *line, const char *const *words)
{
    int i = 0;
    for (; words[i]; i++)
        if (i + 1 >= line->count || strcmp(line->of[i], words[i]) != 0)
            return NULL;
    return line->of[i];
}

/* Chips with eight queues have "8q-" in their class names, and those with four do not. */
static bool is_class_of(const char *name, int queue)
{
    message number = {"-default"}, of_eight, of_four;
    if (queue > 0)
        message_set(&number, "%d", queue);
    message_set(&of_eight, "c-out-8q-q%s", number.text);
    message_set(&of_four, "c-out-q%s", number.text);
    return names_find(KEYS(of_eight.text, of_four.text), name) >= 0;
}

/* Moves to the next random-detect line of the queue, in any policy. */
static bool next_random_detect(policy_walk *walk, int queue)
{
    word_line *line = &walk->line;
    while (words_next(line, false)) {
        const char *class_name = word_after(line, KEYS("class", "type", "queuing"));
        if (*line->cursor.start != ' ') {
            const bool is_policy = word_after(line, KEYS("policy-map", "type", "queuing"));
            text_format(walk->policy, sizeof walk->policy, "%s", is_policy ? line->of[line->count - 1] : "");
            walk->class_name[0] = '\0';
        } else if (class_name) {
            text_format(walk->class_name, sizeof walk->class_name, "%s",
                        is_class_of(class_name, queue) ? class_name : "");
        } else if (*walk->policy && *walk->class_name && strcmp(line->of[0], "random-detect") == 0) {
            return true;
        }
    }
    return false;
}

static bool has_thresholds(const word_line *line)
{
    return word_after(line, KEYS("random-detect", "minimum-threshold"));
}

static bool is_attached(const char *config, const char *policy)
{
    word_line line;
    for (words_open(&line, &(text_file){.path = "", config}); words_next(&line, false);) {
        const char *name = word_after(&line, KEYS("service-policy", "type", "queuing", "output"));
        if (name && strcmp(name, policy) == 0)
            return true;
    }
    return false;
}

status nxos_find_policies(const char *config, int queue, profile_set *found, message *remark, message *why)
{
    policy_walk walk;
    for (open_walk(&walk, config); next_random_detect(&walk, queue);) {
        if (!is_attached(config, walk.policy))
            continue;
        if (has_thresholds(&walk.line))
            TRY(profiles_add(found, walk.policy, why));
        else if (word_after(&walk.line, KEYS("random-detect", "threshold")))
            message_set(remark,
                        "policy %s has thresholds of the switch's own choosing; those are not changed",
                        walk.policy);
    }
    return STATUS_OK;
}

static bool read_count(const word_line *line, int index, double highest, double *count)
{
    message ignored;
    return words_quantity(line, index, "a number", UNIT_COUNT, 0, highest, count, &ignored) == STATUS_OK;
}

/* A kbyte is taken to be 1,000 bytes, which decides only what counts as already right. */
static bool read_threshold(const word_line *line, int index, ecn_value *value)
{
    const char *unit = line->of[index + 1];
    const int power = names_find(KEYS("bytes", "kbytes", "mbytes"), unit);
    double count;
    if (!read_count(line, index, 1e12, &count) ||
        (power < 0 && names_find(KEYS("packets", "ms", "us"), unit) < 0))
        return false;
    *value = (ecn_value){.number = power < 0 ? NAN : count * pow(1000, power)};
    text_format(value->text, sizeof value->text, "%.0f %s", count, unit);
    return true;
}

static bool read_options(const word_line *line, profile *values)
{
    message kept = {""};
    double percent = NAN;
    values->ecn[ECN_MARKS] = ecn_value_of(0);
    for (int i = OPTIONS_AT; i < line->count; i++) {
        const char *word = line->of[i];
        if (strcmp(word, "ecn") == 0)
            values->ecn[ECN_MARKS] = ecn_value_of(1);
        if (strcmp(word, "drop-probability") != 0)
            message_append(&kept, " %s", word);
        else if (!read_count(line, ++i, 100, &percent))
            return false;
        if (!eos_is_plain_word(word))
            return false;
    }
    values->ecn[ECN_PMAX] = ecn_value_of(percent);
    text_format(values->other_words, sizeof values->other_words, "%s", kept.text);
    return !isnan(percent) && strlen(kept.text) < sizeof values->other_words;
}

status nxos_read_policy(const char *config, int queue, profile *values, message *why)
{
    policy_walk walk;
    const word_line *line = &walk.line;
    if (!eos_is_plain_word(values->name))
        return FAIL(STATUS_FAILED, why, "the policy name '%s' is not safe to put in a command", values->name);
    for (open_walk(&walk, config); next_random_detect(&walk, queue);) {
        if (strcmp(walk.policy, values->name) != 0 || !has_thresholds(line))
            continue;
        text_format(values->queue_command, sizeof values->queue_command, "%s", walk.class_name);
        if (line->count >= OPTIONS_AT && strcmp(line->of[MAX_AT - 1], "maximum-threshold") == 0 &&
            read_threshold(line, MIN_AT, &values->ecn[ECN_KMIN]) &&
            read_threshold(line, MAX_AT, &values->ecn[ECN_KMAX]) && read_options(line, values))
            return STATUS_OK;
        return FAIL(STATUS_FAILED, why, "cannot understand the random-detect line of policy %s",
                    values->name);
    }
    return FAIL(STATUS_FAILED, why, "policy %s has no ECN thresholds on queue %d", values->name, queue);
}

message nxos_marking_command(const profile *values, const char *other_words)
{
    message command = {"random-detect"};
    for (int id = ECN_KMIN; id <= ECN_KMAX; id++) {
        const char *text = values->ecn[id].text;
        message_append(&command, " %s-threshold %s%s", id == ECN_KMIN ? "minimum" : "maximum", text,
                       strchr(text, ' ') ? "" : " bytes");
    }
    message_append(&command, " drop-probability %.0f%s", values->ecn[ECN_PMAX].number, other_words);
    return command;
}
