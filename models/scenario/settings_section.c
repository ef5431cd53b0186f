/* What runs today: the defaults, then a preset, then files, then single values, wherever each is written. */
#include "models/scenario/sections.h"

#include "models/settings/presets.h"

#include <math.h>
#include <string.h>

static void note_setting(scenario *model, const setting_key *key, const char *path, int line)
{
    const double value = model->current.entries[settings_find(&model->current, key->id, key->scope)].value;
    const setting_text name = setting_key_text(key), text = setting_value_text(key->id, value);
    if (line > 0)
        ledger_note(&model->origins, "settings", name.text, text.text, "%s:%d", path, line);
    else
        ledger_note(&model->origins, "settings", name.text, text.text, "%s", path);
}

static void note_marking(scenario *model, const char *path, int line)
{
    for (const setting_entry *entry = model->current.entries;
         entry < model->current.entries + model->current.count; entry++)
        if (setting_table[entry->key.id].group == GROUP_ECN)
            note_setting(model, &entry->key, path, line);
}

static status take_defaults(scenario *model, message *why)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (id != SETTING_ROUTING && scenario_uses_setting(model, &(setting_key){.id = id}))
            note_setting(model, &(setting_key){.id = id}, "default", 0);
    for (const job *work = model->jobs; work < model->jobs + model->job_count; work++) {
        setting_key key = {.id = SETTING_QUEUE_PAIRS};
        if (scenario_has_several_workloads(model))
            text_format(key.scope, SCOPE_SIZE, "%s", work->name);
        if (work->queue_pairs == 0)
            continue;
        TRY(settings_put(&model->current, &key, work->queue_pairs, why));
        note_setting(model, &key, "the workload", 0);
    }
    return STATUS_OK;
}

static status read_setting(const document_node *node, scenario *model, message *why)
{
    setting_key key;
    message ignored;
    TRY(document_expect(node, NODE_TEXT, why));
    TRY(at_line(scenario_assign(model, &model->current, node->key, node->text, why), node->path, node->line,
                why));
    if (setting_parse_key(node->key, &key, &ignored) == STATUS_OK)
        note_setting(model, &key, node->path, node->line);
    else
        note_marking(model, node->path, node->line); /* it is the preset */
    return STATUS_OK;
}

/* ---- Files ---- */

typedef struct {
    scenario *model;
    const char *path;
    const reading *found;
    int tier; /* that the file's thresholds are for, or 0 for all */
} settings_file;

static status put(const settings_file *from, const found_setting *given, const char *scope, message *why)
{
    setting_key key = {.id = given->id};
    text_format(key.scope, SCOPE_SIZE, "%s", scope);
    TRY(settings_put(&from->model->current, &key, given->value, why));
    note_setting(from->model, &key, from->path, given->line);
    return STATUS_OK;
}

/* NULL if the file has no value for ports of this speed. */
static const found_setting *threshold_at(const reading *found, setting_id id, double speed_bps, bool *has_any)
{
    const found_setting *best = NULL;
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++) {
        *has_any |= each->id == id;
        best =
            each->id == id && (each->speed_bps == speed_bps || (each->speed_bps == 0 && !best)) ? each : best;
    }
    return best;
}

static double threshold_on(const scenario *model, port_class ports, setting_id id)
{
    const dcqcn_marking marking = knobs_marking(&model->current, &model->net, ports);
    return knobs_marking_value(&marking, id);
}

/* A speed's value holds on every tier, so the tiers that the file is not for are first given their own. */
static status shield_other_tiers(const settings_file *from, const found_setting *given, double speed_bps,
                                 message *why)
{
    scenario *model = from->model;
    const fabric *net = &model->net;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const double value = threshold_on(model, *ports, given->id);
        setting_key key = {.id = given->id};
        port_class slowest = *ports;
        text_format(key.scope, SCOPE_SIZE, "%s", sim_tier_name(ports->tier));
        (void)knobs_scope_ports(net, key.scope, &slowest);
        if (ports->tier == from->tier || ports->speed_bps != speed_bps || value == given->value)
            continue;
        if (slowest.speed_bps != speed_bps) {
            warnings_note(
                &model->noticed,
                "%s: its %s for %s ports also goes to those of %s switches, since the faster ports of two tiers cannot differ",
                from->path, setting_table[given->id].name, units_exact(speed_bps, UNIT_RATE).text, key.scope);
        } else if (settings_find(&model->current, key.id, key.scope) < 0) {
            TRY(settings_put(&model->current, &key, value, why));
            note_setting(model, &key, "what these switches had before a file for another tier", 0);
        }
    }
    return STATUS_OK;
}

/* A file's thresholds hold as they are written, where ours would scale with a port's speed. */
static status take_threshold(const settings_file *from, setting_id id, message *why)
{
    const fabric *net = &from->model->net;
    port_class own = {.speed_bps = net->network.host_speed_bps};
    bool has_any = false;
    if (from->tier > 0 && !knobs_scope_ports(net, sim_tier_name(from->tier), &own))
        return BAD_INPUT(why, "the fabric has no %s switches", sim_tier_name(from->tier));
    const found_setting *given = threshold_at(from->found, id, own.speed_bps, &has_any);
    if (!given)
        return has_any ? BAD_INPUT(why, "%s has no %s for ports of %s", from->path, setting_table[id].name,
                                   units_exact(own.speed_bps, UNIT_RATE).text)
                       : STATUS_OK;
    TRY(put(from, given, from->tier > 0 ? sim_tier_name(from->tier) : "", why));

    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        if (!port_class_matches(*ports, (port_class){.tier = from->tier}))
            continue;
        const unit_text speed = units_exact(ports->speed_bps, UNIT_RATE);
        given = threshold_at(from->found, id, ports->speed_bps, &has_any);
        if (!given && id == SETTING_KMIN)
            warnings_note(
                &from->model->noticed,
                "%s has no thresholds for the %s ports of %s switches, which get those for %s, scaled with their speed",
                from->path, speed.text, sim_tier_name(ports->tier),
                units_exact(own.speed_bps, UNIT_RATE).text);
        if (!given || given->value == threshold_on(from->model, *ports, id))
            continue;
        if (from->tier > 0)
            TRY(shield_other_tiers(from, given, ports->speed_bps, why));
        TRY(put(from, given, speed.text, why));
    }
    return STATUS_OK;
}

static void compare_with_fabric(const settings_file *from, const char *name, const char *key,
                                double own_bytes)
{
    const double bytes = reading_fact(from->found, name);
    if (!isnan(bytes) && bytes != own_bytes)
        warnings_note(&from->model->noticed, "%s goes with fabric.%s: %s, and the scenario has %s",
                      from->path, key, units_exact(bytes, UNIT_BYTES).text,
                      units_exact(own_bytes, UNIT_BYTES).text);
}

static void take_profile_names(const settings_file *from)
{
    const fabric *net = &from->model->net;
    const reading *found = from->found;
    for (const found_profile *each = found->wred_profiles.items; each < LIST_END(&found->wred_profiles);
         each++)
        for (int c = 0; c < net->class_count; c++)
            if (port_class_matches(net->classes[c], (port_class){from->tier, each->speed_bps}))
                from->model->wred_profiles[c] = each->name;
}

static status take_file(const settings_file *from, message *why)
{
    scenario *model = from->model;
    const reading *found = from->found;
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (setting_table[each->id].group != GROUP_ECN)
            TRY(put(from, each, "", why));
    if (found->starts_at_line_rate)
        TRY(put(from,
                &(found_setting){.id = SETTING_RATE_TO_SET_ON_FIRST_CNP,
                                 .value = round(model->net.network.host_speed_bps / 1e6)},
                "", why));
    take_profile_names(from);
    compare_with_fabric(from, "switch_buffer_bytes", "switch_buffer", model->net.buffer_bytes);
    compare_with_fabric(from, "payload_bytes", "payload", model->net.network.payload_bytes);
    for (setting_id id = SETTING_KMIN; id <= SETTING_PMAX && !found->never_marks; id++)
        TRY(take_threshold(from, id, why));
    if (!found->never_marks)
        return STATUS_OK;
    if (from->tier > 0)
        return BAD_INPUT(
            why,
            "%s turns ECN off, which cannot be taken for one tier; give that tier thresholds above its buffer",
            from->path);
    TRY(scenario_assign(model, &model->current, "preset", "pfc-only", why));
    note_marking(model, from->path, 0);
    return STATUS_OK;
}

/* A path, or {file: PATH} with what settles its meaning. `marking_path` is the last file that gave
 * thresholds, or NULL. */
static status read_file(const document_node *item, file_set *files, scenario *model,
                        const char **marking_path, message *why)
{
    reading found = {.noticed.memory = &model->memory,
                     .hints.has_queue = document_find(item, "queue") != NULL};
    int tier = -1;
    if (item->kind == NODE_MAP) {
        TRY(document_check_keys(item, KEYS("file", "port", "queue", "tier"), why));
        TRY(document_require(item, KEYS("file"), why));
        TRY(document_text(item, "port", &found.hints.port, why));
        TRY(document_count(item, "queue", 0, 15, &found.hints.queue, why));
        TRY(document_choice(item, "tier", switch_tier_names, &tier, why));
    }
    const document_node *name = item->kind == NODE_MAP ? document_find(item, "file") : item;
    text_file file;
    const file_format *format;
    TRY(section_open_file(name, files, ROLE_BIT(ROLE_SETTINGS), NULL, &file, &format, why));
    TRY(format_read(format, &file, &found, why));
    TRY(section_close_file(name, &file, &found, model, why));
    if (reading_gives_marking(&found)) {
        if (*marking_path && tier < 0)
            warnings_note(
                &model->noticed,
                "%s replaces the thresholds of %s; for one tier's switches write {file: FILE, tier: spine}",
                file.path, *marking_path);
        *marking_path = arena_format(&model->memory, "%s", file.path);
        if (!*marking_path)
            return OUT_OF_MEMORY(why);
    }
    return document_blame(take_file(&(settings_file){model, file.path, &found, tier + 1}, why), name, why);
}

status section_settings(const document_node *section, file_set *files, scenario *model, message *why)
{
    TRY(take_defaults(model, why));
    if (!section)
        return STATUS_OK;
    TRY(document_expect(section, NODE_MAP, why));
    const document_node *chosen_preset = document_find(section, "preset"),
                        *from = document_find(section, "from");
    if (chosen_preset)
        TRY(read_setting(chosen_preset, model, why));
    const document_items listed = document_as_list(from);
    const char *marking_path = NULL;
    for (int i = 0; i < listed.count; i++)
        TRY(read_file(&listed.items[i], files, model, &marking_path, why));
    for (const document_node *each = section->children.items; each < LIST_END(&section->children); each++)
        if (each != chosen_preset && each != from)
            TRY(read_setting(each, model, why));
    TRY(document_blame(knobs_check_marking(&model->current, &model->net, why), section, why));

    const message doubt = knobs_doubt_marking(&model->current, &model->net);
    if (*doubt.text)
        warnings_note(&model->noticed, "%s:%d: %s", section->path, section->line, doubt.text);
    return STATUS_OK;
}
