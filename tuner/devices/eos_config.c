#include "tuner/devices/eos_config.h"

#include "models/readers/device_settings/eos_text.h"

#include <math.h>
#include <string.h>

static bool is_in_use(const char *config, const char *name)
{
    bool has_interfaces = false;
    for (eos_walk walk = {.cursor.rest = config}; eos_walk_on(&walk);) {
        if (*walk.interface && eos_line_starts(&walk, "service-profile", NULL) &&
            strcmp(walk.words[1], name) == 0)
            return true;
        has_interfaces |= *walk.interface != '\0';
    }
    return !has_interfaces;
}

status eos_find_profiles(const char *config, int queue, profile_set *found, message *remark, message *why)
{
    for (eos_walk walk = {.cursor.rest = config, .queue = queue}; eos_walk_on(&walk);) {
        if (eos_is_marking_line(&walk) && *walk.interface)
            message_set(remark, "%s has thresholds of its own, outside any profile; those are not changed",
                        walk.interface);
        if (!eos_is_marking_line(&walk) || !*walk.profile || !is_in_use(config, walk.profile))
            continue;
        if (!eos_is_plain_word(walk.profile))
            return FAIL(STATUS_FAILED, why, "the profile name '%s' is not safe to put in a command",
                        walk.profile);
        TRY(profiles_add(found, walk.profile, why));
    }
    return STATUS_OK;
}

/* New values are sent in bytes, and old ones go back in their own words. */
static ecn_value ecn_value_from(eos_threshold threshold)
{
    ecn_value value = {.number = threshold.bytes};
    text_format(value.text, sizeof value.text, "%.0f %s", threshold.count, threshold.unit);
    return value;
}

static bool read_marking_line(const eos_walk *walk, profile *values)
{
    eos_marking line;
    message others = {""};
    if (!eos_read_marking(walk, &line))
        return false;
    for (const char *const *word = line.other_words; *word; word++) {
        if (!eos_is_plain_word(*word))
            return false;
        message_append(&others, " %s", *word);
    }
    values->ecn[ECN_KMIN] = ecn_value_from(line.low);
    values->ecn[ECN_KMAX] = ecn_value_from(line.high);
    values->ecn[ECN_PMAX] = isnan(line.percent) ? (ecn_value){.number = 100} : ecn_value_of(line.percent);
    values->ecn[ECN_MARKS] = ecn_value_of(1);
    text_format(values->other_words, sizeof values->other_words, "%s", others.text);
    text_format(values->queue_command, sizeof values->queue_command, "%s", walk->queue_command);
    return strlen(others.text) < sizeof values->other_words;
}

status eos_read_profile(const char *config, int queue, profile *values, message *why)
{
    for (eos_walk walk = {.cursor.rest = config, .queue = queue}; eos_walk_on(&walk);)
        if (eos_is_marking_line(&walk) && strcmp(walk.profile, values->name) == 0)
            return read_marking_line(&walk, values)
                       ? STATUS_OK
                       : FAIL(STATUS_FAILED, why, "cannot understand the random-detect line of profile %s",
                              values->name);
    return FAIL(STATUS_FAILED, why, "profile %s has no ECN thresholds on queue %d", values->name, queue);
}

message eos_marking_command(const profile *values, const char *other_words)
{
    const ecn_value *low = &values->ecn[ECN_KMIN], *high = &values->ecn[ECN_KMAX],
                    *percent = &values->ecn[ECN_PMAX];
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
