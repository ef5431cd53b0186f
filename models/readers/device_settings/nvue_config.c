#include "models/readers/device_settings/nvue_config.h"

#include "models/fabric/fabric.h"
#include "models/parsing/names.h"
#include "models/readers/device_settings/nvue_statements.h"
#include "models/readers/device_settings/roce_queue.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROFILES = 64, MAX_CAGES = 256, MAX_BREAKOUTS = 8, MAX_BOND_CHOICES = 4096 };

static const char GLOBAL_PROFILE[] = "default-global";
static const dcqcn_marking DEFAULT_MARKING = {150000, 1500000, 1};

typedef enum { UNSAID, SAID_OFF, SAID_ON } said;
typedef enum { MIN_BYTES, MAX_BYTES, PERCENT, THRESHOLD_KEYS } threshold_key;

typedef struct {
    bool is_set[THRESHOLD_KEYS];
    double values[THRESHOLD_KEYS];
    said ecn;
} nvue_class;

typedef struct {
    const char *name;
    nvue_class classes[SWITCH_CLASSES];
} nvue_profile;

typedef struct {
    bool is_named;
    const nvue_profile *profile; /* or NULL, like the bond */
    const char *bond;
    double speed_bps;
} nvue_port;

/* What a statement does to each port that it names. */
typedef struct {
    bool is_unset, has_profile, has_bond, has_speed, removes;
    nvue_port to;
} port_change;

/* It may come before the bonds have members. */
typedef struct {
    const char *bonds; /* "bond1-4,uplink" */
    const nvue_profile *profile;
} bond_choice;

typedef struct {
    port_survey all;
    said roce;
    bool is_lossy, has_hostname;
    roce_maps maps;
    unmarked_ports unmarked;
    int profile_count;
    LIST_OF(bond_choice) bond_choices;
    nvue_profile profiles[MAX_PROFILES];           /* the global one first */
    nvue_port ports[MAX_CAGES][1 + MAX_BREAKOUTS]; /* swp7 is [7][0], and swp7s2 is [7][3] */
} nvue_switch;

static bool recognises(const text_file *file)
{
    return text_has_line_starting(file, "nv set ") || text_has_line_starting(file, "- set:") ||
           (text_has_near_start(file, KEYS("\"set\":")) &&
            text_has_near_start(file, KEYS("\"header\":", "\"interface\":", "\"qos\":")));
}

/* ---- QoS ---- */

static said switch_in(const char *word)
{
    return names_find(KEYS("disable", "disabled", "off", "false"), word) >= 0 ? SAID_OFF : SAID_ON;
}

/* An unset without a list is for all. */
static bool is_listed(const nvue_statement *words, int at, int number)
{
    return number_list_has(words->of[at], number) || (words->is_unset && !*words->of[at]);
}

static status find_profile(nvue_switch *self, const char *name, nvue_profile **found, message *why)
{
    for (*found = self->profiles; *found < self->profiles + self->profile_count; ++*found)
        if (strcasecmp((*found)->name, name) == 0)
            return STATUS_OK;
    if (self->profile_count == MAX_PROFILES)
        return BAD_INPUT(why, "more than %d congestion-control profiles", MAX_PROFILES);
    (*found)->name = arena_format(self->all.found->noticed.memory, "%s", name);
    self->profile_count += (*found)->name != NULL;
    return (*found)->name ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status change_class(const nvue_statement *words, nvue_class *own, message *why)
{
    static const char *const keys[] = {"min-threshold", "max-threshold", "probability"};
    for (threshold_key key = 0; key < THRESHOLD_KEYS; key++) {
        const char *value = nvue_value(words, 5, keys[key]);
        own->is_set[key] = value ? !words->is_unset : own->is_set[key];
        if (value && !words->is_unset)
            TRY(in_file(units_parse_within(value, key == PERCENT ? UNIT_COUNT : UNIT_BYTES, 0,
                                           key == PERCENT ? 100 : 1e12, &own->values[key], why),
                        keys[key], why));
    }
    const char *ecn = nvue_value(words, 5, "ecn");
    own->ecn = !ecn ? own->ecn : words->is_unset ? UNSAID : switch_in(ecn);
    return STATUS_OK;
}

/* qos congestion-control PROFILE traffic-class LIST KEY VALUE... */
static status take_classes(nvue_switch *self, const nvue_statement *words, message *why)
{
    nvue_profile *first = self->profiles;
    const bool is_for_all = !*words->of[2];
    if (!is_for_all)
        TRY(find_profile(self, words->of[2], &first, why));
    for (nvue_profile *each = first; each < first + (is_for_all ? self->profile_count : 1); each++)
        for (int number = 0; number < SWITCH_CLASSES; number++)
            if (is_listed(words, 4, number))
                TRY(change_class(words, &each->classes[number], why));
    return STATUS_OK;
}

/* qos roce KEY VALUE... */
static void take_roce(nvue_switch *self, const nvue_statement *words)
{
    const char *enable = nvue_value(words, 2, "enable"),
               *state = enable ? enable : nvue_value(words, 2, "state"), *mode = nvue_value(words, 2, "mode");
    if (state)
        self->roce = words->is_unset ? UNSAID : switch_in(state);
    else if (self->roce == UNSAID && !words->is_unset)
        self->roce = SAID_ON;
    if (mode)
        self->is_lossy = strncasecmp(mode, "lossy", strlen("lossy")) == 0;
}

/* qos MAP default-global FROM LIST TO VALUE */
static status take_map(const nvue_statement *words, int from, const char *key, int usual, int *to,
                       message *why)
{
    const char *value = is_listed(words, 4, from) ? nvue_value(words, 5, key) : NULL;
    if (value && words->is_unset)
        *to = usual;
    return value && !words->is_unset ? in_file(roce_class_parse(value, to, why), key, why) : STATUS_OK;
}

static status take_qos(nvue_switch *self, const nvue_statement *words, message *why)
{
    if (nvue_says(words, 1, KEYS("roce")))
        take_roce(self, words);
    if (nvue_says(words, 1, KEYS("mapping", GLOBAL_PROFILE, "dscp")))
        TRY(take_map(words, ROCE_DSCP, "switch-priority", DEFAULT_ROCE_MAPS.priority, &self->maps.priority,
                     why));
    if (nvue_says(words, 1, KEYS("egress-queue-mapping", GLOBAL_PROFILE, "switch-priority")))
        for (int priority = 0; priority < SWITCH_CLASSES; priority++)
            TRY(take_map(words, priority, "traffic-class", DEFAULT_ROCE_MAPS.queues[priority],
                         &self->maps.queues[priority], why));
    return nvue_says(words, 1, KEYS("congestion-control")) && nvue_says(words, 3, KEYS("traffic-class"))
               ? take_classes(self, words, why)
               : STATUS_OK;
}

/* ---- Interfaces ---- */

static void change_port(nvue_port *port, const port_change *change)
{
    port->is_named = !change->removes && (port->is_named || !change->is_unset);
    port->profile = change->has_profile ? change->to.profile : port->profile;
    port->bond = change->has_bond ? change->to.bond : port->bond;
    port->speed_bps = change->has_speed ? change->to.speed_bps : port->speed_bps;
}

/* "swp1-4,7,swp9s0-3,eth0". */
static status change_ports(nvue_switch *self, const char *list, port_change change, message *why)
{
    for (bool is_front_port = false; *list; list += strcspn(list, ","), list += *list == ',') {
        long first, last, first_part = -1, last_part = -1;
        is_front_port = isdigit((unsigned char)*list) ? is_front_port : strncasecmp(list, "swp", 3) == 0;
        if (!is_front_port)
            continue;
        list += isdigit((unsigned char)*list) ? 0 : 3;
        number_range_read(&list, &first, &last);
        if (tolower((unsigned char)*list) == 's' && list++)
            number_range_read(&list, &first_part, &last_part);
        if (first < 0 || last >= MAX_CAGES || first_part < -1 || last_part >= MAX_BREAKOUTS)
            return BAD_INPUT(why, "expected ports up to swp%ds%d", MAX_CAGES - 1, MAX_BREAKOUTS - 1);
        for (long cage = first; cage <= last && *list != '.'; cage++) /* swp1.100 is a VLAN */
            for (long part = first_part; part <= last_part; part++)
                change_port(&self->ports[cage][1 + part], &change);
    }
    return STATUS_OK;
}

/* Whether "bond1-4,7,uplink" has the bond. */
static bool lists_bond(const char *list, const char *bond)
{
    size_t stem = strlen(bond);
    while (stem > 0 && isdigit((unsigned char)bond[stem - 1]))
        stem--;
    for (bool has_stem = false; *list; list += strcspn(list, ","), list += *list == ',') {
        const bool is_number = isdigit((unsigned char)*list);
        long first, last;
        if (strcspn(list, ",") == strlen(bond) && strncasecmp(list, bond, strlen(bond)) == 0)
            return true;
        has_stem =
            is_number ? has_stem : strncasecmp(list, bond, stem) == 0 && isdigit((unsigned char)list[stem]);
        if (!has_stem || !bond[stem])
            continue;
        list += is_number ? 0 : stem;
        number_range_read(&list, &first, &last);
        const long number = strtol(bond + stem, NULL, 10);
        if (strchr(",", *list) && first <= number && number <= last)
            return true;
    }
    return false;
}

/* interface BOND bond member LIST */
static status take_members(nvue_switch *self, const nvue_statement *words, const char *members, message *why)
{
    port_change change = {words->is_unset, .has_bond = true};
    if (!words->is_unset) {
        change.to.bond = arena_format(self->all.found->noticed.memory, "%s", words->of[1]);
        return change.to.bond ? change_ports(self, members, change, why) : OUT_OF_MEMORY(why);
    }
    if (*words->of[4])
        return change_ports(self, words->of[4], change, why);
    for (int cage = 0; cage < MAX_CAGES; cage++)
        for (nvue_port *port = self->ports[cage]; port <= self->ports[cage] + MAX_BREAKOUTS; port++)
            port->bond = port->bond && lists_bond(words->of[1], port->bond) ? NULL : port->bond;
    return STATUS_OK;
}

static status choose_for_bonds(nvue_switch *self, const char *list, const nvue_profile *profile, message *why)
{
    arena *memory = self->all.found->noticed.memory;
    if (self->bond_choices.count == MAX_BOND_CHOICES)
        return BAD_INPUT(why, "more than %d statements choose an interface's profile", MAX_BOND_CHOICES);
    const bond_choice added = {arena_format(memory, "%s", list), profile};
    return added.bonds && LIST_PUSH(memory, &self->bond_choices, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

static status take_interface(nvue_switch *self, const nvue_statement *words, message *why)
{
    const char *speed = nvue_says(words, 2, KEYS("link")) ? nvue_value(words, 3, "speed") : NULL,
               *members = nvue_says(words, 2, KEYS("bond")) ? nvue_value(words, 3, "member") : NULL;
    nvue_profile *profile = NULL;
    port_change change = {words->is_unset, .has_speed = speed != NULL,
                          .has_profile = nvue_says(words, 2, KEYS("qos", "congestion-control", "profile")),
                          .removes = words->is_unset && !*words->of[2]};
    if (words->is_unset && !*words->of[1]) {
        memset(self->ports, 0, sizeof self->ports);
        self->bond_choices.count = 0;
        return STATUS_OK;
    }
    if (members)
        TRY(take_members(self, words, members, why));
    if (change.has_profile && !words->is_unset)
        TRY(find_profile(self, words->of[5], &profile, why));
    if (change.has_profile)
        TRY(choose_for_bonds(self, words->of[1], profile, why));
    if (speed && isdigit((unsigned char)*speed))
        TRY(in_file(
            units_parse_within(speed, UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &change.to.speed_bps, why),
            "speed", why));
    change.to.profile = profile;
    return change_ports(self, words->of[1], change, why);
}

static status take_statement(void *context, const nvue_statement *words, message *why)
{
    nvue_switch *self = context;
    if (nvue_says(words, 0, KEYS("system", "hostname"))) {
        if (self->has_hostname && !words->is_unset)
            return BAD_INPUT(why,
                             "a second hostname, '%.80s'; give each switch's configuration a file of its own",
                             words->of[2]);
        self->has_hostname = !words->is_unset;
    }
    if (nvue_says(words, 0, KEYS("qos")))
        return take_qos(self, words, why);
    return nvue_says(words, 0, KEYS("interface")) ? take_interface(self, words, why) : STATUS_OK;
}

/* ---- What each port comes to ---- */

/* Its own, or its bond's, or else the global one. */
static status profile_of(const nvue_switch *self, const char *name, const nvue_port *port,
                         const nvue_profile **profile, message *why)
{
    const nvue_profile *shared = NULL;
    for (const bond_choice *each = self->bond_choices.items;
         port->bond && each < LIST_END(&self->bond_choices); each++)
        shared = lists_bond(each->bonds, port->bond) ? each->profile : shared;
    if (shared && port->profile && shared != port->profile)
        return BAD_INPUT(
            why, "%s has the profile '%s', and its bond %s has '%s'; remove the one that does not hold", name,
            port->profile->name, port->bond, shared->name);
    *profile = port->profile ? port->profile : shared ? shared : self->profiles;
    return STATUS_OK;
}

/* RoCE mode turns marking on for class 3 without saying so, and class 0 marks anyway. Thresholds are taken to
 * mean that it is on, as in a part of a configuration. */
static status add_port(nvue_switch *self, const char *name, const nvue_port *port, message *why)
{
    const int queue = self->all.queue;
    const nvue_profile *profile;
    TRY(profile_of(self, name, port, &profile, why));
    const nvue_class given = queue < SWITCH_CLASSES ? profile->classes[queue] : (nvue_class){0};
    const bool is_on_by_default =
                   profile == self->profiles && (queue == 0 || (queue == 3 && self->roce == SAID_ON)),
               has_thresholds = given.is_set[MIN_BYTES] || given.is_set[MAX_BYTES] || given.is_set[PERCENT];
    port_marking own = {
        .profile = profile->name,
        .speed_bps = port->speed_bps,
        .marks = given.ecn != SAID_OFF,
        .marking = {given.is_set[MIN_BYTES] ? given.values[MIN_BYTES] : DEFAULT_MARKING.kmin_bytes,
                    given.is_set[MAX_BYTES] ? given.values[MAX_BYTES] : DEFAULT_MARKING.kmax_bytes,
                    given.is_set[PERCENT] ? given.values[PERCENT] / 100 : DEFAULT_MARKING.pmax}};
    text_format(own.port.text, sizeof own.port.text, "%s", name);
    if (is_on_by_default || has_thresholds || given.ecn != UNSAID)
        return survey_add(&self->all, own, why);
    unmarked_add(&self->unmarked, name);
    return STATUS_OK;
}

/* A cage that is broken out is no port itself. */
static status add_ports(nvue_switch *self, message *why)
{
    int count = 0;
    for (int cage = 0; cage < MAX_CAGES; cage++) {
        bool is_broken_out = false;
        for (int part = 1; part <= MAX_BREAKOUTS; part++)
            is_broken_out |= self->ports[cage][part].is_named;
        for (int part = is_broken_out; part <= MAX_BREAKOUTS; part++) {
            const nvue_port *port = &self->ports[cage][part];
            char name[32];
            text_format(name, sizeof name, part == 0 ? "swp%d" : "swp%ds%d", cage, part - 1);
            count += port->is_named;
            if (port->is_named && survey_wants(&self->all, name))
                TRY(add_port(self, name, port, why));
        }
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
    self->maps = DEFAULT_ROCE_MAPS;
    self->profiles[self->profile_count++].name = GLOBAL_PROFILE;
    TRY(nvue_walk(file, found->noticed.memory, take_statement, self, why));
    survey_follow_maps(&self->all, &self->maps, file->path);
    TRY(in_file(add_ports(self, why), file->path, why));
    if (self->is_lossy && self->roce == SAID_ON)
        message_set(&found->obstacle,
                    "its RoCE mode is lossy, so it has no PFC, and only lossless fabrics are simulated");
    if (self->roce != SAID_ON && self->all.count > 0)
        warnings_note(&found->noticed,
                      "%s does not turn 'qos roce' on; ECN and PFC are taken to be set up by hand",
                      file->path);
    return survey_close_queue(&self->all, &self->unmarked, file->path, why);
}

const file_format nvue_config_format = {"nvue-config", "a Cumulus Linux configuration", ROLE_SETTINGS,
                                        recognises, describe};
