#include "tuner/cli/summary.h"

#include "models/parsing/names.h"
#include "tuner/result/remarks.h"
#include "tuner/result/tables.h"
#include "tuner/text/layout.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Parts that a job does not have would only be rows of zeros. */
static bool is_worth_a_row(metric_id id, double value, double other)
{
    const bool is_optional = id == METRIC_EXPOSED_OVERHEAD_TIME || id == METRIC_EXPOSED_NVLINK_TIME ||
                             id == METRIC_COLLISION_TIME || id == METRIC_OVERFLOW;
    return metric_table[id].label && !isnan(value) && !(is_optional && value == 0 && !(other > 0));
}

/* `after` and `limits` may be NULL. */
static void add_metrics(text_table *table, const metrics *before, const metrics *after,
                        const workload_limits *limits)
{
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        const double old_value = before->of[id], new_value = after ? after->of[id] : NAN;
        cell remark = {""};
        if (id == METRIC_ITERATION_TIME && after)
            remark = cell_percent(new_value / old_value - 1);
        else if (!isnan(limit_for(limits, id)))
            remark = cell_of("limit %s", metric_cell(id, limit_for(limits, id)).text);
        if (is_worth_a_row(id, old_value, new_value))
            TABLE_ADD(table, metric_table[id].label, metric_cell(id, old_value).text,
                      after ? metric_cell(id, new_value).text : "", remark.text);
    }
}

static bool is_sweep(const workload_summaries *workloads)
{
    for (int w = 0; w < workloads->count; w++)
        if (!workloads->items[w].collective)
            return false;
    return workloads->count > 0;
}

/* In the columns of nccl-tests; nothing unless it is a sweep. */
static void print_sweep(const workload_summaries *workloads, const char *title)
{
    if (!workloads->items || !is_sweep(workloads))
        return;
    const char *name = workloads->items->collective->name;
    const int gpus = workloads->items->collective->gpu_count;
    const int parts = names_find(KEYS("all-gather", "reduce-scatter", "all-to-all"), name) >= 0 ? gpus : 1;
    double total_busbw = 0;
    printf("\n# %s on %d GPUs%s\n", name, gpus, title);
    printf("#%11s  %12s  %8s  %6s  %6s  %9s  %7s  %7s\n", "size", "count", "type", "redop", "root", "time",
           "algbw", "busbw");
    printf("#%11s  %12s  %8s  %6s  %6s  %9s  %7s  %7s\n", "(B)", "(elements)", "", "", "", "(us)", "(GB/s)",
           "(GB/s)");
    for (const workload_summary *each = workloads->items; each < LIST_END(workloads); each++) {
        const collective_summary *row = each->collective;
        total_busbw += row->busbw;
        printf("%12.0f  %12.0f  %8s  %6s  %6d  %9.1f  %7.2f  %7.2f\n", row->size_bytes,
               floor(row->size_bytes / sizeof(float) / parts), "float",
               strstr(name, "reduce") ? "sum" : "none", -1, each->measured.of[METRIC_ITERATION_TIME],
               row->algbw, row->busbw);
    }
    printf("# Avg bus bandwidth    : %.4g\n", total_busbw / workloads->count);
}

static cell workload_title(const workload_summaries *workloads, int index)
{
    const workload_summary *own = &workloads->items[index];
    return workloads->count > 1 ? cell_of("Workload %s (weight %.3g)", own->name, own->weight)
                                : (cell){"Per iteration"};
}

/* "dense: ", to tell its rows from other workloads'; or "". */
static message workload_prefix(const workload_summaries *workloads, const workload_summary *own)
{
    message prefix = {""};
    if (workloads->count > 1)
        message_set(&prefix, "%s: ", own->name);
    return prefix;
}

static status print_hot_links(const workload_summaries *workloads, const char *title, message *why)
{
    text_table table = {.left_columns = 1};
    for (const workload_summary *each = workloads->items; each < LIST_END(workloads); each++)
        for (const link_summary *link = each->hot_links.items; link < LIST_END(&each->hot_links); link++) {
            message name = workload_prefix(workloads, each);
            message_append(&name, "%s", link->link);
            if (table.rows.count == 0)
                TABLE_ADD(&table, title, "busy", "mean queue", "peak queue", "paused");
            TABLE_ADD(&table, name.text, cell_of("%.0f%%", 100 * link->utilisation).text,
                      metric_cell(METRIC_MEAN_QUEUE, link->mean_queue_bytes).text,
                      metric_cell(METRIC_PEAK_QUEUE, link->peak_queue_bytes).text,
                      metric_cell(METRIC_PAUSE_TIME, link->pause_time_us).text);
        }
    return table_print_apart(stdout, &table, why);
}

static status print_stragglers(const workload_summaries *workloads, const char *title, message *why)
{
    text_table table = {.left_columns = 3};
    for (const workload_summary *each = workloads->items; each < LIST_END(workloads); each++)
        for (int s = 0; each->training && s < each->training->stragglers.count; s++) {
            const straggler_summary *slow = &each->training->stragglers.items[s];
            if (table.rows.count == 0)
                TABLE_ADD(&table, title, "cause", "compute", "communication");
            TABLE_ADD(&table,
                      cell_of("%sworker %d (server %d)", workload_prefix(workloads, each).text, slow->worker,
                              slow->server)
                          .text,
                      slow->cause, cell_of("%.2fx", slow->compute_ratio).text,
                      cell_of("%.2fx", slow->communication_ratio).text);
        }
    return table_print_apart(stdout, &table, why);
}

void print_remedies(const sample_summary *taken, const char *whose, const char *caveat)
{
    message text = remedies_remark(taken, whose);
    if (!*text.text)
        return;
    message_append(&text, " %s", caveat);
    print_paragraph(stdout, "- ", text.text);
}

void print_notes(const note_list *notes)
{
    if (notes->count > 0)
        putchar('\n');
    for (const note *each = notes->items; each < LIST_END(notes); each++)
        print_paragraph(stdout, "- ", each->text);
}

/* As comments, which scripts that read nccl-tests' table pass over. */
static status print_congestion(const workload_summaries *workloads, message *why)
{
    text_table table = {.left_columns = 1 | 1 << 5};
    bool is_congested = false;
    TABLE_ADD(&table, "#");
    TABLE_ADD(&table, "#", "bytes", "PFC pause", "peak queue", "mean queue", "at");
    for (const workload_summary *each = workloads->items; each < LIST_END(workloads); each++) {
        const metrics *measured = &each->measured;
        is_congested |= measured->of[METRIC_PEAK_OVER_KMIN] > 1 || measured->of[METRIC_PAUSE_TIME] > 0;
        TABLE_ADD(&table, "#", units_exact(each->collective->size_bytes, UNIT_BYTES).text,
                  cell_from(measured, METRIC_PAUSE_TIME).text, cell_from(measured, METRIC_PEAK_QUEUE).text,
                  cell_from(measured, METRIC_MEAN_QUEUE).text,
                  each->hot_links.count > 0 ? each->hot_links.items->link : "");
    }
    TRY(table_print(stdout, &table, why));
    if (is_congested)
        puts("# The fabric is congested. 'rocetune explain' says why, and what would help.");
    return STATUS_OK;
}

static status print_sizes(const member_summary *member, const char *title, message *why)
{
    text_table table = {.left_columns = 1};
    if (member->by_size.count > 0)
        TABLE_ADD(&table, cell_of("Slowdown of %s's flows%s", member->name, title).text, "flows", "median",
                  "99th percentile");
    for (const size_class_summary *each = member->by_size.items; each < LIST_END(&member->by_size); each++) {
        const bool is_last = isnan(each->up_to_bytes);
        TABLE_ADD(&table,
                  cell_of("%s %s", is_last ? "over" : "up to",
                          units_exact(is_last ? each->over_bytes : each->up_to_bytes, UNIT_BYTES).text)
                      .text,
                  cell_of("%.0f", each->flow_count).text, cell_of("%.2f", each->median_slowdown).text,
                  cell_of("%.2f", each->tail_slowdown).text);
    }
    return table_print_apart(stdout, &table, why);
}

static void add_member(text_table *table, const member_summary *member, const member_summary *changed)
{
    const metrics *before = &member->measured;
    const cell remark =
        changed ? cell_percent(
                      changed->measured.of[METRIC_ITERATION_TIME] / before->of[METRIC_ITERATION_TIME] - 1)
        : isnan(member->slowdown) ? (cell){""}
                                  : cell_of("%.3f", member->slowdown);
    TABLE_ADD(table, member->name, cell_of("%d", member->server_count).text,
              cell_from(before, METRIC_PAUSE_TIME).text, cell_from(before, METRIC_ITERATION_TIME).text,
              changed ? cell_from(&changed->measured, METRIC_ITERATION_TIME).text : "", remark.text);
}

/* Of jobs together. `others` are the same under other settings, if there are any. */
static status print_members(const member_summaries *members, const member_summaries *others,
                            const char *title, message *why)
{
    text_table table = {.left_columns = 1};
    if (members->count > 1)
        TABLE_ADD(&table, "Job", "servers", "PFC pause on its links", "time", others->count > 0 ? title : "",
                  isnan(members->items->slowdown) ? "" : "over its time alone");
    for (int m = 0; members->count > 1 && m < members->count; m++)
        add_member(&table, &members->items[m], ITEM_AT(others, m));
    TRY(table_print_apart(stdout, &table, why));
    for (int m = 0; m < members->count; m++) {
        TRY(print_sizes(&members->items[m], others->count > 0 ? ", current" : "", why));
        if (m < others->count)
            TRY(print_sizes(&others->items[m], cell_of(", %s", title).text, why));
    }
    return STATUS_OK;
}

/* `after` are the same workloads under other settings, if there are any. */
static status print_all_members(const workload_summaries *before, const workload_summaries *after,
                                const char *title, message *why)
{
    for (int w = 0; w < before->count; w++)
        TRY(print_members(&before->items[w].members,
                          w < after->count ? &after->items[w].members : &(member_summaries){0}, title, why));
    return STATUS_OK;
}

status print_sample(const sample_summary *taken, message *why)
{
    const workload_summaries *workloads = &taken->workloads;
    if (is_sweep(workloads)) {
        print_sweep(workloads, "");
        return print_congestion(workloads, why);
    }
    text_table table = {.left_columns = 1};
    for (int w = 0; w < workloads->count; w++) {
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, workload_title(workloads, w).text);
        add_metrics(&table, &workloads->items[w].measured, NULL, NULL);
    }
    TRY(table_print(stdout, &table, why));
    TRY(print_all_members(workloads, &(workload_summaries){0}, "", why));
    TRY(print_hot_links(workloads, "Hottest links, first seed", why));
    TRY(print_stragglers(workloads, "Stragglers, before any remedy", why));
    print_remedies(taken, "", training_remark(taken));
    return STATUS_OK;
}

status print_trouble_spots(const sample_summary *current, message *why)
{
    if (!is_sweep(&current->workloads))
        TRY(print_hot_links(&current->workloads, "Hottest links today", why));
    return print_stragglers(&current->workloads, "Stragglers today", why);
}

status print_comparison(const sample_summary *current, const limit_list *limits, const sample_summary *other,
                        const char *title, message *why)
{
    const workload_summaries none = {0}, *before = &current->workloads,
                             *after = other ? &other->workloads : &none;
    text_table table = {.left_columns = 1 | 1 << 3};
    for (int w = 0; !is_sweep(before) && w < before->count; w++) {
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, workload_title(before, w).text, "current", other ? title : "");
        add_metrics(&table, &before->items[w].measured, w < after->count ? &after->items[w].measured : NULL,
                    ITEM_AT(limits, w));
    }
    TRY(table_print(stdout, &table, why));
    TRY(print_all_members(before, after, title, why));
    print_sweep(before, ", with the current settings");
    print_sweep(after, cell_of(", with the %s settings", title).text);
    return STATUS_OK;
}

/* The first is what the others are measured by. */
static status print_field(const alternative_summaries *field, message *why)
{
    text_table table = {.left_columns = 1 | 1 << 5};
    TABLE_ADD(&table, "Alternative", "iteration", "change", "95% interval", "PFC pause");
    for (const alternative_summary *each = field->items; each < LIST_END(field); each++) {
        const metrics *measured = &each->taken.measured;
        const bool is_first = each == field->items;
        TABLE_ADD(&table, each->name, cell_from(measured, METRIC_ITERATION_TIME).text,
                  is_first ? "" : cell_percent(-each->gain.mean).text,
                  is_first ? "" : change_interval(each->gain).text,
                  cell_from(measured, METRIC_PAUSE_TIME).text,
                  fault_text(&each->taken, each->is_within_limits));
    }
    return table_print_apart(stdout, &table, why);
}

status print_alternatives(const alternative_summaries *alternatives, message *why)
{
    const sample_summary *current = &alternatives->items->taken;
    if (*weighting_remark(current))
        print_paragraph(stdout, "", weighting_remark(current));
    TRY(print_field(alternatives, why));
    TRY(print_stragglers(&current->workloads, "Stragglers today", why));
    for (const alternative_summary *each = alternatives->items; each < LIST_END(alternatives); each++)
        print_remedies(&each->taken, cell_of(" in %s", each->name).text, training_remark(&each->taken));
    return STATUS_OK;
}

void print_alternatives_as_csv(const alternative_summaries *alternatives)
{
    printf("name,gain,gain_low,gain_high,within_limits");
    for (int id = 0; id < METRIC_COUNT; id++)
        write_csv_text(stdout, ",", metric_table[id].name);
    for (const alternative_summary *each = alternatives->items; each < LIST_END(alternatives); each++) {
        write_csv_text(stdout, "\n", each->name);
        print_csv_number(stdout, each->gain.mean);
        print_csv_number(stdout, each->gain.low);
        print_csv_number(stdout, each->gain.high);
        printf(each->is_within_limits ? ",true" : ",false");
        for (int id = 0; id < METRIC_COUNT; id++)
            print_csv_number(stdout, each->taken.measured.of[id]);
    }
    putchar('\n');
}
