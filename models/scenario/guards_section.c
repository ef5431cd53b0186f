#include "models/scenario/guards_section.h"

#include "models/guards/open_facts.h"
#include "models/guards/patterns.h"
#include "models/scenario/workload/workload_section.h"

#include <string.h>

enum { OPEN_FACTS = PATTERN_COUNT };

static const char *const built_in_names[] = {"incast", "all-to-all", "short-messages", "open-facts", NULL};

static job *next_job(scenario *model)
{
    const job_span *spans = model->tuning.guarding;
    return &model->jobs[model->job_count + spans[GUARD_TRAFFIC].count + spans[GUARD_OPEN_FACT].count];
}

/* Its jobs have been written. */
static void add_guard(scenario *model, guard_kind kind, const char *name, int job_count)
{
    tuning_plan *plan = &model->tuning;
    const job_span jobs = {(int)(next_job(model) - model->jobs), job_count};
    if (job_count == 0)
        return;
    plan->guards[plan->guard_count++] = (guard){name, kind, jobs};
    if (plan->guarding[kind].count == 0)
        plan->guarding[kind].first = jobs.first;
    plan->guarding[kind].count += job_count;
}

static status add_workload(const document_node *section, const loader *load, scenario *model, message *why)
{
    job *work = next_job(model);
    int count;
    TRY(document_require(section, KEYS("name"), why));
    if (document_as_list(document_find(section, "sizes")).count > 1)
        return BAD_NODE(document_find(section, "sizes"), why, "a guard has one size");
    TRY(section_workload(section, load, work, &count, why));
    for (const job *other = model->jobs; other < work; other++)
        if (strcmp(other->name, work->name) == 0)
            return BAD_NODE(section, why, "a workload or another guard is named '%s' too", work->name);
    work->is_other_tenant = true;
    add_guard(model, GUARD_TRAFFIC, work->name, count);
    return STATUS_OK;
}

static bool is_open(const scenario *model, int which)
{
    const ledger_entry *known = ledger_find(&model->origins, "fabric", open_facts[which].key);
    const bool is_a_setting =
        which == FACT_PFC_ALPHA && (scenario_varied(model, SETTING_DYNAMIC_TH) ||
                                    ledger_find(&model->origins, "settings", "dynamic_th"));
    return known && strcmp(known->origin, "default") == 0 && !is_a_setting;
}

/* Of a sweep, only the largest size is guarded. */
static void add_open_facts(scenario *model)
{
    const int first = model->jobs[0].sweep.name ? model->job_count - 1 : 0;
    for (int which = 0; which < OPEN_FACT_COUNT; which++) {
        if (!is_open(model, which))
            continue;
        job *copy = next_job(model);
        for (int j = first; j < model->job_count; j++, copy++) {
            *copy = model->jobs[j];
            copy->assumed = &open_facts[which];
        }
        add_guard(model, GUARD_OPEN_FACT, arena_format(&model->memory, "fabric.%s", open_facts[which].key),
                  model->job_count - first);
    }
}

/* Sets a bit for each built-in guard that is named. */
static status read_names(document_items listed, unsigned *wanted, message *why)
{
    for (const document_node *each = listed.items; each < LIST_END(&listed); each++) {
        int index;
        if (each->kind == NODE_MAP || (listed.count == 1 && names_find(KEYS("none"), each->text) == 0))
            continue;
        TRY(document_expect(each, NODE_TEXT, why));
        TRY(document_blame(names_choose(built_in_names, each->text, "guard", &index, why), each, why));
        *wanted |= 1U << index;
    }
    return STATUS_OK;
}

/* The open facts are asked for by one name, so which they are is noted apart. */
static void note_guards(const char *origin, scenario *model)
{
    message names = {""}, facts = {""};
    for (const guard *each = model->tuning.guards; each < model->tuning.guards + model->tuning.guard_count;
         each++)
        listing_add(each->kind == GUARD_OPEN_FACT ? &facts : &names, each->name);
    if (*facts.text)
        listing_add(&names, built_in_names[OPEN_FACTS]);
    ledger_note(&model->origins, "tune", "guards", listing_text(&names).text, "%s", origin);
    if (*facts.text)
        ledger_note(&model->origins, "tune", "open_facts", facts.text, "tune.guards");
}

status section_guards(const document_node *node, const loader *load, scenario *model, message *why)
{
    const document_items listed = document_as_list(node);
    unsigned wanted = node ? 0 : ~0U;
    if (listed.count > MAX_WORKLOADS)
        return BAD_NODE(node, why, "expected at most %d guards, found %d", MAX_WORKLOADS, listed.count);
    TRY(read_names(listed, &wanted, why));
    for (int kind = 0; kind < PATTERN_COUNT; kind++) {
        int count = 0;
        if (wanted >> kind & 1)
            TRY(pattern_compile((pattern_kind)kind, &model->net, &model->memory, next_job(model), &count,
                                why));
        add_guard(model, GUARD_TRAFFIC, built_in_names[kind], count);
    }
    for (const document_node *each = listed.items; each < LIST_END(&listed); each++)
        if (each->kind == NODE_MAP)
            TRY(add_workload(each, load, model, why));
    if (wanted >> OPEN_FACTS & 1)
        add_open_facts(model);
    note_guards(node ? model->path : "default", model);
    return STATUS_OK;
}
