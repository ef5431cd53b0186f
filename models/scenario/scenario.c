#include "models/readers/catalog/catalog.h"
#include "models/scenario/changes.h"
#include "models/scenario/sections.h"
#include "models/settings/presets.h"
#include "models/workloads/data_parallel/training.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static status list_tenants(const document_node *section, scenario *model, message *why)
{
    for (const job *work = model->jobs; work < model->jobs + model->job_count; work++)
        for (int m = 0; m < (together_of(work) ? together_of(work)->count : 1); m++) {
            const job *added = together_of(work) ? &together_of(work)->members[m] : work;
            FOR_EACH_TENANT (model, other)
                if ((added->is_member || other->is_member) && strcmp(other->name, added->name) == 0)
                    return BAD_NODE(section, why, "two jobs are named '%s'", added->name);
            if (!LIST_PUSH(&model->memory, &model->tenants, added))
                return OUT_OF_MEMORY(why);
        }
    return STATUS_OK;
}

static status read_workloads(const document_node *root, file_set *files, scenario *model, message *why)
{
    const document_node *one = document_find(root, "workload"), *several = document_find(root, "workloads");
    if (!one == !several)
        return BAD_NODE(root, why, "expected either a workload section or a list of workloads");
    TRY(document_expect(one ? one : several, one ? NODE_MAP : NODE_LIST, why));
    const document_items sections = document_as_list(one ? one : several);
    if (sections.count < 1 || sections.count > MAX_WORKLOADS)
        return BAD_NODE(several, why, "expected 1 to %d workloads, found %d", MAX_WORKLOADS, sections.count);

    for (const document_node *section = sections.items; section < LIST_END(&sections); section++) {
        job *work = &model->jobs[model->job_count];
        int count;
        if (sections.count > 1) {
            TRY(document_expect(section, NODE_MAP, why));
            TRY(document_forbid(section, KEYS("collective"), "a sweep must be the only workload", why));
            TRY(document_require(section, KEYS("name"), why));
        }
        TRY(section_workload(section, files, model, work, &count, why));
        model->job_count += count;
        for (const job *earlier = model->jobs; earlier < work; earlier++)
            if (strcmp(earlier->name, work->name) == 0)
                return BAD_NODE(section, why, "two workloads are named '%s'", work->name);
    }
    double total_weight = 0;
    for (int j = 0; j < model->job_count; j++)
        total_weight += model->jobs[j].weight;
    for (int j = 0; j < model->job_count; j++)
        model->jobs[j].weight /= total_weight;
    return list_tenants(one ? one : several, model, why);
}

/* Those of guards too. */
static status time_jobs_together(const document_node *root, scenario *model, message *why)
{
    const job_span *spans = model->tuning.guarding;
    for (job *work = model->jobs;
         work < model->jobs + model->job_count + spans[GUARD_TRAFFIC].count + spans[GUARD_OPEN_FACT].count;
         work++)
        if (together_of(work))
            TRY(document_blame(
                together_time((together *)together_of(work), &model->net, &model->current, work, why), root,
                why));
    return STATUS_OK;
}

status section_open_file(const document_node *name, file_set *files, unsigned roles,
                         const file_format *fallback, text_file *file, const file_format **format,
                         message *why)
{
    TRY(document_read_file(name, files, file, why));
    TRY(document_blame(format_for(file, roles, fallback, format, why), name, why));
    if (name->notes && name->section && strrchr(name->section, '.')) {
        message section, value;
        message_set(&section, "%.*s", (int)(strrchr(name->section, '.') - name->section), name->section);
        message_set(&value, "%s (%s)", name->text, (*format)->name);
        ledger_note(name->notes, section.text, name->key, value.text, "%s:%d", name->path, name->line);
    }
    return STATUS_OK;
}

status section_close_file(const document_node *name, const text_file *file, const reading *found,
                          scenario *model, message *why)
{
    if (model->memory.exhausted)
        return OUT_OF_MEMORY(why);
    if (*found->obstacle.text)
        return BAD_NODE(name, why, "%s: %s", file->path, found->obstacle.text);
    for (int i = 0; i < found->noticed.notes.count; i++)
        TRY(warnings_add(&model->noticed, &found->noticed.notes.items[i], why));
    return STATUS_OK;
}

/* The block that `calibrate` writes, or the name of a file that holds it. */
static status read_calibration(const document_node *root, file_set *files, scenario *model, message *why)
{
    const document_node *section = document_section(root, "calibration");
    document_node other;
    model->is_calibrated = document_find(root, "calibration") != NULL;
    if (section && *section->text) {
        text_file file;
        TRY(document_read_file(section, files, &file, why));
        TRY(document_parse(&file, &model->memory, &other, why));
        TRY(document_check_keys(&other, KEYS("calibration"), why));
        TRY(document_require(&other, KEYS("calibration"), why));
        document_keep_ledger(&other, &model->origins);
        section = document_find(&other, "calibration");
    }
    fabric *net = &model->net;
    TRY(document_check_keys(
        section, KEYS("step_latency", "network_latency", "efficiency", "channel_efficiency", "nvlink"), why));
    document_note(section, "step_latency", "NCCL's", NULL);
    TRY(document_quantity(section, "step_latency", UNIT_TIME, 0, MAX_STEP_LATENCY_S, &net->step_latency_s,
                          why));
    TRY(document_quantity(section, "network_latency", UNIT_TIME, 0, MAX_STEP_LATENCY_S,
                          &net->network_latency_s, why));
    TRY(document_quantity(section, "efficiency", UNIT_FRACTION, LEAST_EFFICIENCY, 1, &net->efficiency, why));
    TRY(document_quantity(section, "channel_efficiency", UNIT_FRACTION, LEAST_EFFICIENCY, 1,
                          &net->channel_efficiency, why));
    if (!document_find(section, "nvlink"))
        return STATUS_OK;
    TRY(document_quantity(section, "nvlink", UNIT_RATE, LEAST_NVLINK_BPS, FABRIC_MAX_BPS, &net->nvlink_bps,
                          why));
    document_note(document_find(root, "fabric"), "nvlink", units_exact(net->nvlink_bps, UNIT_RATE).text,
                  "calibration.nvlink");
    return STATUS_OK;
}

/* A file of another kind is named as such, in place of its faults as YAML. */
static status parse_root(const text_file *file, arena *memory, document_node *root, message *why)
{
    status code = document_parse(file, memory, root, why);
    if (code == STATUS_OK)
        code = document_check_keys(
            root, KEYS("fabric", "workload", "workloads", "settings", "tune", "adapt", "calibration"), why);
    const file_format *format = code == STATUS_BAD_INPUT ? format_of(file) : NULL;
    if (format)
        TRY(format_for(file, ROLE_BIT(ROLE_SCENARIO), NULL, &format, why));
    return code;
}

status scenario_load(file_set *files, const char *path, scenario *model, message *why)
{
    return scenario_load_changed(files, path, (text_list){0}, model, why);
}

status scenario_load_changed(file_set *files, const char *path, text_list changes, scenario *model,
                             message *why)
{
    *model = (scenario){.files = files, .changes = changes};
    model->noticed.memory = model->origins.memory = &model->memory;
    settings_set_defaults(&model->current);
    text_file file;
    document_node root;
    TRY(files_read(files, NULL, path, &file, why));
    model->path = file.path;
    TRY(parse_root(&file, &model->memory, &root, why));
    for (int i = 0; i < changes.count; i++)
        TRY(change_apply(changes.items[i], &model->memory, &root, why));
    document_keep_ledger(&root, &model->origins);
    TRY(document_require(&root, KEYS("fabric"), why));
    settings_files opened = {0};
    TRY(section_open_settings(document_find(&root, "settings"), files, model, &opened, why));
    TRY(section_fabric(document_find(&root, "fabric"), files, &opened, model, why));
    TRY(read_calibration(&root, files, model, why));
    TRY(read_workloads(&root, files, model, why));
    TRY(section_settings(document_find(&root, "settings"), &opened, model, why));
    TRY(section_tune(&root, model, why));
    TRY(section_guards(document_find(document_find(&root, "tune"), "guards"), files, model, why));
    TRY(time_jobs_together(&root, model, why));
    TRY(section_adapt(&root, model, why));
    return model->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

void scenario_release(scenario *model)
{
    arena_release(&model->memory);
}

static bool applies_to(const job *work, const setting_key *key)
{
    const bool names_a_job = setting_table[key->id].group == GROUP_SCHEDULER && *key->scope;
    return job_reads_setting(work, key->id) && (!names_a_job || strcmp(work->name, key->scope) == 0);
}

bool scenario_uses_setting(const scenario *model, const setting_key *key)
{
    FOR_EACH_TENANT (model, work)
        if (applies_to(work, key))
            return true;
    return false;
}

const char *scenario_why_inert(const scenario *model, const setting_key *key)
{
    const char *reason = setting_table[key->id].group == GROUP_DCQCN ? model->why_no_dcqcn : NULL;
    FOR_EACH_TENANT (model, work)
        if (key->id == SETTING_BUCKET && applies_to(work, key) && !(reason = work->why_no_buckets))
            break;
    return reason;
}

const varied_setting *scenario_varied(const scenario *model, int entry)
{
    for (const varied_setting *each = model->tuning.varied;
         each < model->tuning.varied + model->tuning.varied_count; each++)
        if (each->entry == entry)
            return each;
    return NULL;
}

bool scenario_shows_setting(const scenario *model, const settings *values, int entry)
{
    const setting_entry *own = &values->entries[entry];
    const setting_info *info = &setting_table[own->key.id];
    const bool is_always_shown = !info->words && own->key.id != SETTING_DYNAMIC_TH;
    const double usual =
        own->key.id == SETTING_DYNAMIC_TH ? log2(model->net.buffer.pfc_alpha) : info->default_value;
    return scenario_uses_setting(model, &own->key) &&
           (is_always_shown || *own->key.scope || scenario_varied(model, entry) || own->value != usual ||
            model->current.entries[entry].value != usual);
}

status scenario_check_value(const scenario *model, const setting_key *key, double value, message *why)
{
    FOR_EACH_TENANT (model, work)
        if (key->id == SETTING_REMEDY && applies_to(work, key) &&
            !training_allows(&training_of(work)->plan, (remedy)value))
            return BAD_INPUT(
                why, "%s changes the training itself, so the workload must allow it, as in allow: {%s}",
                setting_value_text(key->id, value).text,
                (remedy)value == REMEDY_WITHHOLD ? "withhold: 50%" : "rebalance_from: 32");
    return STATUS_OK;
}

static const char *jobs_with(setting_id id)
{
    return id == SETTING_ORDER                                   ? "sync: parameter-server"
           : id == SETTING_REMEDY                                ? "framework: ddp or bytescheduler"
           : id == SETTING_BUCKET                                ? "framework: ddp or megatron"
           : id == SETTING_CHANNELS || id == SETTING_BUFFER_SIZE ? "jobs that use NCCL"
                                                                 : "framework: bytescheduler";
}

status scenario_setting_key(const scenario *model, const char *name, setting_key *key, message *why)
{
    TRY(setting_parse_key(name, key, why));
    port_class ports;
    if (setting_table[key->id].group == GROUP_ECN && *key->scope &&
        !knobs_scope_ports(&model->net, key->scope, &ports))
        return BAD_INPUT(why, "%s: the fabric has no %s switch ports", setting_key_text(key).text,
                         key->scope);
    if (!scenario_uses_setting(model, key))
        return BAD_INPUT(why, "%s: no workload%s has this setting, which is for %s",
                         setting_key_text(key).text, *key->scope ? " of that name" : "", jobs_with(key->id));
    return STATUS_OK;
}

status scenario_assign(const scenario *model, settings *values, const char *name, const char *text,
                       message *why)
{
    if (strcasecmp(name, "preset") == 0) {
        const preset *chosen;
        TRY(preset_named(text, &chosen, why));
        preset_apply(chosen, &model->net, values);
        return STATUS_OK;
    }
    setting_key key;
    double value;
    TRY(scenario_setting_key(model, name, &key, why));
    if (knobs_parse_value(&model->net, key.id, text, &value, why) != STATUS_OK ||
        scenario_check_value(model, &key, value, why) != STATUS_OK) {
        message_prepend(why, "%s: ", setting_key_text(&key).text);
        return STATUS_BAD_INPUT;
    }
    return settings_put(values, &key, value, why);
}

status scenario_assign_text(const scenario *model, settings *values, const char *assignment, message *why)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return BAD_INPUT(why, "expected NAME=VALUE, found '%.80s'", assignment);
    setting_text name;
    text_format(name.text, sizeof name.text, "%.*s",
                (int)lesser((double)(equals - assignment), sizeof name.text), assignment);
    return scenario_assign(model, values, name.text, equals + 1, why);
}
