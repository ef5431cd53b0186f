/* Drafts a scenario from flags and files, and writes it only if it loads. */
#include "tuner/cli/commands.h"

#include "models/readers/names.h"
#include "tuner/cli/output_file.h"
#include "tuner/cli/terminal.h"
#include "tuner/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const section_names[] = {"fabric", "workload", "settings", "tune", NULL};
typedef enum { FABRIC, WORKLOAD, SETTINGS, TUNE, SECTION_COUNT } section_id;

typedef struct {
    section_id section;
    const char *key, *value, *comment;
    bool is_assumed;
} draft_line;

typedef struct {
    const arguments *given;
    LIST_OF(draft_line) lines;
    const char *files[ROLE_NONE];     /* as YAML, by role; the settings' are a list's items */
    int gpus, gpus_per_server, heads; /* from the files, or 0 */
    bool has_marking;
    file_set set;
} draft;

static draft_line *find_line(const draft *self, section_id section, const char *key)
{
    for (draft_line *line = self->lines.items; line < LIST_END(&self->lines); line++)
        if (line->section == section && strcmp(line->key, key) == 0)
            return line;
    return NULL;
}

static int count_in(const draft *self, const char *fabric_key, int fallback)
{
    const draft_line *line = find_line(self, FABRIC, fabric_key);
    return line ? (int)greater(1, lesser((double)strtol(line->value, NULL, 10), FABRIC_MAX_NODES)) : fallback;
}

/* What comes first stays, so --key wins. A NULL value adds nothing. The arena is checked at the end. */
static void add_line(draft *self, draft_line line)
{
    draft_line *earlier = find_line(self, line.section, line.key);
    if (earlier)
        earlier->comment = line.comment;
    else if (line.value)
        (void)LIST_PUSH(&self->set.memory, &self->lines, line);
}

static void state(draft *self, section_id section, const char *key, const char *value, const char *comment)
{
    add_line(self, (draft_line){section, key, value, comment, false});
}

static void assume(draft *self, section_id section, const char *key, const char *value, const char *comment)
{
    add_line(self, (draft_line){section, key, value, comment, true});
}

static status take_key(draft *self, const char *text, message *why)
{
    char *rest = arena_format(&self->set.memory, "%s", text);
    if (!rest)
        return OUT_OF_MEMORY(why);
    const char *section = strsep(&rest, "."), *key = strsep(&rest, "=");
    int index;
    if (!rest || strpbrk(text, "\r\n"))
        return BAD_INPUT(why, "--key: expected SECTION.KEY=VALUE on one line, found '%.80s'", text);
    TRY(names_choose(section_names, section, "section", &index, why));
    state(self, (section_id)index, key, rest, NULL);
    return STATUS_OK;
}

/* As a JSON string, which YAML reads. It is absolute if the scenario goes to another folder. */
static status quote_path(draft *self, const char *path, const char **quoted, message *why)
{
    const char *output = self->given->text[OPTION_OUTPUT];
    char *absolute = output && strchr(output, '/') ? realpath(path, NULL) : NULL;
    json_t *text = encode_text(absolute ? absolute : path);
    free(absolute);
    return write_json(text, SHOWN_DIGITS, &self->set.memory, quoted, why);
}

static status take_file(draft *self, const char *path, message *why)
{
    const unsigned workloads =
        ROLE_BIT(ROLE_FLOWS) | ROLE_BIT(ROLE_LAYERS) | ROLE_BIT(ROLE_SCRIPT) | ROLE_BIT(ROLE_MODEL);
    text_file file;
    const file_format *format;
    const char *quoted;
    reading found = {.noticed.memory = &self->set.memory};
    TRY(files_read(&self->set, NULL, path, &file, why));
    TRY(format_for(&file, workloads | ROLE_BIT(ROLE_FABRIC) | ROLE_BIT(ROLE_SETTINGS), NULL, &format, why));
    TRY(quote_path(self, path, &quoted, why));
    for (file_role role = 0; role < ROLE_SETTINGS; role++)
        if (self->files[role] &&
            (role == format->role || (workloads & ROLE_BIT(role) && workloads & ROLE_BIT(format->role))))
            return BAD_INPUT(why, "%s and \"%s\" both give the %s; name one", self->files[role], path,
                             role == ROLE_FABRIC ? "fabric" : "workload");
    const char *earlier = self->files[format->role];
    self->files[format->role] = earlier ? arena_format(&self->set.memory, "%s, %s", earlier, quoted) : quoted;
    if (format->role == ROLE_FABRIC || format->role == ROLE_MODEL || format->role == ROLE_SETTINGS)
        TRY(format_read(format, &file, &found, why));
    self->gpus = (int)fmax(reading_fact(&found, "hosts"), self->gpus);
    self->gpus_per_server = (int)fmax(reading_fact(&found, "gpus_per_server"), self->gpus_per_server);
    self->heads = (int)fmax(reading_fact(&found, "heads"), self->heads);
    self->has_marking |= reading_gives_marking(&found);
    return STATUS_OK;
}

static status draft_fabric(draft *self, message *why)
{
    const char *const *flags = self->given->text;
    if (!self->files[ROLE_FABRIC] && !(flags[OPTION_SERVERS] && flags[OPTION_LINK]))
        return BAD_INPUT(why, "expected a topology file, or --servers and --link");
    double link_bps;
    if (flags[OPTION_LINK])
        TRY(in_file(units_parse(flags[OPTION_LINK], UNIT_RATE, &link_bps, why), "--link", why));
    state(self, FABRIC, "file", self->files[ROLE_FABRIC], "nodes and links");
    state(self, FABRIC, "type", flags[OPTION_TYPE], "rail: GPU k of each server is on rail k's leaf");
    state(self, FABRIC, "servers", flags[OPTION_SERVERS], NULL);
    state(self, FABRIC, "gpus_per_server", flags[OPTION_GPUS_PER_SERVER], "each has a NIC of its own");
    state(self, FABRIC, "link", flags[OPTION_LINK], "the speed of each NIC");
    state(self, FABRIC, "leaves", flags[OPTION_LEAVES], NULL);
    state(self, FABRIC, "spines", flags[OPTION_SPINES], NULL);
    if (self->gpus_per_server == 0)
        assume(self, FABRIC, "gpus_per_server", "1", "each has a NIC of its own");
    self->gpus_per_server = count_in(self, "gpus_per_server", self->gpus_per_server);
    if (!self->files[ROLE_FABRIC]) {
        const draft_line *type = find_line(self, FABRIC, "type");
        const bool is_rail = type && strcmp(type->value, "rail") == 0;
        assume(self, FABRIC, "leaves",
               arena_format(&self->set.memory, "%d", is_rail ? self->gpus_per_server : 1),
               "in the whole fabric");
        assume(self, FABRIC, "spines", is_rail || count_in(self, "leaves", 1) > 1 ? "1" : "0",
               "each has a link to every leaf");
        self->gpus = (int)lesser((double)count_in(self, "servers", 1) * self->gpus_per_server, INT32_MAX);
    }
    assume(self, FABRIC, "switch_buffer", "32MiB", "per switch");
    return STATUS_OK;
}

/* A config.json has the model's shape and nothing of how it is trained. */
static void draft_training(draft *self)
{
    arena *memory = &self->set.memory;
    int tensor = 1;
    while (tensor < 8 && self->gpus_per_server % (2 * tensor) == 0 && self->heads % (2 * tensor) == 0)
        tensor *= 2;
    assume(self, WORKLOAD, "parallel", arena_format(memory, "{tensor: %d, pipeline: 1, expert: 1}", tensor),
           "data parallelism takes the other GPUs");
    assume(self, WORKLOAD, "sequence", "4096", "tokens");
    assume(self, WORKLOAD, "global_batch", arena_format(memory, "%d", self->gpus),
           "sequences in an iteration");
    assume(self, WORKLOAD, "gpu_tflops", "400", "sustained, per GPU");
}

static void draft_workload(draft *self)
{
    const char *const *files = self->files;
    state(self, WORKLOAD, "flows", files[ROLE_FLOWS], "each flow is a queue pair");
    state(self, WORKLOAD, "profile", files[ROLE_LAYERS] ? files[ROLE_LAYERS] : files[ROLE_SCRIPT],
          "what one iteration computes and sends");
    state(self, WORKLOAD, "model", files[ROLE_MODEL], "its shape");
    state(self, WORKLOAD, "dialect", self->given->text[OPTION_DIALECT],
          "which simulator the file was written for");
    if (files[ROLE_LAYERS]) {
        assume(self, WORKLOAD, "framework", "ddp", "or bytescheduler");
        assume(self, WORKLOAD, "sync", "ring", "or parameter-server");
    } else if (find_line(self, WORKLOAD, "model")) {
        draft_training(self);
    } else if (!find_line(self, WORKLOAD, "flows") && !find_line(self, WORKLOAD, "profile") &&
               !find_line(self, WORKLOAD, "layers")) {
        assume(self, WORKLOAD, "collective", "all-reduce",
               "in place of a job, which profile or model would give");
        assume(self, WORKLOAD, "sizes", "256MiB", "or [SMALLEST, LARGEST]");
    }
}

static void draft_settings(draft *self)
{
    const char *files = self->files[ROLE_SETTINGS];
    if (files)
        state(self, SETTINGS, "from", arena_format(&self->set.memory, "[%s]", files),
              "what they leave out has its default");
    if (!self->has_marking)
        assume(self, SETTINGS, "preset", "cumulus", "add what differs, as in kmin: 400KB");
    state(self, TUNE, "vary", "[ecn, dcqcn, scheduler]", "groups, or single settings");
    state(self, TUNE, "limits", "{pause_time: current}",
          "today's PFC pause, or 1% of the iteration if that is more");
}

static const char *draft_text(draft *self)
{
    static const char *const headings[SECTION_COUNT] = {
        "The cluster", "The job", "What runs today, and so the baseline", "What may change"};
    arena *memory = &self->set.memory;
    const char *text = "# A scenario for rocetune. 'rocetune inspect' lists every value, the defaults too.\n";
    for (section_id section = 0; section < SECTION_COUNT && text; section++) {
        text = arena_format(memory, "%s\n# %s.\n%s:\n", text, headings[section], section_names[section]);
        for (const draft_line *line = self->lines.items; line < LIST_END(&self->lines) && text; line++)
            if (line->section == section) {
                const int padding =
                    line->comment
                        ? (int)greater(28.0 - (double)strlen(line->key) - (double)strlen(line->value), 0)
                        : 0;
                text = arena_format(memory, "%s  %s: %s%*s%s%s%s\n", text, line->key, line->value, padding,
                                    "", line->comment ? "  # " : "", line->is_assumed ? "ASSUMED; " : "",
                                    line->comment ? line->comment : "");
            }
    }
    return memory->exhausted ? NULL : text;
}

/* Nobody sees a draft that fails, so its lines are no help. */
static void drop_place(message *why, const char *path)
{
    const size_t length = strlen(path);
    if (strncmp(why->text, path, length) != 0 || why->text[length] != ':')
        return;
    const char *rest = why->text + length + strspn(why->text + length, ":0123456789");
    rest += *rest == ' ';
    memmove(why->text, rest, strlen(rest) + 1);
}

static status check_draft(draft *self, const char *path, const char *text, message *why)
{
    scenario model;
    TRY(files_add(&self->set, path, text, strlen(text), why));
    const status code = scenario_load(&self->set, path, &model, why);
    if (code == STATUS_OK)
        terminal_warn(&model.noticed);
    if (code == STATUS_BAD_INPUT) {
        drop_place(why, path);
        message_append(why, " (nothing was written; --key SECTION.KEY=VALUE adds or changes a key)");
    }
    scenario_release(&model);
    return code;
}

static void name_assumptions(const draft *self)
{
    message keys = {""};
    for (const draft_line *line = self->lines.items; line < LIST_END(&self->lines); line++)
        if (line->is_assumed)
            message_append(&keys, "%s%s.%s", *keys.text ? ", " : "", section_names[line->section], line->key);
    if (*keys.text)
        terminal_say("check the values that are marked ASSUMED: %s", keys.text);
}

static status write_draft(draft *self, message *why)
{
    const arguments *given = self->given;
    const char *output = given->text[OPTION_OUTPUT];
    if (output)
        TRY(output_check(output, NULL, why));
    for (int i = 0; i < given->assignments.count; i++)
        TRY(take_key(self, given->assignments.items[i], why));
    for (int i = 0; i < given->more_operands.count; i++)
        TRY(take_file(self, given->more_operands.items[i], why));
    TRY(draft_fabric(self, why));
    draft_workload(self);
    draft_settings(self);
    const char *text = draft_text(self);
    if (!text)
        return OUT_OF_MEMORY(why);
    TRY(check_draft(self, output ? output : "the draft", text, why));
    TRY(output ? output_write(output, NULL, output_text, text, why) : output_text(stdout, text, why));
    name_assumptions(self);
    return STATUS_OK;
}

static status init(const arguments *given, message *why)
{
    draft self = {.given = given};
    const status code = write_draft(&self, why);
    files_release(&self.set);
    return code;
}

const command init_command = {
    .name = "init",
    .more_operands = "FILE",
    .summary = "write a scenario from your files, or from a few flags",
    .description =
        "Writes a commented scenario, to standard output unless --output names a new file. The files may be a\n"
        "topology, a workload or a model's config.json, and settings of switches and NICs, in any order.\n"
        "Without a topology it needs --servers and --link. What it had to assume is marked.",
    .options = TAKES(TYPE) | TAKES(SERVERS) | TAKES(GPUS_PER_SERVER) | TAKES(LINK) | TAKES(LEAVES) |
               TAKES(SPINES) | TAKES(DIALECT) | TAKES(KEY) | TAKES(OUTPUT),
    .run = init,
};
