#include "tuner/cli/advice_text.h"

#include "tuner/cli/summary.h"
#include "tuner/result/account.h"
#include "tuner/result/remarks.h"
#include "tuner/result/tables.h"

#include <stdio.h>
#include <string.h>

static status print_table(const study_result *result, result_table fill, uint64_t left_columns, message *why)
{
    text_table table = {.left_columns = left_columns};
    fill(result, table_sink(&table));
    return table_print_apart(stdout, &table, why);
}

static void add_changes(text_table *table, const text_list *names, const sample_summary *before,
                        const sample_summary *after)
{
    setting_change change;
    for (int i = 0; i < names->count; i++)
        if (setting_list_change(names->items[i], &before->values, &after->values, &change))
            TABLE_ADD(table, cell_of("  %s", names->items[i]).text, change.before.text, change.after.text);
}

static status print_steps(const study_result *result, message *why)
{
    text_table table = {.left_columns = 1};
    for (int k = 0; k < result->steps.count; k++) {
        const step_summary *each = &result->steps.items[k];
        TABLE_ADD(&table, "");
        TABLE_ADD(&table, step_title(result, k).text, "from", "to");
        add_changes(&table, &each->changed, before_step(result, k), &each->after);
    }
    TRY(table_print(stdout, &table, why));
    return print_table(result, table_of_steps, 1, why);
}

static void print_causes(const cause_summaries *causes)
{
    if (causes->count > 0)
        puts("\nWhy it is slow today ('rocetune explain' tries remedies)");
    for (const cause_summary *each = causes->items; each < LIST_END(causes); each++)
        print_paragraph(stdout, "  ", cause_line(each).text);
}

static void print_verdict(const study_result *result)
{
    const result_heading *heading = &result->heading;
    message text;
    message_set(&text, "Study %lld of %s: %d trial%s by %s. %s", (long long)heading->study, heading->scenario,
                heading->trial_count, heading->trial_count == 1 ? "" : "s", heading->search,
                calibration_remark(result));
    print_paragraph(stdout, "", text.text);
    putchar('\n');
    message_set(&text, "%s", result->reason);
    if (heading->is_finished)
        message_prepend(&text, "Verdict: %s. ", verdict_form.words[result->is_change]);
    message_append(&text, " %s %s %s", confirmation_remark(&result->confirmation).text,
                   unstaged_remark(result), weighting_remark(&result->current));
    if (result->best_so_far)
        message_append(&text, " So far the best is trial %d, which is %.2f%% faster on the fluid engine.",
                       result->best_so_far->number, 100 * result->best_so_far->fluid_gain);
    print_paragraph(stdout, "", text.text);
}

status print_result(const study_result *result, message *why)
{
    print_verdict(result);
    if (!result->heading.is_finished)
        return STATUS_OK;
    TRY(print_steps(result, why));
    print_causes(&result->causes);
    TRY(print_comparison(&result->current, &result->limits, result->is_change ? &result->recommended : NULL,
                         "recommended", why));
    if (result->is_change)
        TRY(print_table(result, table_of_guards, 1, why));
    TRY(print_table(result, table_of_baselines, 1 | 1 << 2, why));
    TRY(print_trouble_spots(&result->current, why));
    print_remedies(&result->recommended, " in the advice", ""); /* a note has the caveat */
    print_notes(&result->notes);
    if (result->is_change)
        print_paragraph(
            stdout, "- ",
            "'rocetune report --html FILE' writes a change request, with the commands for each step.");
    return STATUS_OK;
}

status print_choice(const choice_result *result, message *why)
{
    message text;
    text_table table = {.left_columns = 1};
    message_set(&text, "%s %s", result->reason, confirmation_remark(&result->confirmation).text);
    print_paragraph(stdout, "", text.text);
    TABLE_ADD(&table, "Settings to change", "from", "to");
    add_changes(&table, &result->changed, &result->current, &result->chosen);
    TRY(table_print_apart(stdout, &table, why));
    TRY(print_comparison(&result->current, &result->limits, &result->chosen, "chosen", why));
    print_remedies(&result->chosen, "", training_remark(&result->chosen));
    print_notes(&result->notes);
    return STATUS_OK;
}

static void print_variables(const arm_summary *arm)
{
    for (int i = 0; i < arm->variables.count; i++) {
        const char *text = arm->variables.items[i];
        message line;
        message_set(&line, "Under '%s' the benchmark gets %s%s.", arm->name, strchr(text, '=') ? "" : "no ",
                    text);
        print_paragraph(stdout, "- ", line.text);
    }
}

status print_experiment(const experiment_result *result, message *why)
{
    static const experiment_table tables[] = {table_of_differences, table_of_arms, table_of_measurements};
    print_paragraph(stdout, "", experiment_sentences(result).text);
    for (int t = 0; t < COUNT_OF(tables); t++) {
        text_table table = {.left_columns = tables[t] == table_of_measurements ? 1 << 1 : 1};
        tables[t](result, table_sink(&table));
        TRY(table_print_apart(stdout, &table, why));
    }
    putchar('\n');
    for (const arm_summary *arm = result->arms.items; arm < LIST_END(&result->arms); arm++)
        print_variables(arm);
    if (!result->is_applied && (result->is_search || result->round_count > 0))
        print_paragraph(
            stdout, "- ",
            "Nothing was run or changed. Add --apply to measure; the fleet ends as it was found.");
    if (result->is_change)
        print_paragraph(
            stdout, "- ",
            "The best of several tends to flatter, so prove it with 'rocetune verify --measured'. "
            "'push' and 'export' take --measured too.");
    return STATUS_OK;
}
