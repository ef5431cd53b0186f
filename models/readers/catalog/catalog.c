#include "models/readers/catalog/catalog.h"

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"
#include "models/readers/benchmarks/nccl_log.h"
#include "models/readers/benchmarks/perftest.h"
#include "models/readers/conditions/condition_trace.h"
#include "models/readers/counters/counters.h"
#include "models/readers/device_settings/eos_running_config.h"
#include "models/readers/device_settings/nic_dump.h"
#include "models/readers/device_settings/ns3_settings.h"
#include "models/readers/device_settings/nvue_config.h"
#include "models/readers/device_settings/sonic_config.h"
#include "models/readers/device_settings/switch_table.h"
#include "models/readers/flows/flow_sizes.h"
#include "models/readers/flows/flow_table.h"
#include "models/readers/flows/ns3_flows.h"
#include "models/readers/layers/pipedream.h"
#include "models/readers/layers/profile.h"
#include "models/readers/nccl_variables/nccl_settings.h"
#include "models/readers/recorded/chakra.h"
#include "models/readers/recorded/profiler_trace.h"
#include "models/readers/recorded/text_workload.h"
#include "models/readers/slurm/slurm.h"
#include "models/readers/topology/cabling_files.h"
#include "models/readers/topology/topology_file.h"
#include "models/readers/transformer/hf_config.h"
#include "models/readers/transformer/megatron_arguments.h"

#include <string.h>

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

const file_format *const readable_formats[] = {&profiler_trace_format,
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
                                               &flow_sizes_format,
                                               NULL};

const file_format *format_of(const text_file *file)
{
    if (strncmp(file->text, TIMELINE_MARK, strlen(TIMELINE_MARK)) == 0)
        return &timeline_format; /* first, since it would pass for PyTorch's */
    if (!json_file_recognises(file) && is_scenario(file))
        return &others[0]; /* first, since its settings would pass for a NIC's */
    for (int i = 0; readable_formats[i] && !is_aicb_list(file); i++) /* its src and dst are no flows */
        if (readable_formats[i]->recognises(file))
            return readable_formats[i];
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
