#include "models/scenario/model.h"

#include "models/settings/presets.h"
#include "models/workloads/data_parallel/plan.h"

#include <math.h>
#include <string.h>
#include <strings.h>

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
