/* What a file is, what was understood of it, and what was not. */
#include "models/parsing/names.h"
#include "models/readers/catalog/catalog.h"
#include "tuner/cli/commands.h"
#include "tuner/cli/trying.h"
#include "tuner/samples/codec.h"
#include "tuner/text/layout.h"

#include <string.h>

static json_t *encode_notes(const warnings *noticed)
{
    json_t *notes = json_array();
    for (int i = 0; i < noticed->notes.count; i++)
        append_item(&notes, encode_text(noticed->notes.items[i].text));
    return notes;
}

static void print_warnings(const warnings *noticed)
{
    for (int i = 0; i < noticed->notes.count; i++) {
        printf("%s", i == 0 ? "\n" : "");
        print_paragraph(stdout, "- ", noticed->notes.items[i].text);
    }
}

/* ---- A scenario ---- */

static json_t *encode_scenario(const scenario *model)
{
    json_t *values = json_object();
    for (const ledger_entry *each = model->origins.entries.items; each < LIST_END(&model->origins.entries);
         each++)
        put_member(
            &values, each->key,
            json_pack("{so so}", "value", encode_text(each->value), "from", encode_text(each->origin)));
    const fabric *net = &model->net;
    int switch_count = 0;
    for (int n = 0; n < net->network.node_count; n++)
        switch_count += net->network.nodes[n].is_switch && net->network.nodes[n].exit_count > 0;
    return json_pack("{ss si si si sb so so so}", "kind", "scenario", "hosts", net->host_count, "switches",
                     switch_count, "links", net->network.port_count / 2, "calibrated", model->is_calibrated,
                     "settings", encode_settings(model, &model->current), "values", values, "notes",
                     encode_notes(&model->noticed));
}

static void add_values(text_table *table, const ledger *origins, bool are_derived)
{
    int count = 0;
    for (const ledger_entry *each = origins->entries.items; each < LIST_END(&origins->entries); each++) {
        if (scenario_is_derived(each->key) != are_derived)
            continue;
        if (count++ == 0) {
            TABLE_ADD(table, "");
            TABLE_ADD(table, are_derived ? "derived, and not a key" : "key", "value", "from");
        }
        TABLE_ADD(table, each->key, each->value, each->origin);
    }
}

static status show_scenario(const scenario *model, bool as_json, message *why)
{
    if (as_json)
        return print_json(stdout, encode_scenario(model), why);
    message heading;
    message_set(&heading, "%s is a scenario with %d hosts and %d links.", model->path, model->net.host_count,
                model->net.network.port_count / 2);
    print_paragraph(stdout, "", heading.text);
    text_table table = {.left_columns = UINT64_MAX};
    add_values(&table, &model->origins, false);
    add_values(&table, &model->origins, true);
    TRY(table_print(stdout, &table, why));
    print_warnings(&model->noticed);
    return STATUS_OK;
}

static status inspect_scenario(file_set *files, const arguments *given, message *why)
{
    scenario model;
    status code = scenario_load(files, given->operand, &model, why);
    if (code == STATUS_OK)
        code = show_scenario(&model, is_given(given, OPTION_JSON), why);
    scenario_release(&model);
    return code;
}

/* ---- Other files ---- */

/* A number of cells has a name of its own, so that nobody takes it for bytes. */
static setting_text name_of(const found_setting *setting)
{
    const setting_key key = setting_key_for_ports(setting->id, setting->tier, setting->speed_bps);
    setting_text name;
    text_format(name.text, sizeof name.text, "%s%s%s%s", setting_table[key.id].name,
                setting->is_in_cells ? "_cells" : "", *key.scope ? "@" : "", key.scope);
    return name;
}

static json_t *encode_fact(const fact *known)
{
    if (!known->series)
        return known->text ? encode_text(known->text) : encode_number(known->number);
    json_t *series = json_array();
    for (int i = 0; i < known->number; i++)
        append_item(&series, encode_number(known->series[i]));
    return series;
}

static json_t *encode_reading(const file_format *format, const reading *found)
{
    json_t *reply = json_pack("{ss}", "kind", format->name), *values = json_object();
    for (int i = 0; i < found->facts.count; i++)
        put_member(&reply, found->facts.items[i].name, encode_fact(&found->facts.items[i]));
    for (int i = 0; i < found->settings.count; i++)
        put_member(&values, name_of(&found->settings.items[i]).text,
                   encode_number(found->settings.items[i].value));
    if (format->role == ROLE_SETTINGS || found->settings.count > 0)
        put_member(&reply, "settings", values);
    else
        json_decref(values);
    put_member(&reply, "notes", encode_notes(&found->noticed));
    put_member(&reply, "obstacle", *found->obstacle.text ? encode_text(found->obstacle.text) : json_null());
    return reply;
}

static unit_text quantity_text(double number, unit_kind unit)
{
    return unit == UNIT_COUNT || unit == UNIT_NUMBER
               ? units_exact(number, unit)
               : units_rounded(unit == UNIT_TIME ? number / 1e6 : number, unit);
}

/* The name loses its unit, which the value has. */
static void add_fact(text_table *table, const fact *known)
{
    cell label = cell_of("%s", known->name);
    char *last = strrchr(label.text, '_');
    if (last && names_find(KEYS("_us", "_bps"), last) >= 0)
        *last = '\0';
    for (char *c = label.text; (c = strchr(c, '_')) != NULL;)
        *c = ' ';
    message value;
    message_set(&value, "%s",
                known->text     ? known->text
                : known->series ? ""
                                : quantity_text(known->number, known->unit).text);
    for (int i = 0; known->series && i < known->number; i++)
        message_append(&value, "%s%s", i > 0 ? ", " : "", quantity_text(known->series[i], known->unit).text);
    TABLE_ADD(table, label.text, value.text);
}

static status print_reading(const text_file *file, const file_format *format, const reading *found,
                            message *why)
{
    message line;
    message_set(&line, "%s is %s.", file->path, format->title);
    print_paragraph(stdout, "", line.text);
    text_table table = {.left_columns = UINT64_MAX};
    TABLE_ADD(&table, "");
    for (int i = 0; i < found->facts.count; i++)
        add_fact(&table, &found->facts.items[i]);
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        TABLE_ADD(&table, name_of(each).text,
                  each->is_in_cells ? units_exact(each->value, UNIT_COUNT).text
                                    : setting_value_text(each->id, each->value).text);
    TRY(table_print(stdout, &table, why));
    print_warnings(&found->noticed);
    if (*found->obstacle.text) {
        message_set(&line, "It cannot be used as it is: %s.", found->obstacle.text);
        putchar('\n');
        print_paragraph(stdout, "", line.text);
    }
    return STATUS_OK;
}

static status inspect_file(file_set *files, const arguments *given, message *why)
{
    text_file file;
    const file_format *format;
    TRY(files_read(files, NULL, given->operand, &file, why));
    TRY(format_require(&file, &format, why));
    if (format->role == ROLE_SCENARIO)
        return inspect_scenario(files, given, why);
    reading found = {.noticed.memory = &files->memory, .hints = options_hints(given)};
    TRY(format_read(format, &file, &found, why));
    return is_given(given, OPTION_JSON) ? print_json(stdout, encode_reading(format, &found), why)
                                        : print_reading(&file, format, &found, why);
}

static status inspect(const arguments *given, message *why)
{
    file_set files = {0};
    const status code = inspect_file(&files, given, why);
    files_release(&files);
    return code;
}

const command inspect_command = {
    .name = "inspect",
    .operand = "FILE",
    .summary = "say what a file is, and what was understood of it",
    .description =
        "Recognises topologies, workloads, model configurations, settings of switches and NICs, and nccl-tests\n"
        "output by their content. For a scenario it prints every effective value, and where it came from.",
    .options = TAKES(DIALECT) | TAKES(PORT) | TAKES(QUEUE) | TAKES(JSON),
    .run = inspect,
};
