/* Cumulus Linux's `nv config show`, as commands or as YAML or JSON that nests the same words:
 *
 *     nv set qos congestion-control default-global traffic-class 3 min-threshold 200000
 *     nv set interface swp1-32 qos congestion-control profile FAST
 *
 * It prints no defaults. */
#include "models/fabric/fabric.h"
#include "models/formats/port_survey.h"
#include "models/readers/document.h"
#include "models/readers/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 8, MAX_PROFILES = 64, MAX_CAGES = 256, MAX_BREAKOUTS = 8, MAX_STATEMENTS = 1000000 };

static const char GLOBAL_PROFILE[] = "default-global";
static const dcqcn_marking DEFAULT_MARKING = {150000, 1500000, 1};

typedef enum { UNSAID, SAID_OFF, SAID_ON } said;

typedef struct {
    const char *name;
    dcqcn_marking marking;
    bool has_thresholds;
    said ecn;
} nvue_profile;

typedef struct {
    bool is_named, is_broken_out;
    const nvue_profile *profile;
    double speed_bps;
} nvue_port;

typedef struct {
    port_survey all;
    said roce;
    bool is_lossy;
    int profile_count, statement_count;
    nvue_profile profiles[MAX_PROFILES];           /* the global one first */
    nvue_port ports[MAX_CAGES][1 + MAX_BREAKOUTS]; /* swp7 is [7][0], and swp7s2 is [7][3] */
} nvue_switch;

/* The words after "nv set"; "" beyond the last. */
typedef struct {
    const char *of[MAX_WORDS];
} statement;

static bool recognises(const text_file *file)
{
    return text_has_line_starting(file, "nv set ") || text_has_line_starting(file, "- set:") ||
           (text_has_near_start(file, KEYS("\"set\":")) &&
            text_has_near_start(file, KEYS("\"header\":", "\"interface\":", "\"qos\":")));
}

static bool says(const statement *words, int first, const char *const *expected)
{
    for (; *expected; expected++)
        if (strcasecmp(words->of[first++], *expected) != 0)
            return false;
    return true;
}

static said switch_in(const char *word)
{
    return names_find(KEYS("disable", "disabled", "off", "false"), word) >= 0 ? SAID_OFF : SAID_ON;
}

/* Passes "7" or "1-32". */
static void read_range(const char **at, long *first, long *last)
{
    char *end;
    *first = *last = strtol(*at, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        *last = strtol(end + 1, &end, 10);
    *at = end;
}

static bool lists_class(const char *list, int wanted)
{
    for (long first, last; isdigit((unsigned char)*list); list += *list == ',') {
        read_range(&list, &first, &last);
        if (first <= wanted && wanted <= last)
            return true;
    }
    return false;
}

static status find_profile(nvue_switch *self, const char *name, nvue_profile **found, message *why)
{
    for (*found = self->profiles; *found < self->profiles + self->profile_count; ++*found)
        if (strcasecmp((*found)->name, name) == 0)
            return STATUS_OK;
    if (self->profile_count == MAX_PROFILES)
        return BAD_INPUT(why, "more than %d congestion-control profiles", MAX_PROFILES);
    **found =
        (nvue_profile){arena_format(self->all.found->noticed.memory, "%s", name), .marking = DEFAULT_MARKING};
    self->profile_count += (*found)->name != NULL;
    return (*found)->name ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* qos congestion-control PROFILE traffic-class LIST KEY VALUE */
static status take_class(nvue_switch *self, const statement *words, message *why)
{
    nvue_profile *profile;
    const char *value = words->of[6];
    const int key = names_find(KEYS("min-threshold", "max-threshold", "probability", "ecn"), words->of[5]);
    if (key < 0 || !lists_class(words->of[4], self->all.queue))
        return STATUS_OK;
    TRY(find_profile(self, words->of[2], &profile, why));
    double *const thresholds[] = {&profile->marking.kmin_bytes, &profile->marking.kmax_bytes}, percent;
    profile->has_thresholds |= key < 3;
    if (key < 2)
        return in_file(units_parse_within(value, UNIT_BYTES, 0, 1e12, thresholds[key], why), words->of[5],
                       why);
    if (key == 3) {
        profile->ecn = switch_in(value);
        return STATUS_OK;
    }
    TRY(in_file(units_parse_within(value, UNIT_COUNT, 0, 100, &percent, why), words->of[5], why));
    profile->marking.pmax = percent / 100;
    return STATUS_OK;
}

/* "swp1-4,7,swp9s0-3,eth0". */
static status change_ports(nvue_switch *self, const char *list, nvue_port change, message *why)
{
    for (bool is_front_port = false; *list; list += strcspn(list, ","), list += *list == ',') {
        long first, last, first_part = -1, last_part = -1;
        is_front_port = isdigit((unsigned char)*list) ? is_front_port : strncasecmp(list, "swp", 3) == 0;
        if (!is_front_port)
            continue;
        list += isdigit((unsigned char)*list) ? 0 : 3;
        read_range(&list, &first, &last);
        if (tolower((unsigned char)*list) == 's' && list++)
            read_range(&list, &first_part, &last_part);
        if (first < 0 || last >= MAX_CAGES || first_part < -1 || last_part >= MAX_BREAKOUTS)
            return BAD_INPUT(why, "expected ports up to swp%ds%d", MAX_CAGES - 1, MAX_BREAKOUTS - 1);
        for (long cage = first; cage <= last && *list != '.'; cage++) /* swp1.100 is a VLAN */
            for (long part = first_part; part <= last_part; part++) {
                nvue_port *port = &self->ports[cage][1 + part];
                self->ports[cage][0].is_broken_out |= part >= 0;
                port->is_named = true;
                port->profile = change.profile ? change.profile : port->profile;
                port->speed_bps = change.speed_bps > 0 ? change.speed_bps : port->speed_bps;
            }
    }
    return STATUS_OK;
}

static status take_interface(nvue_switch *self, const statement *words, message *why)
{
    nvue_profile *profile = NULL;
    double speed_bps = 0;
    if (says(words, 2, KEYS("qos", "congestion-control", "profile")))
        TRY(find_profile(self, words->of[5], &profile, why));
    if (says(words, 2, KEYS("link", "speed")) && isdigit((unsigned char)*words->of[4]))
        TRY(in_file(
            units_parse_within(words->of[4], UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &speed_bps, why),
            "speed", why));
    return change_ports(self, words->of[1], (nvue_port){.profile = profile, .speed_bps = speed_bps}, why);
}

static status take_statement(nvue_switch *self, const statement *words, message *why)
{
    if (++self->statement_count > MAX_STATEMENTS)
        return BAD_INPUT(why, "more than %d statements", MAX_STATEMENTS);
    if (says(words, 0, KEYS("qos", "roce"))) {
        const bool is_switch = names_find(KEYS("enable", "state"), words->of[2]) >= 0;
        self->roce = is_switch ? switch_in(words->of[3]) : self->roce == UNSAID ? SAID_ON : self->roce;
        self->is_lossy |=
            says(words, 2, KEYS("mode")) && strncasecmp(words->of[3], "lossy", strlen("lossy")) == 0;
    }
    if (says(words, 0, KEYS("qos", "congestion-control")) && says(words, 3, KEYS("traffic-class")))
        return take_class(self, words, why);
    return says(words, 0, KEYS("interface")) ? take_interface(self, words, why) : STATUS_OK;
}

static status read_commands(nvue_switch *self, const text_file *file, message *why)
{
    word_line line;
    for (words_open(&line, file); words_next(&line, false);) {
        statement words;
        if (line.count < 3 || strcasecmp(line.of[0], "nv") != 0 || strcasecmp(line.of[1], "set") != 0)
            continue;
        for (int i = 0; i < MAX_WORDS; i++)
            words.of[i] = 2 + i < line.count ? line.of[2 + i] : "";
        TRY(at_line(take_statement(self, &words, why), file->path, line.cursor.number, why));
    }
    return STATUS_OK;
}

/* Each way down to a value is one statement. */
static status read_tree(nvue_switch *self, const document_node *node, statement words, int depth,
                        message *why)
{
    if (node->kind != NODE_MAP || node->children.count == 0 || depth == MAX_WORDS - 1) {
        words.of[depth] = node->text;
        return at_line(take_statement(self, &words, why), node->path, node->line, why);
    }
    for (const document_node *child = node->children.items; child < LIST_END(&node->children); child++) {
        words.of[depth] = child->key;
        TRY(read_tree(self, child, words, depth + 1, why));
    }
    return STATUS_OK;
}

/* A prompt may stand above it and below it. */
static status read_nested(nvue_switch *self, const text_file *file, message *why)
{
    arena *memory = self->all.found->noticed.memory;
    char *text = arena_copy_text(memory, file->text, strlen(file->text));
    document_node root;
    if (!text)
        return OUT_OF_MEMORY(why);
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);)
        if (isalpha((unsigned char)*cursor.start))
            text[cursor.start - file->text] = '#';
    TRY(document_parse_any(&(text_file){.path = file->path, text}, memory, &root, why));
    const document_items items = document_as_list(&root);
    for (const document_node *item = items.items; item < LIST_END(&items); item++)
        if (document_find(item, "set"))
            TRY(read_tree(self, document_find(item, "set"), (statement){{"", "", "", "", "", "", "", ""}}, 0,
                          why));
    return STATUS_OK;
}

/* RoCE mode turns marking on for class 3 without saying so, and class 0 marks anyway. Thresholds are taken to
 * mean that it is on, as in a part of a configuration. */
static status add_port(nvue_switch *self, const char *name, const nvue_port *port, message *why)
{
    const nvue_profile *profile = port->profile ? port->profile : self->profiles;
    const bool is_on_by_default = profile == self->profiles &&
                                  (self->all.queue == 0 || (self->all.queue == 3 && self->roce == SAID_ON));
    port_marking own = {.profile = profile->name,
                        .speed_bps = port->speed_bps,
                        .marks = profile->ecn != SAID_OFF,
                        .marking = profile->marking};
    text_format(own.port.text, sizeof own.port.text, "%s", name);
    return is_on_by_default || profile->has_thresholds || profile->ecn != UNSAID
               ? survey_add(&self->all, own, why)
               : STATUS_OK;
}

static status add_ports(nvue_switch *self, message *why)
{
    int count = 0;
    for (int cage = 0; cage < MAX_CAGES; cage++)
        for (int part = 0; part <= MAX_BREAKOUTS; part++) {
            const nvue_port *port = &self->ports[cage][part];
            char name[32];
            text_format(name, sizeof name, part == 0 ? "swp%d" : "swp%ds%d", cage, part - 1);
            count += port->is_named && !port->is_broken_out;
            if (port->is_named && !port->is_broken_out && survey_wants(&self->all, name))
                TRY(add_port(self, name, port, why));
        }
    reading_number(self->all.found, "ports", UNIT_COUNT, count);
    return count == 0 ? add_port(self, "every port", &(nvue_port){0}, why) : STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    nvue_switch *self = ARENA_NEW(found->noticed.memory, nvue_switch, 1);
    if (!self)
        return OUT_OF_MEMORY(why);
    self->all = survey_open(found);
    self->profiles[self->profile_count++] = (nvue_profile){GLOBAL_PROFILE, .marking = DEFAULT_MARKING};
    TRY((text_has_line_starting(file, "nv set ") ? read_commands : read_nested)(self, file, why));
    TRY(in_file(add_ports(self, why), file->path, why));
    if (self->is_lossy && self->roce == SAID_ON)
        message_set(&found->obstacle,
                    "its RoCE mode is lossy, so it has no PFC, and only lossless fabrics are simulated");
    if (self->roce != SAID_ON && self->all.count > 0)
        warnings_note(&found->noticed,
                      "%s does not turn 'qos roce' on; ECN and PFC are taken to be set up by hand",
                      file->path);
    return survey_close(&self->all, file->path, why);
}

const file_format nvue_config_format = {"nvue-config", "a Cumulus Linux configuration", ROLE_SETTINGS,
                                        recognises, describe};
