/* The advice in the words of each place_id where it lives. What is written is what was simulated: a value
 * that the target cannot hold is refused, or for ns-3 named in a warning. */
#pragma once

#include "tuner/study/recommendation.h"

#include <stdio.h>

typedef struct {
    const recommendation *advised;
    int steps_done;
    int tier; /* with the speed, picks the switch ports; either may be 0 */
    double speed_bps;
    const char *profile; /* or NULL for the format's usual one */
    int queue;
    const char *workload; /* or NULL */
    warnings *noticed;
} export_request;

/* A format checks all that it can refuse before it prints anything to standard output. */
typedef status (*export_format)(const export_request *request, message *why);

/* Ended by NULL. */
extern const char *const export_format_names[];

/* The place that a format is for; PLACE_COUNT if it has every setting. */
place_id export_place(const char *format_name);

status export_advice(const char *format_name, const export_request *request, message *why);

/* The first lines of formats that have comments. */
void export_print_heading(const export_request *request, const char *comment_mark, const char *subject);

status export_sysfs(const export_request *request, message *why);
status export_debugfs(const export_request *request, message *why);
status export_mlxconfig(const export_request *request, message *why);
status export_sonic_patch(const export_request *request, message *why);
status export_ecnconfig(const export_request *request, message *why);
status export_nvue(const export_request *request, message *why);
status export_eos(const export_request *request, message *why);
status export_nxos(const export_request *request, message *why);
status export_job(const export_request *request, message *why);
status export_ns3(const export_request *request, message *why);

/* Appends what export_job would print for the settings of this mask: "NAME=value", or "NAME" to unset one. */
status export_job_variables(const scenario *model, const settings *values, const char *workload,
                            unsigned wanted, arena *memory, text_list *variables, message *why);
