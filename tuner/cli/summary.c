#include "tuner/cli/summary.h"

#include "models/parsing/names.h"
#include "tuner/result/remarks.h"
#include "tuner/result/stragglers.h"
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
static void add_metrics(text_table *table, const json_t *before, const json_t *after, const json_t *limits)
{
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        const double old_value = number_member(before, metric_table[id].name),
                     new_value = number_member(after, metric_table[id].name);
        cell remark = {""};
        if (id == METRIC_ITERATION_TIME && after)
            remark = cell_percent(new_value / old_value - 1);
        else if (!isnan(number_member(limits, metric_table[id].name)))
            remark = cell_of("limit %s", metric_cell(limits, id).text);
        if (is_worth_a_row(id, old_value, new_value))
            TABLE_ADD(table, metric_table[id].label, metric_cell(before, id).text,
                      after ? metric_cell(after, id).text : "", remark.text);
    }
}

static bool is_sweep(const json_t *workloads)
{
    return json_object_get(json_array_get(workloads, 0), "collective") != NULL;
}

/* In the columns of nccl-tests. */
static void print_sweep(const json_t *workloads, const char *title)
{
    const json_t *first = json_object_get(json_array_get(workloads, 0), "collective"), *workload;
    const char *name = text_member(first, "name");
    const double gpus = number_member(first, "gpus");
    double total_busbw = 0;
    size_t w;
    printf("\n# %s on %.0f GPUs%s\n", name, gpus, title);
    printf("#%11s  %12s  %8s  %6s  %6s  %9s  %7s  %7s\n", "size", "count", "type", "redop", "root", "time",
           "algbw", "busbw");
    printf("#%11s  %12s  %8s  %6s  %6s  %9s  %7s  %7s\n", "(B)", "(elements)", "", "", "", "(us)", "(GB/s)",
           "(GB/s)");
    json_array_foreach (workloads, w, workload) {
        const json_t *row = json_object_get(workload, "collective");
        const double bytes = number_member(row, "size_bytes");
        total_busbw += number_member(row, "busbw");
        printf("%12.0f  %12.0f  %8s  %6s  %6d  %9.1f  %7.2f  %7.2f\n", bytes,
               floor(bytes / sizeof(float) /
                     (names_find(KEYS("all-gather", "reduce-scatter", "all-to-all"), name) >= 0 ? gpus : 1)),
               "float", strstr(name, "reduce") ? "sum" : "none", -1,
               number_member(json_object_get(workload, "metrics"), metric_table[METRIC_ITERATION_TIME].name),
               number_member(row, "algbw"), number_member(row, "busbw"));
    }
    printf("# Avg bus bandwidth    : %.4g\n", total_busbw / (double)json_array_size(workloads));
}

static cell workload_title(const json_t *workloads, size_t index, const char *plain_title)
{
    const json_t *workload = json_array_get(workloads, index);
    cell title;
    if (json_array_size(workloads) > 1)
        title = cell_of("Workload %s (weight %.3g)", text_member(workload, "name"),
                        number_member(workload, "weight"));
    else
        title = cell_of("%s", plain_title);
    return title;
}

static status print_hot_links(const json_t *workloads, const char *title, message *why)
{
    text_table table = {.left_columns = 1};
    TABLE_ADD(&table, title, "busy", "mean queue", "peak queue", "paused");
    size_t w, l;
    const json_t *workload, *link;
    json_array_foreach (workloads, w, workload)
        json_array_foreach (json_object_get(workload, "hot_links"), l, link) {
            const bool is_named = json_array_size(workloads) > 1;
            message name;
            cell busy;
            message_set(&name, "%s%s%s", is_named ? text_member(workload, "name") : "", is_named ? ": " : "",
                        text_member(link, "link"));
            busy = cell_of("%.0f%%", 100 * number_member(link, "utilisation"));
            TABLE_ADD(&table, name.text, busy.text, metric_cell(link, METRIC_MEAN_QUEUE).text,
                      metric_cell(link, METRIC_PEAK_QUEUE).text, metric_cell(link, METRIC_PAUSE_TIME).text);
        }
    if (table.rows.count == 1)
        table.rows.count = 0;
    else
        putchar('\n');
    return table_print(&table, why);
}

static status print_stragglers(const json_t *workloads, const char *title, message *why)
{
    text_table table = {.left_columns = 3};
    size_t w, s;
    const json_t *workload, *straggler;
    json_array_foreach (workloads, w, workload)
        json_array_foreach (json_object_get(workload, "stragglers"), s, straggler) {
            const bool is_named = json_array_size(workloads) > 1;
            cell cells[3];
            cells[0] = cell_of("%s%sworker %.0f (server %.0f)", is_named ? text_member(workload, "name") : "",
                               is_named ? ": " : "", number_member(straggler, "worker"),
                               number_member(straggler, "server"));
            cells[1] = cell_of("%.2fx", number_member(straggler, "compute_ratio"));
            cells[2] = cell_of("%.2fx", number_member(straggler, "communication_ratio"));
            if (table.rows.count == 0) {
                TABLE_ADD(&table, "");
                TABLE_ADD(&table, title, "cause", "compute", "communication");
            }
            TABLE_ADD(&table, cells[0].text, text_member(straggler, "cause"), cells[1].text, cells[2].text);
        }
    return table_print(&table, why);
}

void print_remedies(const json_t *taken, const char *whose, const char *caveat)
{
    message text = remedies_remark(taken, whose);
    if (!*text.text)
        return;
    message_append(&text, " %s", caveat);
    print_paragraph("- ", text.text);
}

/* As comments, which scripts that read nccl-tests' table pass over. */
static status print_congestion(const json_t *workloads, message *why)
{
    text_table table = {.left_columns = 1 | 1 << 5};
    bool is_congested = false;
    size_t w;
    const json_t *workload;
    TABLE_ADD(&table, "#");
    TABLE_ADD(&table, "#", "bytes", "PFC pause", "peak queue", "mean queue", "at");
    json_array_foreach (workloads, w, workload) {
        const json_t *measured = json_object_get(workload, "metrics");
        is_congested |= number_member(measured, metric_table[METRIC_PEAK_OVER_KMIN].name) > 1 ||
                        number_member(measured, metric_table[METRIC_PAUSE_TIME].name) > 0;
        TABLE_ADD(
            &table, "#",
            units_exact(number_member(json_object_get(workload, "collective"), "size_bytes"), UNIT_BYTES)
                .text,
            metric_cell(measured, METRIC_PAUSE_TIME).text, metric_cell(measured, METRIC_PEAK_QUEUE).text,
            metric_cell(measured, METRIC_MEAN_QUEUE).text,
            text_member(json_array_get(json_object_get(workload, "hot_links"), 0), "link"));
    }
    TRY(table_print(&table, why));
    if (is_congested)
        puts("# The fabric is congested. 'rocetune explain' says why, and what would help.");
    return STATUS_OK;
}

static status print_sizes(const json_t *member, const char *title, message *why)
{
    text_table table = {.left_columns = 1};
    size_t k;
    const json_t *each;
    json_array_foreach (json_object_get(member, "by_size"), k, each) {
        const bool is_last = isnan(number_member(each, "up_to_bytes"));
        if (k == 0) {
            TABLE_ADD(&table, "");
            TABLE_ADD(&table, cell_of("Slowdown of %s's flows%s", text_member(member, "name"), title).text,
                      "flows", "median", "99th percentile");
        }
        TABLE_ADD(
            &table,
            cell_of("%s %s", is_last ? "over" : "up to",
                    units_exact(number_member(each, is_last ? "over_bytes" : "up_to_bytes"), UNIT_BYTES).text)
                .text,
            cell_of("%.0f", number_member(each, "flows")).text,
            cell_of("%.2f", number_member(each, "median_slowdown")).text,
            cell_of("%.2f", number_member(each, "p99_slowdown")).text);
    }
    return table_print(&table, why);
}

static void add_member(text_table *table, const json_t *member, const json_t *changed)
{
    const json_t *before = json_object_get(member, "metrics"), *after = json_object_get(changed, "metrics");
    const char *time_name = metric_table[METRIC_ITERATION_TIME].name;
    const cell remark =
        changed ? cell_percent(number_member(after, time_name) / number_member(before, time_name) - 1)
        : json_object_get(member, "slowdown") ? cell_of("%.3f", number_member(member, "slowdown"))
                                              : (cell){""};
    TABLE_ADD(table, text_member(member, "name"), cell_of("%.0f", number_member(member, "servers")).text,
              metric_cell(before, METRIC_PAUSE_TIME).text, metric_cell(before, METRIC_ITERATION_TIME).text,
              changed ? metric_cell(after, METRIC_ITERATION_TIME).text : "", remark.text);
}

/* Of jobs together. `changed` is the same workloads under other settings, or NULL. */
static status print_members(const json_t *workloads, const json_t *changed, const char *title, message *why)
{
    size_t w, m;
    const json_t *workload, *member;
    json_array_foreach (workloads, w, workload) {
        const json_t *members = json_object_get(workload, "jobs"),
                     *others = json_object_get(json_array_get(changed, w), "jobs");
        text_table table = {.left_columns = 1};
        if (json_array_size(members) > 1) {
            TABLE_ADD(&table, "");
            TABLE_ADD(&table, "Job", "servers", "PFC pause on its links", "time", others ? title : "",
                      json_object_get(json_array_get(members, 0), "slowdown") ? "over its time alone" : "");
            json_array_foreach (members, m, member)
                add_member(&table, member, json_array_get(others, m));
        }
        TRY(table_print(&table, why));
        json_array_foreach (members, m, member) {
            TRY(print_sizes(member, others ? ", current" : "", why));
            TRY(print_sizes(json_array_get(others, m), cell_of(", %s", title).text, why));
        }
    }
    return STATUS_OK;
}

status print_sample(const json_t *taken, message *why)
{
    const json_t *workloads = json_object_get(taken, "workloads");
    if (is_sweep(workloads)) {
        print_sweep(workloads, "");
        return print_congestion(workloads, why);
    }
    text_table table = {.left_columns = 1};
    for (size_t w = 0; w < json_array_size(workloads); w++) {
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, workload_title(workloads, w, "Per iteration").text);
        add_metrics(&table, json_object_get(json_array_get(workloads, w), "metrics"), NULL, NULL);
    }
    TRY(table_print(&table, why));
    TRY(print_members(workloads, NULL, "", why));
    TRY(print_hot_links(workloads, "Hottest links, first seed", why));
    TRY(print_stragglers(workloads, "Stragglers, before any remedy", why));
    print_remedies(taken, "", training_remark(taken));
    return STATUS_OK;
}

status print_trouble_spots(const json_t *current, message *why)
{
    const json_t *workloads = json_object_get(current, "workloads");
    if (!is_sweep(workloads))
        TRY(print_hot_links(workloads, "Hottest links today", why));
    return print_stragglers(workloads, "Stragglers today", why);
}

status print_comparison(const json_t *result, const json_t *other, const char *title, message *why)
{
    const json_t *current = json_object_get(result, "current"),
                 *before = json_object_get(current, "workloads");
    const json_t *after = json_object_get(other, "workloads");
    text_table table = {.left_columns = 1 | 1 << 3};
    for (size_t w = 0; !is_sweep(before) && w < json_array_size(before); w++) {
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, workload_title(before, w, "Per iteration").text, "current", other ? title : "");
        add_metrics(&table, json_object_get(json_array_get(before, w), "metrics"),
                    json_object_get(json_array_get(after, w), "metrics"),
                    json_array_get(json_object_get(result, "limits"), w));
    }
    TRY(table_print(&table, why));
    TRY(print_members(before, after, title, why));
    if (is_sweep(before))
        print_sweep(before, ", with the current settings");
    if (is_sweep(after))
        print_sweep(after, cell_of(", with the %s settings", title).text);
    return STATUS_OK;
}

/* The first is what the others are measured by. */
static status print_field(const json_t *field, message *why)
{
    text_table table = {.left_columns = 1 | 1 << 5};
    TABLE_ADD(&table, "");
    TABLE_ADD(&table, "Alternative", "iteration", "change", "95% interval", "PFC pause");
    size_t i;
    const json_t *each;
    json_array_foreach (field, i, each) {
        const json_t *measured = json_object_get(each, "metrics"), *gain = json_object_get(each, "gain");
        const char *remark = json_object_get(each, "stall")                         ? "stalls"
                             : json_is_true(json_object_get(each, "within_limits")) ? ""
                                                                                    : "breaks a limit";
        const cell range = i > 0 ? change_interval(gain) : (cell){""};
        TABLE_ADD(&table, text_member(each, "name"), metric_cell(measured, METRIC_ITERATION_TIME).text,
                  i == 0 ? "" : cell_percent(-number_member(gain, "mean")).text, range.text,
                  metric_cell(measured, METRIC_PAUSE_TIME).text, remark);
    }
    return table_print(&table, why);
}

status print_alternatives(const json_t *alternatives, message *why)
{
    const char *weighting = weighting_remark(json_array_get(alternatives, 0));
    if (*weighting)
        print_paragraph("", weighting);
    TRY(print_field(alternatives, why));
    TRY(print_stragglers(json_object_get(json_array_get(alternatives, 0), "workloads"), "Stragglers today",
                         why));
    size_t i;
    const json_t *each;
    json_array_foreach (alternatives, i, each) {
        const cell whose = cell_of(" in %s", text_member(each, "name"));
        print_remedies(each, whose.text, training_remark(each));
    }
    return STATUS_OK;
}

void print_alternatives_as_csv(const json_t *alternatives)
{
    printf("name,gain,gain_low,gain_high,within_limits");
    for (int id = 0; id < METRIC_COUNT; id++)
        write_csv_text(stdout, ",", metric_table[id].name);
    size_t i;
    const json_t *each;
    json_array_foreach (alternatives, i, each) {
        write_csv_text(stdout, "\n", text_member(each, "name"));
        for (const char *const *end = KEYS("mean", "low", "high"); *end; end++)
            print_csv_number(number_member(json_object_get(each, "gain"), *end));
        printf(json_is_true(json_object_get(each, "within_limits")) ? ",true" : ",false");
        for (int id = 0; id < METRIC_COUNT; id++)
            print_csv_number(number_member(json_object_get(each, "metrics"), metric_table[id].name));
    }
    putchar('\n');
}
