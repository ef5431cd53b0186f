#include "models/scenario/file_settings.h"

#include "models/scenario/setting_origins.h"
#include "models/settings/knobs.h"

#include <math.h>

typedef struct {
    scenario *model;
    const char *path;
    const reading *found;
    int tier; /* that the file's thresholds are for, or 0 for all */
} source;

static status put(const source *from, const found_setting *given, const char *scope, message *why)
{
    setting_key key = {.id = given->id};
    text_format(key.scope, SCOPE_SIZE, "%s", scope);
    TRY(settings_put(&from->model->current, &key, given->value, why));
    section_note_setting(from->model, &key, from->path, given->line);
    return STATUS_OK;
}

/* The file's closest value for these ports, or NULL. */
static const found_setting *threshold_at(const reading *found, setting_id id, port_class ports, bool *has_any)
{
    const found_setting *best = NULL;
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++) {
        *has_any |= each->id == id;
        if (each->id == id && port_class_matches(ports, (port_class){each->tier, each->speed_bps}) &&
            (!best || each->speed_bps > 0))
            best = each;
    }
    return best;
}

static double threshold_on(const scenario *model, port_class ports, setting_id id)
{
    const dcqcn_marking marking = knobs_marking(&model->current, &model->net, ports);
    return knobs_marking_value(&marking, id);
}

/* A speed's value holds on every tier, so the tiers that it is not for are first given their own. */
static status shield_other_tiers(scenario *model, const found_setting *given, port_class wanted, message *why)
{
    const fabric *net = &model->net;
    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        const double value = threshold_on(model, *ports, given->id);
        port_class slowest = *ports;
        (void)knobs_scope_ports(net, sim_tier_name(ports->tier), &slowest);
        const setting_key key = setting_key_for_ports(
            given->id, ports->tier, slowest.speed_bps == wanted.speed_bps ? 0 : wanted.speed_bps);
        if (ports->tier == wanted.tier || ports->speed_bps != wanted.speed_bps || value == given->value ||
            settings_find(&model->current, key.id, key.scope) >= 0)
            continue;
        TRY(settings_put(&model->current, &key, value, why));
        section_note_setting(model, &key, "what these switches had before a file for another tier", 0);
    }
    return STATUS_OK;
}

/* Under the widest name that does it. */
static status give_to_ports(const source *from, const found_setting *given, port_class ports, message *why)
{
    if (given->value == threshold_on(from->model, ports, given->id))
        return STATUS_OK;
    if (from->tier > 0 || given->tier > 0)
        TRY(shield_other_tiers(from->model, given, ports, why));
    TRY(put(from, given, units_exact(ports.speed_bps, UNIT_RATE).text, why));
    return given->value == threshold_on(from->model, ports, given->id)
               ? STATUS_OK
               : put(from, given, setting_key_for_ports(given->id, ports.tier, ports.speed_bps).scope, why);
}

/* A file's thresholds hold as they are written, where ours would scale with a port's speed. */
static status take_threshold(const source *from, setting_id id, message *why)
{
    const fabric *net = &from->model->net;
    port_class own = {1, net->network.host_speed_bps};
    bool has_any = false;
    if (from->tier > 0 && !knobs_scope_ports(net, sim_tier_name(from->tier), &own))
        return BAD_INPUT(why, "the fabric has no %s switches", sim_tier_name(from->tier));
    const found_setting *given = threshold_at(from->found, id, own, &has_any);
    if (!given)
        return has_any ? BAD_INPUT(why, "%s has no %s for the %s ports of %s switches", from->path,
                                   setting_table[id].name, units_exact(own.speed_bps, UNIT_RATE).text,
                                   sim_tier_name(own.tier))
                       : STATUS_OK;
    TRY(put(from, given, from->tier > 0 ? sim_tier_name(from->tier) : "", why));

    for (const port_class *ports = net->classes; ports < net->classes + net->class_count; ports++) {
        if (!port_class_matches(*ports, (port_class){.tier = from->tier}))
            continue;
        given = threshold_at(from->found, id, *ports, &has_any);
        if (given)
            TRY(give_to_ports(from, given, *ports, why));
        else if (id == SETTING_KMIN)
            warnings_note(
                &from->model->noticed,
                "%s has no thresholds for the %s ports of %s switches, which get those for %s, scaled with their speed",
                from->path, units_exact(ports->speed_bps, UNIT_RATE).text, sim_tier_name(ports->tier),
                units_exact(own.speed_bps, UNIT_RATE).text);
    }
    return STATUS_OK;
}

static void compare_with_fabric(const source *from, const char *name, const char *key, double own_bytes)
{
    const double bytes = reading_fact(from->found, name);
    if (!isnan(bytes) && bytes != own_bytes)
        warnings_note(&from->model->noticed, "%s goes with fabric.%s: %s, and the scenario has %s",
                      from->path, key, units_exact(bytes, UNIT_BYTES).text,
                      units_exact(own_bytes, UNIT_BYTES).text);
}

static void take_profile_names(const source *from)
{
    const fabric *net = &from->model->net;
    const reading *found = from->found;
    for (const found_profile *each = found->wred_profiles.items; each < LIST_END(&found->wred_profiles);
         each++)
        for (int c = 0; c < net->class_count; c++)
            if (port_class_matches(net->classes[c], each->ports) &&
                port_class_matches(net->classes[c], (port_class){.tier = from->tier}))
                from->model->wred_profiles[c] = each->name;
}

static status take_file(const source *from, message *why)
{
    scenario *model = from->model;
    const reading *found = from->found;
    for (found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (setting_table[each->id].group != GROUP_ECN)
            TRY(put(from, each, "", why));
        else if (each->is_in_cells)
            TRY(in_file(knobs_cells_to_bytes(&model->net, each->value, &each->value, why), from->path, why));
    if (found->starts_at_line_rate)
        TRY(put(from,
                &(found_setting){.id = SETTING_RATE_TO_SET_ON_FIRST_CNP,
                                 .value = round(model->net.network.host_speed_bps / 1e6)},
                "", why));
    take_profile_names(from);
    if (found->why_no_dcqcn)
        model->why_no_dcqcn = found->why_no_dcqcn;
    compare_with_fabric(from, "switch_buffer_bytes", "switch_buffer", model->net.buffer.size_bytes);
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
    section_note_marking(model, from->path, 0);
    return STATUS_OK;
}

status section_take_settings(const settings_files *opened, scenario *model, message *why)
{
    const char *marking_path = NULL; /* the last file that gave thresholds */
    for (const settings_file *each = opened->items; each < LIST_END(opened); each++) {
        if (reading_gives_marking(&each->found) && marking_path && each->tier == 0)
            warnings_note(
                &model->noticed,
                "%s replaces the thresholds of %s; for one tier's switches write {file: FILE, tier: spine}",
                each->path, marking_path);
        marking_path = reading_gives_marking(&each->found) ? each->path : marking_path;
        TRY(document_blame(take_file(&(source){model, each->path, &each->found, each->tier}, why), each->name,
                           why));
    }
    return STATUS_OK;
}
