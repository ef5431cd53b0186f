#include "models/scenario/settings_section.h"

#include "models/scenario/file_settings.h"
#include "models/scenario/setting_origins.h"
#include "models/settings/knobs.h"

/* With several workloads, what one gives is its own. */
static status take_from_job(scenario *model, const job *work, setting_id id, message *why)
{
    setting_key key = {.id = id};
    if (scenario_has_several_tenants(model))
        text_format(key.scope, SCOPE_SIZE, "%s", work->name);
    TRY(settings_put(&model->current, &key, work->given[id].value, why));
    section_note_setting(model, &key, work->given[id].origin, 0);
    return STATUS_OK;
}

static status take_defaults(const document_node *section, scenario *model, message *why)
{
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const bool is_set_for_all = id == SETTING_BUCKET && document_find(section, setting_table[id].name);
        if (setting_table[id].group != GROUP_FABRIC && scenario_uses_setting(model, &(setting_key){.id = id}))
            section_note_setting(model, &(setting_key){.id = id}, "default", 0);
        FOR_EACH_TENANT (model, work)
            if (!is_set_for_all && work->given[id].origin && job_reads_setting(work, id))
                TRY(take_from_job(model, work, id, why));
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
        section_note_setting(model, &key, node->path, node->line);
    else
        section_note_marking(model, node->path, node->line); /* it is the preset */
    return STATUS_OK;
}

status section_settings(const document_node *section, const settings_files *opened, scenario *model,
                        message *why)
{
    TRY(take_defaults(section, model, why));
    if (!section)
        return STATUS_OK;
    const document_node *chosen_preset = document_find(section, "preset"),
                        *from = document_find(section, "from");
    if (chosen_preset)
        TRY(read_setting(chosen_preset, model, why));
    TRY(section_take_settings(opened, model, why));
    for (const document_node *each = section->children.items; each < LIST_END(&section->children); each++)
        if (each != chosen_preset && each != from)
            TRY(read_setting(each, model, why));
    TRY(document_blame(knobs_check_marking(&model->current, &model->net, why), section, why));

    const message doubt = knobs_doubt_marking(&model->current, &model->net);
    if (*doubt.text)
        warnings_note(&model->noticed, "%s:%d: %s", section->path, section->line, doubt.text);
    return STATUS_OK;
}
