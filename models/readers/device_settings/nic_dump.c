#include "models/readers/device_settings/nic_dump.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "models/readers/reading.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ROCE_PRIORITY = 3 };

#define ALGORITHM_FLAGS KEYS("ROCE_CC_LEGACY_DCQCN", "USER_PROGRAMMABLE_CC")

typedef struct {
    char *name;
    const char *value;
    setting_text port; /* "P1", "eth0", a PCI address, or "" */
} dump_entry;

/* The debugfs names have rp_ or np_ in front, in place of any rpg_. */
static int setting_named(const char *name)
{
    const bool has_prefix = strncasecmp(name, "rp_", 3) == 0 || strncasecmp(name, "np_", 3) == 0;
    name += has_prefix ? 3 : 0;
    if (strcasecmp(name, "clamp_tgt_rate_ati") == 0)
        return SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC;
    for (int id = 0; id < SETTING_COUNT; id++) {
        const char *own = setting_table[id].name;
        if (setting_table[id].group == GROUP_DCQCN &&
            strcasecmp(name, own + (has_prefix && strncmp(own, "rpg_", 4) == 0 ? 4 : 0)) == 0)
            return id;
    }
    return -1;
}

static void take_port_from_path(char *path, dump_entry *entry)
{
    char *end = strcasestr(path, "/ecn/");
    end = end ? end : strcasestr(path, "/cc_params/");
    if (!end)
        return;
    *end = '\0';
    text_format(entry->port.text, sizeof entry->port.text, "%s",
                strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
}

/* `mlxconfig -e` has three values, of which the second is the current one, and a star before
 * those changed. */
static bool split_entry(word_line *line, dump_entry *entry)
{
    const int first = strcmp(line->of[0], "*") == 0 || strcmp(line->of[0], "RO") == 0,
              value_count = line->count - first - 1;
    if (value_count < 0)
        return false;
    char *word = line->of[first], *slash = strrchr(word, '/');
    *entry = (dump_entry){.name = slash ? slash + 1 : word,
                          .value = value_count > 0 ? line->of[first + (value_count == 3 ? 2 : value_count)]
                                                   : NULL};
    char *mark = strpbrk(entry->name, ":=");
    if (mark) {
        entry->value = mark[1] ? mark + 1 : entry->value;
        *mark = '\0';
    }
    const size_t length = strlen(entry->name);
    if (length > 3 && strncasecmp(entry->name + length - 3, "_P", 2) == 0 &&
        isdigit((unsigned char)entry->name[length - 1])) {
        text_format(entry->port.text, sizeof entry->port.text, "P%c", entry->name[length - 1]);
        entry->name[length - 3] = '\0';
    }
    if (slash && slash - word >= 6 && strncasecmp(slash - 6, "enable", 6) == 0)
        entry->name = slash - 6;
    take_port_from_path(word, entry);
    return entry->value && value_count <= 3;
}

static bool recognises(const text_file *file)
{
    word_line line;
    dump_entry entry;
    for (words_open(&line, file); words_next(&line, false);)
        if (split_entry(&line, &entry) &&
            (setting_named(entry.name) >= 0 || names_find(ALGORITHM_FLAGS, entry.name) >= 0))
            return true;
    return false;
}

/* "300", "0x12c" or "True(1)". */
static status read_value(const word_line *line, const dump_entry *entry, setting_id id, double *value,
                         message *why)
{
    const char *bracket = strchr(entry->value, '('), *start = bracket ? bracket + 1 : entry->value;
    char *end;
    *value = (double)strtoll(start, &end, strncasecmp(start, "0x", 2) == 0 ? 16 : 10);
    if (end == start || *end != (bracket ? ')' : '\0'))
        return BAD_WORDS(line, why, "%s: expected a whole number, found '%.40s'", setting_table[id].name,
                         entry->value);
    return STATUS_OK;
}

typedef struct {
    word_line line;
    reading *found;
    setting_text first_ports[SETTING_COUNT];
    int ignored_count;
} dump_reader;

/* sysfs has a switch for each priority, and mlxconfig a mask of them. */
static bool turns_dcqcn_off(const dump_entry *entry, int priority)
{
    char enable[16], *end;
    text_format(enable, sizeof enable, "enable/%d", priority);
    const unsigned long value = strtoul(entry->value, &end, 0);
    if (*end)
        return false;
    return strcasecmp(entry->name, "ROCE_CC_PRIO_MASK") == 0
               ? !(value >> priority & 1)
               : strcasecmp(entry->name, enable) == 0 && value == 0;
}

/* Two flags of the firmware choose the algorithm. Returns whether the entry is one of them. */
static bool take_algorithm(const dump_reader *reader, const dump_entry *entry)
{
    const int flag = names_find(ALGORITHM_FLAGS, entry->name);
    const bool is_on = strchr(entry->value, '1') || strcasestr(entry->value, "true");
    reading *found = reader->found;
    if (flag < 0 || is_on == (flag == 0) || found->why_no_dcqcn)
        return flag >= 0;
    found->why_no_dcqcn = arena_format(
        found->noticed.memory, "%s:%d: %s is %s, and such a NIC need not run DCQCN", reader->line.path,
        reader->line.cursor.number, ALGORITHM_FLAGS[flag], is_on ? "on" : "off");
    warnings_note(&found->noticed, "%s; it is simulated as if it did, so take any advice on ECN with care",
                  found->why_no_dcqcn ? found->why_no_dcqcn : "");
    reading_text(found, "runs_dcqcn", "no");
    return true;
}

static status take_entry(dump_reader *reader, const dump_entry *entry, message *why)
{
    reading *found = reader->found;
    const int id = setting_named(entry->name);
    if (take_algorithm(reader, entry) ||
        (found->hints.port && strcasecmp(found->hints.port, entry->port.text) != 0))
        return STATUS_OK;
    if (turns_dcqcn_off(entry, found->hints.has_queue ? found->hints.queue : ROCE_PRIORITY))
        warnings_note(
            &found->noticed,
            "%s:%d: DCQCN is off for this priority, and is simulated as on; preset: pfc-only comes nearer",
            reader->line.path, reader->line.cursor.number);
    reader->ignored_count += id < 0;
    if (id < 0)
        return STATUS_OK;
    found_setting added = {.id = (setting_id)id, .line = reader->line.cursor.number};
    TRY(read_value(&reader->line, entry, added.id, &added.value, why));
    for (const found_setting *earlier = found->settings.items; earlier < LIST_END(&found->settings);
         earlier++) {
        if (earlier->id != added.id)
            continue;
        if (earlier->value != added.value && strcmp(reader->first_ports[id].text, entry->port.text) == 0)
            return BAD_WORDS(&reader->line, why,
                             "%s is %.0f here, and %.0f on line %d; expected the dump of one NIC",
                             setting_table[id].name, added.value, earlier->value, earlier->line);
        if (earlier->value != added.value && !*found->obstacle.text)
            message_set(&found->obstacle,
                        "%s is %.0f on %s and %.0f on %s; say which to take, as in port: %s",
                        setting_table[id].name, earlier->value, reader->first_ports[id].text, added.value,
                        entry->port.text, entry->port.text);
        return STATUS_OK;
    }
    reader->first_ports[id] = entry->port;
    return reading_setting(found, reader->line.path, added, why);
}

static bool has_disputed_setting(const reading *found)
{
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (each->id == SETTING_DCE_TCP_G || each->id == SETTING_RPG_BYTE_RESET)
            return true;
    return false;
}

static status describe(const text_file *file, reading *found, message *why)
{
    dump_reader reader = {.found = found};
    dump_entry entry;
    for (words_open(&reader.line, file); words_next(&reader.line, false);)
        if (split_entry(&reader.line, &entry))
            TRY(take_entry(&reader, &entry, why));
    if (found->settings.count == 0 && !found->why_no_dcqcn)
        message_set(&found->obstacle, "it has no DCQCN settings%s%s",
                    found->hints.port ? " for the port " : "", found->hints.port ? found->hints.port : "");
    reading_number(found, "ignored_values", UNIT_COUNT, reader.ignored_count);
    if (has_disputed_setting(found))
        warnings_note(
            &found->noticed,
            "%s: NVIDIA's documents disagree; dce_tcp_g is read as the share of alpha that is kept, and rpg_byte_reset in units of 64 bytes",
            file->path);
    return STATUS_OK;
}

const file_format nic_dump_format = {"nic-settings", "a dump of a NIC's DCQCN settings", ROLE_SETTINGS,
                                     recognises, describe};
