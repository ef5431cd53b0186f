#include "models/readers/device_settings/switch_table.h"

#include "models/fabric/fabric.h"
#include "models/parsing/names.h"
#include "models/parsing/table.h"
#include "models/readers/device_settings/port_survey.h"

#include <string.h>

enum { SWITCH, TIER, SPEED, PROFILE, KMIN, KMAX, PMAX };
static const char *const columns[] = {"switch", "tier", "speed", "profile", "kmin", "kmax", "pmax", NULL};

static bool recognises(const text_file *file)
{
    return table_recognises(file, KEYS("switch", "kmin")) || table_recognises(file, KEYS("tier", "kmin"));
}

static status read_threshold(const table_reader *table, int column, bool *is_in_cells, double *value,
                             message *why)
{
    *is_in_cells = setting_parse_cells(table_cell(table, column), value);
    return *is_in_cells ? STATUS_OK : table_quantity(table, column, UNIT_BYTES, 0, 1e12, value, why);
}

static status read_row(const table_reader *table, port_marking *own, message *why)
{
    const char *profile = table_cell(table, PROFILE);
    bool is_kmax_in_cells;
    *own = (port_marking){.profile = *profile ? profile : NULL,
                          .tier = -1,
                          .marking.pmax = 1,
                          .marks = strcasecmp(table_cell(table, KMIN), "off") != 0};
    text_format(own->port.text, sizeof own->port.text, "%s", table_cell(table, SWITCH));
    if (*table_cell(table, TIER))
        TRY(table_blame(names_choose(switch_tier_names, table_cell(table, TIER), "tier", &own->tier, why),
                        table, TIER, why));
    own->tier++;
    if (*table_cell(table, SPEED))
        TRY(table_quantity(table, SPEED, UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &own->speed_bps, why));
    if (!own->marks)
        return STATUS_OK;
    TRY(read_threshold(table, KMIN, &own->is_in_cells, &own->marking.kmin_bytes, why));
    TRY(read_threshold(table, KMAX, &is_kmax_in_cells, &own->marking.kmax_bytes, why));
    if (own->is_in_cells != is_kmax_in_cells)
        return table_blame(BAD_INPUT(why, "expected both thresholds in cells, or neither"), table, KMAX, why);
    return *table_cell(table, PMAX)
               ? table_quantity(table, PMAX, UNIT_FRACTION, 0, 1, &own->marking.pmax, why)
               : STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    port_survey all = survey_open(found);
    table_reader table;
    int row_count = 0;
    TRY(table_open(&table, file, columns, found->noticed.memory, &found->noticed, why));
    TRY(table_require(&table, KMAX, why));
    for (bool has_row;; row_count++) {
        port_marking own;
        TRY(table_next_row(&table, &has_row, why));
        if (!has_row)
            break;
        TRY(read_row(&table, &own, why));
        if (survey_wants(&all, own.port.text))
            TRY(at_line(survey_add(&all, own, why), file->path, table.line, why));
    }
    reading_number(found, "rows", UNIT_COUNT, row_count);
    return survey_close(&all, file->path, why);
}

const file_format switch_table_format = {"switch-table", "a table of switches' thresholds", ROLE_SETTINGS,
                                         recognises, describe};
