#include "models/readers/device_settings/eos_running_config.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "models/readers/device_settings/eos_text.h"
#include "models/readers/device_settings/roce_queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROFILES = 256, MAX_CHANNELS = 1 << 14 };

typedef struct {
    port_marking own;
    int channel; /* the Port-Channel that it is a member of, or 0 */
} eos_interface;

typedef struct {
    const text_file *file;
    port_survey all;
    LIST_OF(port_marking) profiles;
    LIST_OF(eos_interface) without_ecn;
    bool does_channel_mark[MAX_CHANNELS];
    int port_count;
    bool has_weight;
} eos_switch;

static bool recognises(const text_file *file)
{
    return text_has_line_starting(file, "qos profile ") ||
           text_has_line_starting(file, "! Command: show running-config") ||
           (text_has_line_starting(file, "interface Ethernet") && strcasestr(file->text, "tx-queue"));
}

/* qos map FROM LIST... to KEY VALUE. The list can be longer than an eos_walk's line. */
static status take_map(const word_line *line, roce_maps *maps, message *why)
{
    const char *key = line->of[line->count - 2], *value = line->of[line->count - 1];
    const bool gives_class = strcasecmp(line->of[2], "dscp") == 0 && strcasecmp(key, "traffic-class") == 0,
               gives_queue = strcasecmp(line->of[2], "traffic-class") == 0 &&
                             names_find(KEYS("tx-queue", "uc-tx-queue"), key) >= 0;
    for (int i = 3; i < line->count - 3; i++) {
        if (gives_class && number_list_has(line->of[i], ROCE_DSCP))
            TRY(roce_class_parse(value, &maps->priority, why));
        for (int priority = 0; gives_queue && priority < SWITCH_CLASSES; priority++)
            if (number_list_has(line->of[i], priority))
                TRY(roce_class_parse(value, &maps->queues[priority], why));
    }
    return STATUS_OK;
}

/* What holds for the whole switch, and that there is only one. */
static status read_globals(eos_switch *self, message *why)
{
    roce_maps maps = DEFAULT_ROCE_MAPS;
    word_line line;
    int hostname_count = 0, device_count = 0;
    for (words_open(&line, self->file); words_next(&line, false);) {
        if (line.count < 2)
            continue;
        hostname_count += strncasecmp(line.cursor.start, "hostname", strlen("hostname")) == 0;
        device_count += strncasecmp(line.cursor.start, "! device:", strlen("! device:")) == 0;
        if (hostname_count > 1 || device_count > 1)
            return BAD_WORDS(&line, why,
                             "a second hostname, '%.80s'; give each switch's configuration a file of its own",
                             line.of[device_count > 1 && line.count > 2 ? 2 : 1]);
        if (line.count > 6 && strcasecmp(line.of[0], "qos") == 0 && strcasecmp(line.of[1], "map") == 0)
            TRY(at_line(take_map(&line, &maps, why), line.path, line.cursor.number, why));
    }
    survey_follow_maps(&self->all, &maps, self->file->path);
    return STATUS_OK;
}

static status read_marking(eos_switch *self, const eos_walk *walk, port_marking *own, message *why)
{
    eos_marking line;
    if (!eos_read_marking(walk, &line))
        return BAD_LINE(self->file->path, walk->cursor.number, why,
                        "expected 'random-detect ecn minimum-threshold N UNIT maximum-threshold N UNIT'");
    own->marks = true;
    own->is_in_cells = strcmp(line.low.unit, "segments") == 0 && strcmp(line.high.unit, "segments") == 0;
    own->marking = (dcqcn_marking){own->is_in_cells ? line.low.count : line.low.bytes,
                                   own->is_in_cells ? line.high.count : line.high.bytes,
                                   isnan(line.percent) ? 1 : line.percent / 100};
    if (isnan(own->marking.kmin_bytes + own->marking.kmax_bytes))
        return BAD_LINE(
            self->file->path, walk->cursor.number, why,
            "thresholds in %s and %s cannot be simulated; expected both in bytes, kbytes or mbytes, or in segments",
            line.low.unit, line.high.unit);
    const int weight = names_find(line.other_words, "weight");
    self->has_weight |=
        weight >= 0 && line.other_words[weight + 1] && strcmp(line.other_words[weight + 1], "0") != 0;
    return STATUS_OK;
}

static status read_profiles(eos_switch *self, message *why)
{
    arena *memory = self->all.found->noticed.memory;
    for (eos_walk walk = {lines_of(self->file), .queue = self->all.queue}; eos_walk_on(&walk);) {
        if (!*walk.profile || !eos_is_marking_line(&walk))
            continue;
        port_marking own = {.profile = arena_format(memory, "%s", walk.profile)};
        text_format(own.port.text, sizeof own.port.text, "%s", walk.profile);
        TRY(read_marking(self, &walk, &own, why));
        if (self->profiles.count == MAX_PROFILES)
            return BAD_LINE(self->file->path, walk.cursor.number, why, "more than %d profiles", MAX_PROFILES);
        if (!own.profile || !LIST_PUSH(memory, &self->profiles, own))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

/* "speed 400g-8" or "speed forced 100gfull"; else 0. */
static double speed_bps_in(const eos_walk *walk)
{
    const char *word = walk->words[*walk->words[2] ? 2 : 1];
    char *unit;
    const long count = strtol(word, &unit, 10);
    return count > 0 && count <= 10000 && (*unit == 'g' || *unit == 'G') ? (double)count * 1e9 : 0;
}

/* An interface's own thresholds come before its profile's. */
static status take_interface_line(eos_switch *self, const eos_walk *walk, port_marking *own, message *why)
{
    if (eos_line_starts(walk, "speed", NULL))
        own->speed_bps = speed_bps_in(walk);
    if (eos_line_starts(walk, "shutdown", NULL))
        own->port.text[0] = '\0';
    for (const port_marking *each = self->profiles.items; each < LIST_END(&self->profiles); each++)
        if (!own->marks && eos_line_starts(walk, "service-profile", each->profile))
            *own = (port_marking){own->port,
                                  each->profile,
                                  .speed_bps = own->speed_bps,
                                  .marks = true,
                                  .is_in_cells = each->is_in_cells,
                                  .marking = each->marking};
    if (!eos_is_marking_line(walk))
        return STATUS_OK;
    own->profile = NULL;
    return read_marking(self, walk, own, why);
}

static status add(eos_switch *self, const port_marking *own, message *why)
{
    return own->marks && *own->port.text && survey_wants(&self->all, own->port.text)
               ? in_file(survey_add(&self->all, *own, why), self->file->path, why)
               : STATUS_OK;
}

/* 0 if there can be no such one. */
static int channel_number(const char *digits)
{
    const long number = strtol(digits, NULL, 10);
    return number > 0 && number < MAX_CHANNELS ? (int)number : 0;
}

/* A port that is shut down has no name. */
static status end_interface(eos_switch *self, const eos_interface *done, message *why)
{
    const char *name = done->own.port.text;
    if (done->own.marks && strncasecmp(name, "Port-Channel", strlen("Port-Channel")) == 0)
        self->does_channel_mark[channel_number(name + strlen("Port-Channel"))] = true;
    if (done->own.marks || strncasecmp(name, "Et", 2) != 0 || strchr(name, '.') ||
        !survey_wants(&self->all, name))
        return add(self, &done->own, why);
    return LIST_PUSH(self->all.found->noticed.memory, &self->without_ecn, *done) ? STATUS_OK
                                                                                 : OUT_OF_MEMORY(why);
}

static status read_interfaces(eos_switch *self, message *why)
{
    eos_interface current = {0};
    for (eos_walk walk = {lines_of(self->file), .queue = self->all.queue}; eos_walk_on(&walk);) {
        if (*walk.interface && eos_line_starts(&walk, "interface", walk.interface)) {
            TRY(end_interface(self, &current, why));
            current = (eos_interface){0};
            text_format(current.own.port.text, sizeof current.own.port.text, "%s", walk.interface);
            self->port_count += strncasecmp(walk.interface, "Et", 2) == 0;
        } else if (*walk.interface && eos_line_starts(&walk, "channel-group", NULL)) {
            current.channel = channel_number(walk.words[1]);
        } else if (*walk.interface) {
            TRY(take_interface_line(self, &walk, &current.own, why));
        }
    }
    return end_interface(self, &current, why);
}

static status describe(const text_file *file, reading *found, message *why)
{
    eos_switch self = {file, .all = survey_open(found)};
    unmarked_ports unmarked = {0};
    TRY(read_globals(&self, why));
    TRY(read_profiles(&self, why));
    TRY(read_interfaces(&self, why));
    for (int p = 0; self.port_count == 0 && p < self.profiles.count; p++)
        TRY(add(&self, &self.profiles.items[p], why));
    for (const eos_interface *each = self.without_ecn.items; each < LIST_END(&self.without_ecn); each++)
        if (each->channel == 0 || !self.does_channel_mark[each->channel])
            unmarked_add(&unmarked, each->own.port.text);
    reading_number(found, "ports", UNIT_COUNT, self.port_count);
    if (self.has_weight)
        warnings_note(&found->noticed,
                      "%s: it marks on an averaged queue, and the simulator on the queue of the moment",
                      file->path);
    return survey_close_queue(&self.all, &unmarked, file->path, why);
}

const file_format eos_config_format = {"eos-config", "an Arista EOS configuration", ROLE_SETTINGS, recognises,
                                       describe};
