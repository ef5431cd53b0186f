/* The kinds of file that users bring. Each is recognised by its content, and can say what it understood. */
#pragma once

#include "common/units.h"
#include "models/fabric/fabric.h"
#include "models/readers/files.h"
#include "models/settings/settings.h"
#include "simcore/network.h"

/* What a file is for, and so which key of a scenario takes it. */
typedef enum {
    ROLE_FABRIC,
    ROLE_FLOWS,
    ROLE_LAYERS,
    ROLE_SCRIPT,
    ROLE_MODEL,
    ROLE_LAUNCH,
    ROLE_SETTINGS,
    ROLE_NCCL,
    ROLE_LOG,
    ROLE_CONDITIONS,
    ROLE_SIZES,
    ROLE_ALLOCATION,
    ROLE_COUNTERS,
    ROLE_SCENARIO,
    ROLE_NONE
} file_role;

/* What settles a file's meaning where the file does not. Zero for what is not given. */
typedef enum {
    DIALECT_UNKNOWN,
    DIALECT_SIMAI,
    DIALECT_ASTRA,
    DIALECT_HPCC,
    DIALECT_NS3_RDMA,
    DIALECT_CONWEAVE
} dialect;
extern const char *const dialect_names[]; /* from DIALECT_SIMAI on; ended by NULL */

typedef struct {
    dialect speaks;
    const char *port; /* of a switch or a NIC */
    bool has_queue;
    int queue;
} file_hints;

/* Names end with their unit, as JSON fields do; times are in microseconds. */
typedef struct {
    const char *name;
    unit_kind unit;
    double number;
    const char *text;     /* in place of the number */
    const double *series; /* [(int)number] likewise */
} fact;

typedef struct {
    setting_id id;
    double speed_bps; /* of the ports that an ECN value is for; 0 for all */
    double value;
    int line;         /* or 0 */
    int tier;         /* like the speed */
    bool is_in_cells; /* a threshold, whose bytes depend on the switch's chip */
} found_setting;

typedef struct {
    port_class ports; /* that use it */
    const char *name;
} found_profile;

/* Set `noticed.memory`, in which all of it lives, and zero the rest. A failed allocation shows in
 * that arena. */
typedef struct {
    file_hints hints;
    LIST_OF(fact) facts;
    LIST_OF(found_setting) settings;
    LIST_OF(found_profile) wred_profiles;
    sim_buffer buffer; /* a switch's; 0 for what the file does not say */
    LIST_OF(const char *) lossless_profiles;
    const char *why_no_dcqcn;              /* or NULL */
    bool never_marks, starts_at_line_rate; /* settings whose values follow from the fabric */
    warnings noticed;                      /* what was ignored, or needs care */
    message obstacle;                      /* why a scenario cannot use the file as it is, or "" */
} reading;

typedef struct {
    const char *name, *title; /* "sonic-config", "a SONiC configuration" */
    file_role role;
    bool (*recognises)(const text_file *file);
    status (*describe)(const text_file *file, reading *found,
                       message *why); /* NULL for a scenario, or ROLE_NONE */
} file_format;

extern const file_format ns3_topology_format, simai_topology_format, flow_table_format, ns3_flows_format,
    layer_table_format, pipedream_format, text_workload_format, profiler_trace_format, hf_config_format,
    sonic_config_format, nic_dump_format, ns3_settings_format, nccl_log_format, nccl_settings_format,
    megatron_arguments_format, condition_trace_format, dot_format, containerlab_format, lldp_format,
    nvue_config_format, eos_config_format, switch_table_format, chakra_format, flow_sizes_format,
    slurm_format, counters_format;

/* NULL if it is of no known kind. */
const file_format *format_of(const text_file *file);

/* Refuses a kind that is not supported, or not known. */
status format_require(const text_file *file, const file_format **format, message *why);

/* The kind if it has one of these roles, and `fallback` if it is unknown; a file for another role
 * is refused. */
#define ROLE_BIT(role) (1U << (role))
status format_for(const text_file *file, unsigned roles, const file_format *fallback,
                  const file_format **format, message *why);

/* Describes the file, and checks the arena. */
status format_read(const file_format *format, const text_file *file, reading *found, message *why);

/* For readers. Names are kept, and texts copied. */
void reading_number(reading *found, const char *name, unit_kind unit, double number);
void reading_series(reading *found, const char *name, unit_kind unit, const double *series, int count);
void reading_text(reading *found, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* "64 x 100Gbps, 16 x 400Gbps". It sorts the speeds. */
void reading_rates(reading *found, double *speeds_bps, int count);

/* Refuses a value that cannot be simulated. */
status reading_setting(reading *found, const char *path, found_setting added, message *why);

/* Whether it says how switches mark, be it that they do not. */
bool reading_gives_marking(const reading *found);

/* NaN if there is no such fact. */
double reading_fact(const reading *found, const char *name);
