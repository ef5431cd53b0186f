/* What the readers of users' files share. Each kind of file has a file_format, which recognises it by its
 * content and says, in a reading, what it understood. catalog/ lists the kinds. */
#pragma once

#include "common/units.h"
#include "models/fabric/fabric.h"
#include "models/parsing/files.h"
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
