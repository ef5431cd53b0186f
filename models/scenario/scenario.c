#include "models/scenario/scenario.h"

#include "models/readers/catalog/catalog.h"
#include "models/scenario/adapt_section.h"
#include "models/scenario/changes.h"
#include "models/scenario/fabric/fabric_section.h"
#include "models/scenario/guards_section.h"
#include "models/scenario/loader/servers.h"
#include "models/scenario/loader/settings_files.h"
#include "models/scenario/settings_section.h"
#include "models/scenario/tune_section.h"
#include "models/scenario/workload/workload_section.h"

#include <string.h>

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

static status read_workloads(const document_node *root, const loader *load, scenario *model, message *why)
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
        TRY(section_workload(section, load, work, &count, why));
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

static status load_changed(file_set *files, const char *path, text_list changes, scenario *model,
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
    loader load = {files, &model->memory, &model->noticed, &model->origins, .net = &model->net};
    settings_files opened = {0};
    TRY(section_open_settings(document_find(&root, "settings"), &load, &opened, why));
    TRY(section_fabric(document_find(&root, "fabric"), &opened, &load, &model->current,
                       &model->lossless_profiles, why));
    TRY(section_server_names(document_find(&root, "fabric"), &load, &model->server_names, why));
    load.server_names = model->server_names;
    TRY(read_calibration(&root, files, model, why));
    TRY(read_workloads(&root, &load, model, why));
    TRY(section_settings(document_find(&root, "settings"), &opened, model, why));
    TRY(section_tune(&root, model, why));
    TRY(section_guards(document_find(document_find(&root, "tune"), "guards"), &load, model, why));
    TRY(time_jobs_together(&root, model, why));
    TRY(section_adapt(&root, model, why));
    return model->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

status scenario_load_changed(file_set *files, const char *path, text_list changes, scenario *model,
                             message *why)
{
    const status code = load_changed(files, path, changes, model, why);
    if (code != STATUS_OK)
        change_drop_line(why);
    for (int i = 0; i < model->noticed.notes.count; i++)
        change_drop_line(&model->noticed.notes.items[i]);
    return code;
}

status scenario_load(file_set *files, const char *path, scenario *model, message *why)
{
    return scenario_load_changed(files, path, (text_list){0}, model, why);
}

bool scenario_is_derived(const char *key)
{
    const char *last = strrchr(key, '.');
    return names_find(KEYS("fabric.shared_pool", "tune.open_facts"), key) >= 0 ||
           strncmp(key, "nccl.", strlen("nccl.")) == 0 ||
           (last && strcmp(last, ".parameters") == 0 && !strstr(key, ".layers"));
}

void scenario_release(scenario *model)
{
    arena_release(&model->memory);
}
