#include "models/scenario/workload/nccl_section.h"

#include "models/readers/nccl_variables/nccl_settings.h"
#include "models/readers/nccl_variables/nccl_variables.h"

static status read_variables(const document_node *map, reading *found, job *work, message *why)
{
    for (const document_node *each = map->children.items; each < LIST_END(&map->children); each++) {
        TRY(document_expect(each, NODE_TEXT, why));
        if (!nccl_is_variable(each->key))
            return BAD_NODE(each, why,
                            "expected one of NCCL's variables, such as NCCL_IB_QPS_PER_CONNECTION");
        TRY(nccl_take_variable(&(nccl_variable){each->key, each->text, each->path, each->line}, found,
                               &work->nccl, why));
    }
    return STATUS_OK;
}

static status read_item(const document_node *item, const loader *load, job *work, message *why)
{
    reading found = {.noticed.memory = load->memory};
    text_file file = {.path = item->path};
    const file_format *format;
    if (item->kind == NODE_MAP) {
        TRY(read_variables(item, &found, work, why));
    } else {
        TRY(section_open_file(item, load, ROLE_BIT(ROLE_NCCL), &nccl_settings_format, &file, &format, why));
        TRY(nccl_settings_read(&file, &found, &work->nccl, why));
    }
    const char *origin = arena_format(load->memory, "%s", file.path);
    TRY(section_close_file(item, &file, &found, load, why));
    for (const fact *each = found.facts.items; each < LIST_END(&found.facts); each++)
        ledger_note(load->origins, "nccl", each->name,
                    each->text ? each->text : units_exact(each->number, each->unit).text, "%s", origin);
    for (const found_setting *each = found.settings.items; each < LIST_END(&found.settings); each++) {
        work->given[each->id].value = each->value;
        work->given[each->id].origin = origin;
    }
    return STATUS_OK;
}

status section_nccl(const document_node *node, const loader *load, job *work, message *why)
{
    const document_items items = document_as_list(node);
    for (int i = 0; i < items.count; i++)
        TRY(read_item(&items.items[i], load, work, why));
    if (work->nccl.least_channels > 0 && work->nccl.least_channels == work->nccl.most_channels) {
        work->given[SETTING_CHANNELS].value = work->nccl.least_channels;
        work->given[SETTING_CHANNELS].origin = "NCCL_MIN_NCHANNELS and NCCL_MAX_NCHANNELS";
    }
    return STATUS_OK;
}
