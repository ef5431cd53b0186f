#include "tuner/cli/measuring.h"

#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/measuring/account.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const double LONGEST_TIMEOUT_S = 7 * 86400;

static void say_run(const experiment *trial, const char *arm_name)
{
    const double time_s = trial->runs.items[trial->runs.count - 1].time_s;
    terminal_say("run %d, %s: %s", trial->runs.count, arm_name,
                 isnan(time_s) ? "failed" : units_rounded(time_s, UNIT_TIME).text);
}

status chosen_experiment(const arguments *given, inventory *listed, experiment *trial, message *why)
{
    *trial = (experiment){.site = {.listed = listed,
                                   .thread_count = (int)given->number[OPTION_PARALLEL],
                                   .overrides_warnings = is_given(given, OPTION_OVERRIDE_WARNINGS),
                                   .accepts_drift = is_given(given, OPTION_ACCEPT_DRIFT)},
                          .command = given->text[OPTION_RUN],
                          .workload = given->text[OPTION_WORKLOAD],
                          .cancel = terminal_interrupted(),
                          .is_applying = is_given(given, OPTION_APPLY),
                          .on_start = terminal_be_patient,
                          .on_run = is_given(given, OPTION_JSON) && !isatty(STDERR_FILENO) ? NULL : say_run};
    TRY(chosen_inventory(given, listed, why));
    if (!trial->command)
        return BAD_INPUT(why, "expected --run COMMAND, the benchmark");
    return options_quantity(given, OPTION_TIMEOUT, UNIT_TIME, (interval){0.01, LONGEST_TIMEOUT_S},
                            &trial->timeout_s, why);
}

status experiment_ended(const experiment *trial, status ending, const char *way_on, message *why)
{
    terminal_warn(&trial->noticed);
    for (int i = 0; i < trial->site.problems.notes.count; i++)
        terminal_say("%s", trial->site.problems.notes.items[i].text);
    for (int i = 0; i < trial->site.unsettled.notes.count; i++)
        terminal_say("%s", trial->site.unsettled.notes.items[i].text);
    if (ending != STATUS_OK && trial->runs.count > 0)
        message_append(why, "; %d measurement%s kept, and %s goes on from there", trial->runs.count,
                       trial->runs.count == 1 ? " is" : "s are", way_on);
    return ending;
}

static void add_row(void *table, const char *const *cells)
{
    table_add_cells(table, cells);
}

static void print_variables(const json_t *result)
{
    const json_t *arm, *variable;
    size_t a, i;
    json_array_foreach (json_object_get(result, "arms"), a, arm)
        json_array_foreach (json_object_get(arm, "variables"), i, variable) {
            const char *text = json_is_string(variable) ? json_string_value(variable) : "";
            message line;
            message_set(&line, "Under '%s' the benchmark gets %s%s.", text_member(arm, "name"),
                        strchr(text, '=') ? "" : "no ", text);
            print_paragraph("- ", line.text);
        }
}

status print_experiment(const json_t *result, message *why)
{
    static const result_table tables[] = {table_of_differences, table_of_arms, table_of_measurements};
    const bool is_plan = !json_is_true(json_object_get(result, "applied"));
    print_paragraph("", experiment_sentences(result).text);
    for (int t = 0; t < COUNT_OF(tables); t++) {
        text_table table = {.left_columns = tables[t] == table_of_measurements ? 1 << 1 : 1};
        tables[t](result, add_row, &table);
        if (table.rows.count > 0)
            putchar('\n');
        TRY(table_print(&table, why));
    }
    putchar('\n');
    print_variables(result);
    if (is_plan && number_member(result, "rounds") != 0)
        print_paragraph(
            "- ", "Nothing was run or changed. Add --apply to measure; the fleet ends as it was found.");
    if (strcmp(text_member(result, "verdict"), "change") == 0)
        print_paragraph(
            "- ", "The best of several tends to flatter, so prove it with 'rocetune verify --measured'. "
                  "'push' and 'export' take --measured too.");
    return STATUS_OK;
}
