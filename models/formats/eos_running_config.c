/* Today's ECN thresholds from Arista EOS's running-config, or from its section on QoS profiles. */
#include "models/formats/eos_text.h"
#include "models/formats/port_survey.h"
#include "models/readers/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROFILES = 256 };

typedef struct {
    const text_file *file;
    port_survey all;
    LIST_OF(port_marking) profiles;
    int port_count;
    bool has_weight;
} eos_switch;

static bool recognises(const text_file *file)
{
    return text_has_line_starting(file, "qos profile ") ||
           text_has_line_starting(file, "! Command: show running-config") ||
           (text_has_line_starting(file, "interface Ethernet") && strcasestr(file->text, "tx-queue"));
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

static status read_interfaces(eos_switch *self, message *why)
{
    port_marking own = {0};
    for (eos_walk walk = {lines_of(self->file), .queue = self->all.queue}; eos_walk_on(&walk);) {
        if (*walk.interface && eos_line_starts(&walk, "interface", walk.interface)) {
            TRY(add(self, &own, why));
            own = (port_marking){0};
            text_format(own.port.text, sizeof own.port.text, "%s", walk.interface);
            self->port_count += strncasecmp(walk.interface, "Et", 2) == 0;
        } else if (*walk.interface) {
            TRY(take_interface_line(self, &walk, &own, why));
        }
    }
    return add(self, &own, why);
}

static status describe(const text_file *file, reading *found, message *why)
{
    eos_switch self = {file, .all = survey_open(found)};
    TRY(read_profiles(&self, why));
    TRY(read_interfaces(&self, why));
    for (int p = 0; self.port_count == 0 && p < self.profiles.count; p++)
        TRY(add(&self, &self.profiles.items[p], why));
    reading_number(found, "ports", UNIT_COUNT, self.port_count);
    if (self.has_weight)
        warnings_note(&found->noticed,
                      "%s: it marks on an averaged queue, and the simulator on the queue of the moment",
                      file->path);
    return survey_close(&self.all, file->path, why);
}

const file_format eos_config_format = {"eos-config", "an Arista EOS configuration", ROLE_SETTINGS, recognises,
                                       describe};
