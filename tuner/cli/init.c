/* Drafts a scenario from flags and files, and writes it only if it loads. */
#include "models/parsing/names.h"
#include "models/readers/catalog/catalog.h"
#include "models/readers/nccl_variables/nccl_settings.h"
#include "models/readers/topology/cabling_files.h"
#include "tuner/cli/commands.h"
#include "tuner/cli/draft.h"
#include "tuner/cli/draft_inventory.h"
#include "tuner/cli/output_file.h"
#include "tuner/cli/terminal.h"
#include "tuner/json/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const section_names[] = {"fabric", "workload", "settings", "tune", NULL};

/* A switch has twice so many ports. As a leaf under spines, it gives them half. */
enum { LEAF_HOSTS = 32 };

static int count_in(const draft *self, const char *fabric_key, int fallback)
{
    const draft_line *line = draft_find(self, FABRIC, fabric_key);
    return line ? (int)greater(1, lesser((double)strtol(line->value, NULL, 10), FABRIC_MAX_NODES)) : fallback;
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
    draft_state(self, (section_id)index, key, rest, NULL);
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

static void add_file(draft *self, file_role role, const char *quoted)
{
    const char *earlier = self->files[role];
    self->files[role] = earlier ? arena_format(&self->set.memory, "%s, %s", earlier, quoted) : quoted;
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
    TRY(format_for(&file,
                   workloads | ROLE_BIT(ROLE_FABRIC) | ROLE_BIT(ROLE_SETTINGS) | ROLE_BIT(ROLE_LAUNCH) |
                       ROLE_BIT(ROLE_NCCL),
                   NULL, &format, why));
    TRY(quote_path(self, path, &quoted, why));
    const bool joins_others = format == &lldp_format && self->cabling_files.count > 0;
    for (file_role role = 0; role < ROLE_SETTINGS && !joins_others; role++)
        if (self->files[role] &&
            (role == format->role || (workloads & ROLE_BIT(role) && workloads & ROLE_BIT(format->role))))
            return BAD_INPUT(why, "%s and \"%s\" both give the %s; name one", self->files[role], path,
                             role == ROLE_FABRIC ? "fabric" : "workload");
    add_file(self, format->role, quoted);
    if (format_is_cabling(format))
        return LIST_PUSH(&self->set.memory, &self->cabling_files, file) ? STATUS_OK : OUT_OF_MEMORY(why);
    if (format->role == ROLE_LAUNCH && nccl_settings_format.recognises(&file))
        add_file(self, ROLE_NCCL, quoted);
    if (format->role == ROLE_FABRIC || (format->role >= ROLE_MODEL && format->role <= ROLE_SETTINGS))
        TRY(format_read(format, &file, &found, why));
    if (format->role == ROLE_LAUNCH && *found.obstacle.text)
        return BAD_INPUT(why, "%s: %s", file.path, found.obstacle.text);
    if (format->role == ROLE_LAUNCH)
        terminal_warn(&found.noticed);
    if (format->role == ROLE_MODEL || format->role == ROLE_LAUNCH)
        *(format->role == ROLE_MODEL ? &self->model : &self->launch) = found;
    self->gpus = (int)fmax(reading_fact(&found, "hosts"), self->gpus);
    self->gpus_per_server = (int)fmax(reading_fact(&found, "gpus_per_server"), self->gpus_per_server);
    self->has_buffer |= found.buffer.pool_bytes > 0;
    self->has_marking |= reading_gives_marking(&found);
    return STATUS_OK;
}

/* What a scenario of the fabric alone would make of the cabling. */
static status take_cabling(draft *self, message *why)
{
    cabling_frame frame = {.link_bps = FABRIC_MIN_BPS, .uplink_bps = FABRIC_MIN_BPS};
    sim_network_plan plan = {0};
    int hosts = 0;
    self->cabled.found = &self->cabling_found;
    self->cabling_found.noticed.memory = &self->set.memory;
    frame.gpus_per_server = count_in(self, "gpus_per_server", 0);
    frame.nics_per_server = count_in(self, "nics_per_server", 0);
    frame.nic_ports = count_in(self, "nic_ports", 0);
    TRY(cabling_read(self->cabling_files.items, self->cabling_files.count, &self->cabled, why));
    TRY(in_file(cabling_plan(&self->cabled, &frame, &plan, why), self->cabled.path, why));
    while (!plan.is_switch[hosts] && ++hosts < plan.node_count) {
    }
    draft_assume(self, FABRIC, "gpus_per_server",
                 arena_format(&self->set.memory, "%d", frame.gpus_per_server), "by the servers' cables");
    self->gpus = (int)lesser((double)hosts / frame.nics_per_server * frame.gpus_per_server, INT32_MAX);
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
    draft_state(self, FABRIC, "file",
                self->cabling_files.count > 1
                    ? arena_format(&self->set.memory, "[%s]", self->files[ROLE_FABRIC])
                    : self->files[ROLE_FABRIC],
                "nodes and links");
    draft_state(self, FABRIC, "type", flags[OPTION_TYPE], "rail: NIC k of each server is on rail k's leaf");
    draft_state(self, FABRIC, "servers", flags[OPTION_SERVERS], NULL);
    draft_state(self, FABRIC, "gpus_per_server", flags[OPTION_GPUS_PER_SERVER],
                "each has a NIC, unless nics_per_server is fewer");
    draft_state(self, FABRIC, "link", flags[OPTION_LINK], "the speed of each NIC");
    draft_state(self, FABRIC, "leaves", flags[OPTION_LEAVES], NULL);
    draft_state(self, FABRIC, "spines", flags[OPTION_SPINES], NULL);
    if (self->cabling_files.count > 0)
        TRY(take_cabling(self, why));
    if (self->gpus_per_server == 0)
        draft_assume(self, FABRIC, "gpus_per_server", "1", "each has a NIC, unless nics_per_server is fewer");
    self->gpus_per_server = count_in(self, "gpus_per_server", self->gpus_per_server);
    if (!self->files[ROLE_FABRIC]) {
        const draft_line *type = draft_find(self, FABRIC, "type");
        const bool is_rail = type && strcmp(type->value, "rail") == 0;
        const int nics = count_in(self, "nics_per_server", self->gpus_per_server), rails = is_rail ? nics : 1;
        const double rail_nics = (double)count_in(self, "servers", 1) * nics / rails;
        const double groups = rail_nics > 2 * LEAF_HOSTS ? ceil(rail_nics / LEAF_HOSTS) : 1;
        draft_assume(self, FABRIC, "leaves", arena_format(&self->set.memory, "%.0f", rails * groups),
                     "in the whole fabric");
        const int spines = groups > 1 ? LEAF_HOSTS : is_rail || count_in(self, "leaves", 1) > 1;
        draft_assume(self, FABRIC, "spines", arena_format(&self->set.memory, "%d", spines),
                     "each has a link to every leaf");
        self->gpus = (int)lesser((double)count_in(self, "servers", 1) * self->gpus_per_server, INT32_MAX);
    }
    if (self->gpus_per_server > 1)
        draft_assume(self, FABRIC, "gpu", "H100", "A100 to B300, or MI300X to MI355X");
    if (!self->has_buffer && !draft_find(self, FABRIC, "switch"))
        draft_leave_open(self, FABRIC, "switch_buffer", "32MiB",
                         "per switch; or name its chip, as in switch: spectrum4");
    return STATUS_OK;
}

static void draft_workload(draft *self)
{
    const char *const *files = self->files;
    draft_state(self, WORKLOAD, "flows", files[ROLE_FLOWS], "each flow is a queue pair");
    draft_state(self, WORKLOAD, "profile", files[ROLE_LAYERS] ? files[ROLE_LAYERS] : files[ROLE_SCRIPT],
                "what one iteration computes and sends");
    draft_state(self, WORKLOAD, "model", files[ROLE_MODEL], "its shape");
    draft_state(self, WORKLOAD, "dialect", self->given->text[OPTION_DIALECT],
                "which simulator the file was written for");
    if (files[ROLE_LAYERS]) {
        draft_assume(self, WORKLOAD, "framework", "ddp", "or bytescheduler");
        draft_assume(self, WORKLOAD, "sync", "ring", "or parameter-server");
    } else if (draft_find(self, WORKLOAD, "model") || files[ROLE_LAUNCH]) {
        draft_training(self);
    } else if (!draft_find(self, WORKLOAD, "flows") && !draft_find(self, WORKLOAD, "profile") &&
               !draft_find(self, WORKLOAD, "layers")) {
        draft_assume(self, WORKLOAD, "collective", "all-reduce",
                     "in place of a job, which profile or model would give");
        draft_assume(self, WORKLOAD, "sizes", "256MiB", "or [SMALLEST, LARGEST]");
    }
    if (files[ROLE_NCCL])
        draft_state(self, WORKLOAD, "nccl", arena_format(&self->set.memory, "[%s]", files[ROLE_NCCL]),
                    "NCCL's variables");
}

static void draft_settings(draft *self)
{
    const char *files = self->files[ROLE_SETTINGS];
    if (files)
        draft_state(self, SETTINGS, "from", arena_format(&self->set.memory, "[%s]", files),
                    "what they leave out has its default");
    if (!self->has_marking)
        draft_assume(self, SETTINGS, "preset", "cumulus", "add what differs, as in kmin: 400KB");
    draft_state(self, TUNE, "vary", "[ecn, dcqcn, scheduler]", "groups, or single settings");
    draft_state(self, TUNE, "limits", "{pause_time: current}",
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
                    line->comment ? (int)greater(28.0 - 2 * line->is_left_open - (double)strlen(line->key) -
                                                     (double)strlen(line->value),
                                                 0)
                                  : 0;
                text = arena_format(memory, "%s  %s%s: %s%*s%s%s%s\n", text, line->is_left_open ? "# " : "",
                                    line->key, line->value, padding, "", line->comment ? "  # " : "",
                                    line->is_assumed ? "ASSUMED; " : "", line->comment ? line->comment : "");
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
    status code = scenario_load(&self->set, path, &model, why);
    if (code == STATUS_OK)
        terminal_warn(&model.noticed);
    if (code == STATUS_OK && is_given(self->given, OPTION_INVENTORY))
        code = draft_inventory(&self->cabled, &model.net.network, &self->inventory_text, why);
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
    const char *output = given->text[OPTION_OUTPUT], *inventory_path = given->text[OPTION_INVENTORY];
    if (output)
        TRY(output_check(output, NULL, why));
    if (inventory_path)
        TRY(output_check(inventory_path, NULL, why));
    for (int i = 0; i < given->assignments.count; i++)
        TRY(take_key(self, given->assignments.items[i], why));
    for (int i = 0; i < given->more_operands.count; i++)
        TRY(take_file(self, given->more_operands.items[i], why));
    if (inventory_path && self->cabling_files.count == 0)
        return BAD_INPUT(why, "--inventory: only a cabling plan or LLDP tables name the switches");
    TRY(draft_fabric(self, why));
    draft_workload(self);
    draft_settings(self);
    const char *text = draft_text(self);
    if (!text)
        return OUT_OF_MEMORY(why);
    TRY(check_draft(self, output ? output : "the draft", text, why));
    TRY(output ? output_write(output, NULL, output_text, text, why) : output_text(stdout, text, why));
    if (inventory_path)
        TRY(output_write(inventory_path, NULL, output_text, self->inventory_text, why));
    else if (self->cabling_files.count > 0)
        terminal_say("--inventory FILE would also draft the list of these switches, for pull and push");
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
        "topology, cabling, a workload or a model's config.json, Megatron's launch script or printed arguments, and\n"
        "settings of switches, NICs and NCCL, in any order.\n"
        "Without a topology it needs --servers and --link. What it had to assume is marked.\n"
        "From a cabling plan or LLDP tables, it also drafts the inventory that --inventory names.",
    .options = TAKES(TYPE) | TAKES(SERVERS) | TAKES(GPUS_PER_SERVER) | TAKES(LINK) | TAKES(LEAVES) |
               TAKES(SPINES) | TAKES(DIALECT) | TAKES(KEY) | TAKES(INVENTORY) | TAKES(OUTPUT),
    .run = init,
};
