/* The settings of a job that the advice changes, as shell variables in each framework's own unit. */
#pragma once

#include "tuner/export/format.h"

/* Whether a job's setting is written as a variable. The user is told to set any other. */
bool export_job_has_variable(setting_id id);

status export_job(const export_request *request, message *why);

/* Appends what export_job would print for the settings of this mask: "NAME=value", or "NAME" to unset one. */
status export_job_variables(const scenario *model, const settings *values, const char *workload,
                            unsigned wanted, arena *memory, text_list *variables, message *why);
