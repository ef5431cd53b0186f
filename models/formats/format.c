#include "models/formats/format.h"

#include "models/formats/perftest.h"
#include "models/readers/json_file.h"
#include "models/readers/names.h"

#include <math.h>
#include <string.h>

const char *const dialect_names[] = {"simai", "astra-sim", "hpcc", "ns3-rdma", "conweave", NULL};

/* ---- Kinds that have no reader here ---- */

static bool is_scenario(const text_file *file)
{
    return text_has_line_starting(file, "fabric:") || text_has_line_starting(file, "workload:") ||
           text_has_line_starting(file, "workloads:") ||
           (json_file_recognises(file) && text_has_near_start(file, KEYS("\"fabric\"")));
}

static bool is_inventory(const text_file *file)
{
    return text_has_line_starting(file, "switches:");
}

static bool is_calibration(const text_file *file)
{
    return text_has_line_starting(file, "calibration:");
}

static bool is_aicb_list(const text_file *file)
{
    return text_has_near_start(file, KEYS("comm_type,comm_group", "comm_type;comm_group"));
}

static bool is_efficiency_table(const text_file *file)
{
    return strncasecmp(file->text, "Size", 4) == 0 && text_has_near_start(file, KEYS("Node"));
}

static const file_format others[] = {
    {"scenario", "a scenario", ROLE_SCENARIO, is_scenario, NULL},
    {"inventory", "an inventory of switches; 'rocetune push' checks it", ROLE_NONE, is_inventory, NULL},
    {"calibration", "a calibration; a scenario names it as 'calibration: FILE'", ROLE_NONE, is_calibration,
     NULL},
    {"aicb-csv", "an AICB operation list, without timings", ROLE_NONE, is_aicb_list, NULL},
    {"simai-ratios", "a SimAI efficiency table", ROLE_NONE, is_efficiency_table, NULL},
};

static const file_format timeline_format = {
    .name = "timeline", "a timeline that rocetune wrote; ui.perfetto.dev shows it", ROLE_NONE};

/* ---- Telling kinds apart ---- */

const file_format *format_of(const text_file *file)
{
    static const file_format *const formats[] = {&profiler_trace_format,
                                                 &hf_config_format,
                                                 &chakra_format,
                                                 &lldp_format,
                                                 &dot_format,
                                                 &containerlab_format,
                                                 &nvue_config_format,
                                                 &eos_config_format,
                                                 &switch_table_format,
                                                 &sonic_config_format,
                                                 &simai_topology_format,
                                                 &ns3_topology_format,
                                                 &text_workload_format,
                                                 &ns3_flows_format,
                                                 &pipedream_format,
                                                 &megatron_arguments_format,
                                                 &nccl_log_format,
                                                 &perftest_format,
                                                 &nccl_settings_format,
                                                 &ns3_settings_format,
                                                 &nic_dump_format,
                                                 &counters_format,
                                                 &flow_table_format,
                                                 &layer_table_format,
                                                 &condition_trace_format,
                                                 &slurm_format,
                                                 &flow_sizes_format};
    if (strncmp(file->text, TIMELINE_MARK, strlen(TIMELINE_MARK)) == 0)
        return &timeline_format; /* first, since it would pass for PyTorch's */
    if (!json_file_recognises(file) && is_scenario(file))
        return &others[0]; /* first, since its settings would pass for a NIC's */
    for (int i = 0; i < COUNT_OF(formats) && !is_aicb_list(file); i++) /* its src and dst are no flows */
        if (formats[i]->recognises(file))
            return formats[i];
    for (int i = 0; i < COUNT_OF(others); i++)
        if (others[i].recognises(file))
            return &others[i];
    return NULL;
}

status format_require(const text_file *file, const file_format **format, message *why)
{
    *format = format_of(file);
    if (!*format)
        return BAD_INPUT(
            why,
            "%s is %s; expected a scenario, a topology, a workload, a model's config.json, Megatron's arguments, settings of switches, NICs or NCCL, counters, or the output of nccl-tests or perftest",
            file->path, file->text[strspn(file->text, " \t\n")] ? "of no kind that rocetune knows" : "empty");
    return (*format)->role != ROLE_NONE ? STATUS_OK
                                        : BAD_INPUT(why, "%s is of a kind that is not supported here: %s",
                                                    file->path, (*format)->title);
}

status format_for(const text_file *file, unsigned roles, const file_format *fallback,
                  const file_format **format, message *why)
{
    static const char *const homes[] = {
        [ROLE_FABRIC] = "fabric.file",         [ROLE_FLOWS] = "workload.flows",
        [ROLE_LAYERS] = "workload.profile",    [ROLE_SCRIPT] = "workload.profile",
        [ROLE_MODEL] = "workload.model",       [ROLE_SETTINGS] = "settings.from",
        [ROLE_LOG] = "'rocetune calibrate'",   [ROLE_CONDITIONS] = "'rocetune adapt replay'",
        [ROLE_SCENARIO] = "'rocetune tune'",   [ROLE_LAUNCH] = "'rocetune init'",
        [ROLE_NCCL] = "workload.nccl",         [ROLE_SIZES] = "workload.background",
        [ROLE_ALLOCATION] = "a job's servers", [ROLE_COUNTERS] = "'rocetune diagnose'"};
    *format = fallback;
    if (fallback && (fallback->recognises(file) || !format_of(file)))
        return STATUS_OK;
    TRY(format_require(file, format, why));
    return roles & ROLE_BIT((*format)->role) ? STATUS_OK
                                             : BAD_INPUT(why, "%s is %s, which is for %s", file->path,
                                                         (*format)->title, homes[(*format)->role]);
}

status format_read(const file_format *format, const text_file *file, reading *found, message *why)
{
    const status code = format->describe(file, found, why);
    return found->noticed.memory->exhausted ? OUT_OF_MEMORY(why) : code;
}

/* ---- For readers ---- */

void reading_number(reading *found, const char *name, unit_kind unit, double number)
{
    (void)LIST_PUSH(found->noticed.memory, &found->facts,
                    (fact){.name = name, .unit = unit, .number = number});
}

void reading_series(reading *found, const char *name, unit_kind unit, const double *series, int count)
{
    if (series)
        (void)LIST_PUSH(found->noticed.memory, &found->facts,
                        (fact){.name = name, .unit = unit, .number = count, .series = series});
}

void reading_text(reading *found, const char *name, const char *format, ...)
{
    message written;
    va_list values;
    va_start(values, format);
    text_format_list(written.text, sizeof written.text, format, values);
    va_end(values);
    const char *text = arena_copy_text(found->noticed.memory, written.text, strlen(written.text));
    (void)LIST_PUSH(found->noticed.memory, &found->facts, (fact){.name = name, .text = text});
}

void reading_rates(reading *found, double *speeds_bps, int count)
{
    message text = {""};
    sort_numbers(speeds_bps, count);
    for (int i = 0, first = 0; i < count; i++)
        if (i + 1 == count || speeds_bps[i + 1] != speeds_bps[i]) {
            message_append(&text, "%s%d x %s", first > 0 ? ", " : "", i + 1 - first,
                           units_exact(speeds_bps[i], UNIT_RATE).text);
            first = i + 1;
        }
    reading_text(found, "rates", "%s", text.text);
}

status reading_setting(reading *found, const char *path, found_setting added, message *why)
{
    const setting_info *info = &setting_table[added.id];
    if (added.value < info->simulated.low || added.value > info->simulated.high)
        return BAD_LINE(path, added.line > 0 ? added.line : 1, why, "that makes %s %g; expected %s to %s",
                        info->name, added.value, setting_value_text(added.id, info->simulated.low).text,
                        setting_value_text(added.id, info->simulated.high).text);
    for (found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (each->id == added.id && each->speed_bps == added.speed_bps && each->tier == added.tier) {
            *each = added;
            return STATUS_OK;
        }
    if (found->settings.count == 8 * MAX_SETTING_ENTRIES)
        return BAD_LINE(path, added.line > 0 ? added.line : 1, why, "more than %d settings",
                        found->settings.count);
    return LIST_PUSH(found->noticed.memory, &found->settings, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

bool reading_gives_marking(const reading *found)
{
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (setting_table[each->id].group == GROUP_ECN)
            return true;
    return found->never_marks;
}

double reading_fact(const reading *found, const char *name)
{
    for (int i = 0; i < found->facts.count; i++)
        if (strcmp(found->facts.items[i].name, name) == 0)
            return found->facts.items[i].number;
    return NAN;
}
