#include "tuner/cli/commands.h"

#include "tuner/cli/stored.h"
#include "tuner/samples/codec.h"
#include "tuner/study/history.h"
#include "tuner/text/layout.h"

#include <math.h>
#include <string.h>

static status list_as_json(const stored_trials *list, message *why)
{
    putchar('[');
    for (int i = 0; i < list->records.count; i++) {
        trial_row row;
        TRY(history_row(list, i, &row, why));
        json_t *item =
            json_pack("{si ss so so so sb}", "number", row.number, "state", row.state, "settings",
                      encode_settings(list->model, &row.values), "metrics", encode_metrics(&row.measured),
                      "gain", encode_number(row.gain), "within_limits", row.is_within_limits);
        TRY(print_json_line(stdout, item, i > 0 ? ",\n" : "\n", why));
    }
    puts("\n]");
    return STATUS_OK;
}

static void print_csv_setting(const setting_entry *entry)
{
    if (setting_table[entry->key.id].words)
        write_csv_text(stdout, ",", setting_value_text(entry->key.id, entry->value).text);
    else
        print_csv_number(stdout, entry->value);
}

static status list_as_csv(const stored_trials *list, message *why)
{
    const settings *current = &list->model->current;
    printf("number,state");
    for (int e = 0; e < current->count; e++)
        if (scenario_shows_setting(list->model, current, e))
            write_csv_text(stdout, ",", setting_key_text(&current->entries[e].key).text);
    for (int id = 0; id < METRIC_COUNT; id++)
        write_csv_text(stdout, ",", metric_table[id].name);
    puts(",gain,within_limits");
    for (int i = 0; i < list->records.count; i++) {
        trial_row row;
        TRY(history_row(list, i, &row, why));
        printf("%d,%s", row.number, row.state);
        for (int e = 0; e < current->count; e++)
            if (scenario_shows_setting(list->model, current, e))
                print_csv_setting(&row.values.entries[e]);
        for (int id = 0; id < METRIC_COUNT; id++)
            print_csv_number(stdout, row.measured.of[id]);
        print_csv_number(stdout, row.gain);
        puts(row.is_within_limits ? ",true" : ",false");
    }
    return STATUS_OK;
}

enum { LEADING_COLUMNS = 5 };

/* The heading if `row` is NULL. Only the varied settings have columns. */
static void add_table_row(text_table *table, const scenario *model, const trial_row *row)
{
    setting_text texts[LEADING_COLUMNS + MAX_VARIED] = {
        {"trial"}, {"state"}, {"iteration"}, {"change"}, {"PFC pause"}};
    const char *cells[COUNT_OF(texts) + 1] = {0};
    const size_t size = sizeof texts[0].text;
    if (row) {
        memset(texts, 0, sizeof texts);
        text_format(texts[0].text, size, "%d", row->number);
        text_format(texts[1].text, size, "%s",
                    isnan(row->gain) || row->is_within_limits ? row->state : "over limit");
    }
    if (row && !isnan(row->gain)) {
        text_format(texts[2].text, size, "%s",
                    metric_text(METRIC_ITERATION_TIME, row->measured.of[METRIC_ITERATION_TIME]).text);
        text_format(texts[3].text, size, "%+.2f%%", 0 - 100 * row->gain);
        text_format(texts[4].text, size, "%s",
                    metric_text(METRIC_PAUSE_TIME, row->measured.of[METRIC_PAUSE_TIME]).text);
    }
    for (int d = 0; d < model->tuning.varied_count; d++) {
        const int entry = model->tuning.varied[d].entry;
        const setting_key *key = &model->current.entries[entry].key;
        texts[LEADING_COLUMNS + d] =
            row ? setting_value_text(key->id, row->values.entries[entry].value) : setting_key_text(key);
    }
    for (int c = 0; c < LEADING_COLUMNS + model->tuning.varied_count; c++)
        cells[c] = texts[c].text;
    table_add_cells(table, cells);
}

static status list_as_table(const stored_trials *list, message *why)
{
    text_table table = {.left_columns = 1 << 1};
    add_table_row(&table, list->model, NULL);
    for (int i = 0; i < list->records.count; i++) {
        trial_row row;
        const status code = history_row(list, i, &row, why);
        if (code != STATUS_OK) {
            arena_release(&table.memory);
            return code;
        }
        add_table_row(&table, list->model, &row);
    }
    return table_print(stdout, &table, why);
}

static status list_trials(study *subject, const arguments *given, message *why)
{
    stored_trials list;
    TRY(history_read(subject, 0, MAX_TRIALS, &list, why));
    if (is_given(given, OPTION_JSON))
        return list_as_json(&list, why);
    return is_given(given, OPTION_CSV) ? list_as_csv(&list, why) : list_as_table(&list, why);
}

static status trials(const arguments *given, message *why)
{
    return with_study(given, DB_READ, list_trials, why);
}

const command trials_command = {
    .name = "trials",
    .summary = "list a study's trials",
    .description =
        "Lists a study's trials, with their results on the fluid engine. Trial 0 is the current settings.\n"
        "It does not disturb a run.",
    .options = TAKES(DB) | TAKES(STUDY) | TAKES(JSON) | TAKES(CSV),
    .run = trials,
};
