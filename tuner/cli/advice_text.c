#include "tuner/cli/advice_text.h"

#include "tuner/cli/summary.h"
#include "tuner/explain/causes.h"
#include "tuner/result/remarks.h"
#include "tuner/result/stragglers.h"
#include "tuner/result/tables.h"
#include "tuner/samples/codec.h"

#include <stdio.h>
#include <string.h>

static void add_row(void *table, const char *const *cells)
{
    table_add_cells(table, cells);
}

static status print_table(const json_t *result, result_table fill, uint64_t left_columns, message *why)
{
    text_table table = {.left_columns = left_columns};
    fill(result, add_row, &table);
    if (table.rows.count > 0)
        putchar('\n');
    return table_print(&table, why);
}

static void add_changes(text_table *table, const json_t *before, const json_t *after)
{
    size_t i;
    const json_t *name;
    setting_change change;
    json_array_foreach (json_object_get(after, "changed"), i, name)
        if (decode_change(name, before, after, &change))
            TABLE_ADD(table, cell_of("  %s", change.name).text, change.before.text, change.after.text);
}

static status print_steps(const json_t *result, message *why)
{
    text_table table = {.left_columns = 1};
    const json_t *before = json_object_get(result, "current"), *each;
    size_t k;
    json_array_foreach (json_object_get(result, "steps"), k, each) {
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, step_title(result, k).text, "from", "to");
        add_changes(&table, before, each);
        before = each;
    }
    TRY(table_print(&table, why));
    return print_table(result, table_of_steps, 1, why);
}

static void print_causes(const json_t *causes)
{
    const json_t *each;
    size_t i;
    json_array_foreach (causes, i, each) {
        if (i == 0)
            puts("\nWhy it is slow today ('rocetune explain' tries remedies)");
        print_paragraph("  ", cause_line(each).text);
    }
}

static void print_verdict(const json_t *result)
{
    const json_t *best = json_object_get(result, "best_trial");
    message text;
    message_set(&text, "Study %.0f of %s: %.0f trial%s by %s. %s", number_member(result, "study"),
                text_member(result, "scenario"), number_member(result, "trials"),
                number_member(result, "trials") == 1 ? "" : "s", text_member(result, "search"),
                calibration_remark(result));
    print_paragraph("", text.text);
    putchar('\n');
    message_set(&text, "%s", text_member(result, "reason"));
    if (json_is_true(json_object_get(result, "finished")))
        message_prepend(&text, "Verdict: %s. ", text_member(result, "verdict"));
    message_append(&text, " %s %s %s", confirmation_remark(result).text, unstaged_remark(result),
                   weighting_remark(json_object_get(result, "current")));
    if (best)
        message_append(&text, " So far the best is trial %.0f, which is %.2f%% faster on the fluid engine.",
                       number_member(best, "trial"), 100 * number_member(best, "fluid_gain"));
    print_paragraph("", text.text);
}

status print_result(const json_t *result, message *why)
{
    const bool is_change = strcmp(text_member(result, "verdict"), "change") == 0;
    print_verdict(result);
    if (!json_is_true(json_object_get(result, "finished")))
        return STATUS_OK;
    TRY(print_steps(result, why));
    print_causes(json_object_get(result, "causes"));
    TRY(print_comparison(result, is_change ? json_object_get(result, "recommended") : NULL, "recommended",
                         why));
    if (is_change)
        TRY(print_table(result, table_of_guards, 1, why));
    TRY(print_table(result, table_of_baselines, 1 | 1 << 2, why));
    TRY(print_trouble_spots(json_object_get(result, "current"), why));
    print_remedies(json_object_get(result, "recommended"), " in the advice", ""); /* a note has the caveat */
    print_notes(json_object_get(result, "notes"));
    if (is_change)
        print_paragraph(
            "- ", "'rocetune report --html FILE' writes a change request, with the commands for each step.");
    return STATUS_OK;
}

status print_choice(const json_t *result, message *why)
{
    message text;
    text_table table = {.left_columns = 1};
    message_set(&text, "%s %s", text_member(result, "reason"), confirmation_remark(result).text);
    print_paragraph("", text.text);
    TABLE_ADD(&table, "");
    TABLE_ADD(&table, "Settings to change", "from", "to");
    add_changes(&table, json_object_get(result, "current"), result);
    TRY(table_print(&table, why));
    TRY(print_comparison(result, result, "chosen", why));
    print_remedies(result, "", training_remark(result));
    print_notes(json_object_get(result, "notes"));
    return STATUS_OK;
}
