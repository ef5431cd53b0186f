/* The formats in which advice can be exported. */
#pragma once

#include "tuner/export/format.h"

/* Ended by NULL. */
extern const char *const export_format_names[];

/* The place that a format is for; PLACE_COUNT if it has every setting. */
place_id export_place(const char *format_name);

status export_advice(const char *format_name, const export_request *request, message *why);
